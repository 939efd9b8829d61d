"""`event-caster`: a small LSTM that learns a game's commentary from nothing, an event at a time."""

import heapq
from typing import Any, ClassVar

import numpy as np
import torch
from pydantic import Field, PositiveInt
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear, pad

from lpc.commentary.writer import Spec
from lpc.language.capitals import has_unknown_word
from lpc.models.events.casters.base import Caster, Ids
from lpc.models.events.casters.sampling import draw, finished
from lpc.models.events.casters.scene import MARKS, UNSUPPORTED, Scene
from lpc.models.events.casters.settings import CasterSettings
from lpc.models.events.vocabulary import PUNCTUATION, SPACE
from lpc.settings import Values

SPECIALS = ["<pad>", "<end>", "<unk>"]
PAD, END, UNKNOWN = range(len(SPECIALS))
FEATURE_DROPOUT = 0.05  # so that it can do without one, as for a player whom it never met


class EventCasterSettings(CasterSettings):
    presets: ClassVar[dict[str, Values]] = {
        "small": {"width": 128, "hidden": 256, "vocabulary": 2000, "enough_steps": 1000},
        "tiny": {"width": 32, "hidden": 64, "vocabulary": 300, "epochs": 3},
    }
    space: ClassVar[Values] = {
        "width": [128, 192, 256],
        "hidden": [256, 512, 768],
        "layers": [1, 2],
        "dropout": {"low": 0.0, "high": 0.5},
        "learning_rate": {"low": 1e-3, "high": 1e-2, "log": True},
        "weight_decay": [0, 0.1, 0.3],
    }
    changes_loss: ClassVar[set[str]] = {"vocabulary", "most_tokens"}

    epochs: int = Field(30, ge=1)
    patience: int = Field(3, ge=0)
    batch_size: int = Field(128, ge=1)
    learning_rate: float = Field(4e-3, gt=0)
    weight_decay: float = Field(0.1, ge=0)
    vocabulary: int = Field(3000, ge=200)
    width: int = Field(192, ge=8)
    """Of the embeddings of tokens and features."""
    hidden: int = Field(512, ge=8)
    """Of the LSTM."""
    layers: PositiveInt = 1
    dropout: float = Field(0.1, ge=0, lt=1)


class EventCaster(Caster):
    Settings = EventCasterSettings
    temperature = 0.9
    lines_at_once = 512

    def __init__(self, settings: EventCasterSettings, spec: Spec) -> None:
        super().__init__(settings, spec)
        width, hidden = settings.width, settings.hidden
        self.tokenizer = Tokenizer.from_str(spec["tokenizer"])
        self.tokenizer.encode_special_tokens = True  # "<end>" in a subtitle is only text
        self.tokens = nn.Embedding(spec["vocabulary"], width)  # also the output layer
        nn.init.normal_(self.tokens.weight, std=width**-0.5)
        self.word_bias = nn.Parameter(torch.zeros(spec["vocabulary"]))
        self.unsupported = len(self.feature_ids) + 1  # one more feature
        self.inputs = nn.EmbeddingBag(self.unsupported + 1, width, mode="sum", padding_idx=0)
        nn.init.normal_(self.inputs.weight, std=0.02)
        # An event becomes two vectors: one joins each token read, and one each prediction.
        self.event = nn.Sequential(
            nn.Linear(width, hidden), nn.GELU(), nn.Linear(hidden, 2 * width)
        )
        self.lstm = nn.LSTM(width, hidden, settings.layers, batch_first=True)
        self.output = nn.Linear(hidden, width)
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(settings.dropout)

    @classmethod
    def language_spec(cls, settings: Any, templates: list[str]) -> Spec:
        tokenizer = Tokenizer(models.BPE(unk_token=SPECIALS[UNKNOWN]))
        # A role's mark takes the space before it, as a word does.
        alone = Regex(f"{SPACE}?(?:{PUNCTUATION})")
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.Metaspace(SPACE), pre_tokenizers.Split(alone, "isolated")]
        )
        tokenizer.decoder = decoders.Metaspace(SPACE)
        trainer = trainers.BpeTrainer(
            vocab_size=settings.vocabulary,
            min_frequency=2,
            special_tokens=SPECIALS,
            initial_alphabet=[UNSUPPORTED, *MARKS.values()],
            show_progress=False,
        )
        tokenizer.train_from_iterator(templates, trainer)
        return {"tokenizer": tokenizer.to_str(), "vocabulary": tokenizer.get_vocab_size()}

    def prompt(self, scene: Scene, is_supported: bool) -> Ids:
        return np.append(0 if is_supported else self.unsupported, self.features(scene))

    def encode(self, template: str) -> Ids:
        return np.array([*self.tokenizer.encode(template).ids, END])

    def decode(self, tokens: list[int]) -> str:
        template = str(self.tokenizer.decode(tokens))
        # It knows no word beyond its training, so any other is subwords gone wrong.
        return "" if has_unknown_word(template, self.glossary.ordinary or ()) else template

    def _events(self, prompts: Tensor) -> tuple[Tensor, ...]:
        if self.training:
            dropped = torch.rand(prompts.shape, device=prompts.device) < FEATURE_DROPOUT
            prompts = prompts.masked_fill(pad(dropped[:, 1:], (1, 0)), 0)
        return tuple(self.event(self.inputs(prompts)).chunk(2, -1))

    def _read(self, previous: Tensor, events: Tensor) -> Tensor:
        return self.dropout(self.tokens(previous) * self.settings.width**0.5) + events

    def _logits(self, hidden: Tensor, events: Tensor) -> Tensor:
        features = self.dropout(self.norm(self.output(hidden) + events))
        return linear(features, self.tokens.weight, self.word_bias)

    def language_loss(self, prompts: Tensor, lines: Tensor) -> Tensor:
        real = lines > 0
        real[:, 0] = True  # a silent row has one step, which the loss ignores
        owners = real.nonzero()[:, 0]
        places, shape = packed(real.sum(1).tolist())
        at = torch.from_numpy(places).to(lines.device)
        reading, predicting = self._events(prompts)
        read = self._read(pad(lines, (1, -1), value=END)[real], reading.index_select(0, owners))
        rows = read.new_zeros(shape[0] * shape[1], read.shape[1]).index_copy(0, at, read)
        hidden = self.lstm(rows.unflatten(0, shape))[0].flatten(0, 1).index_select(0, at)
        logits = self._logits(hidden, predicting.index_select(0, owners))
        return cross_entropy(logits.float(), lines[real], ignore_index=PAD, reduction="sum")

    def sample(self, prompts: Tensor, chances: Tensor, temperature: float) -> list[list[int]]:
        reading, predicting = self._events(prompts)
        lines = torch.zeros_like(chances, dtype=torch.long)
        unfinished = torch.arange(len(lines), device=self.device)
        tokens, state = torch.full_like(unfinished, END), None
        for step in range(lines.shape[1]):
            hidden, state = self.lstm(self._read(tokens, reading[unfinished])[:, None], state)
            logits = self._logits(hidden[:, 0], predicting[unfinished])
            logits[:, [PAD, UNKNOWN]] = -torch.inf
            lines[unfinished, step] = tokens = draw(logits, chances[unfinished, step], temperature)
            goes_on = tokens != END
            unfinished, tokens = unfinished[goes_on], tokens[goes_on]
            state = tuple(part[:, goes_on] for part in state)
            if not len(unfinished):
                break
        return finished(lines, END)


def packed(lengths: list[int]) -> tuple[Ids, tuple[int, int]]:
    """Lays lines end to end in a few rows, since padding each to the longest triples the work.

    Gives each token's place, and the rows' shape. The LSTM learns to start afresh with each line.
    Rows open with whichever lines come first, or an empty state would foretell a long one.
    """
    count = max(1, sum(lengths) // max(lengths))
    rest = sorted(range(count, len(lengths)), key=lambda line: -lengths[line])
    ends, starts = [(0, row) for row in range(count)], {}
    for line in [*range(count), *rest]:
        end, row = starts[line] = ends[0]
        heapq.heapreplace(ends, (end + lengths[line], row))
    width = max(ends)[0]
    firsts = (starts[line][1] * width + starts[line][0] for line in range(len(lengths)))
    places = [np.arange(first, first + n) for first, n in zip(firsts, lengths, strict=True)]
    return np.concatenate(places), (count, width)
