"""`event-writer`: a pretrained sequence-to-sequence model, fine-tuned to turn events into words.

Players and teams go by stand-in names of one token each. The model copies those as it would any
name, learns nobody's real one, and gets unseen players right.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from pydantic import Field, PositiveInt
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer

from lpc.commentary.writer import Spec
from lpc.encoders import hub
from lpc.language.capitals import SENTENCE_END
from lpc.models.events.base import EventModel, Lines
from lpc.models.events.decoding import TOP_K
from lpc.models.events.settings import WindowSettings
from lpc.models.events.vocabulary import (
    FIRST_SLOT,
    FIRST_TIME,
    FIRST_WORD,
    SOMEONE_ELSE,
    TIME_BINS,
    Situation,
    transcribed,
)
from lpc.models.network import Example
from lpc.records import Event, Match, SourceRow, Window
from lpc.settings import CommentateSettings, Values
from lpc.storage.dataset import Dataset
from lpc.storage.matches import read_match

NAMES = (
    "Boston Denver Dallas Austin Adam Ben Carl Dan Eric Frank George Henry Ian Jack Kevin Luke "
    "Martin Neil Oliver Peter Ryan Sam Tom Victor Walter Alan Brian Chris David Edward Fred Gary "
    "Harry Jeff Keith Larry Mike Nick Paul Robert"
)
STAND_INS = {
    SOMEONE_ELSE: "Joe",
    **{FIRST_TIME + time_bin: f"#{time_bin + 1}" for time_bin in range(TIME_BINS)},
    **dict(zip(range(FIRST_SLOT, FIRST_WORD), NAMES.split(), strict=True)),
}
STAND_IN = re.compile(rf"(?<!\w)({'|'.join(STAND_INS.values())})\b")
EARLIER_EVENTS = 4


class EventWriterSettings(WindowSettings):
    presets: ClassVar[dict[str, Values]] = {
        "small": {
            "epochs": 1,
            "dropout": 0,
            "batch_size": 4,
            "most_events": 32,
            "most_tokens": 192,
        },
        "tiny": {"max_steps": 2, "batch_size": 2, "most_events": 8, "most_tokens": 32},
    }
    space: ClassVar[Values] = {
        "learning_rate": {"low": 1e-4, "high": 2e-3, "log": True},
        "dropout": [0, 0.1],
        "batch_size": [4, 8, 16],
        "most_events": [24, 32, 64],
    }
    changes_loss: ClassVar[set[str]] = {"base", "most_tokens"}
    slots: ClassVar[bool] = True

    base: str = "google-t5/t5-small"
    """A transformers sequence-to-sequence model, by hub id or folder."""
    epochs: int = Field(12, ge=1)
    patience: int = Field(2, ge=0)
    batch_size: int = Field(8, ge=1)
    learning_rate: float = Field(7e-4, gt=0)
    dropout: float = Field(0.1, ge=0, lt=1)
    most_tokens: PositiveInt = 256


class EventWriter(EventModel):
    Settings = EventWriterSettings
    windows_at_once = 16

    def __init__(self, settings: EventWriterSettings, spec: Spec) -> None:
        super().__init__(settings, spec)
        config = AutoConfig.for_model(**spec["config"])
        config.update(dict.fromkeys(("dropout", "dropout_rate"), settings.dropout))
        self.network = AutoModelForSeq2SeqLM.from_config(config, dtype=torch.float32)
        self.tokenizer = Tokenizer.from_str(spec["tokenizer"])
        self.tokenizer.encode_special_tokens = True  # "</s>" in a subtitle is only text
        self.most_inputs = getattr(config, "max_position_embeddings", 1024)

    @classmethod
    def make_spec(cls, settings: Any, dataset: Dataset, train: list[SourceRow]) -> Spec:
        base = hub.pin(hub.canonical_name(settings.base))
        return super().make_spec(settings, dataset, train) | {
            "base": base,
            "config": hub.load(AutoConfig.from_pretrained, base).to_dict(),
            "tokenizer": hub.load(AutoTokenizer.from_pretrained, base).backend_tokenizer.to_str(),
        }

    def prepare(self, dataset: Dataset, train: list[SourceRow]) -> None:
        pretrained = hub.load(AutoModelForSeq2SeqLM.from_pretrained, self.spec["base"])
        self.network.load_state_dict(pretrained.state_dict())

    def examples(self, dataset: Dataset, source: SourceRow, places: Sequence[int]) -> list[Example]:
        match, windows = read_match(dataset, source)
        spoken = [window for window in windows if window.lines]
        chosen = [spoken[place] for place in places]
        pairs = zip(self._inputs(match, chosen), self._targets(match, chosen), strict=True)
        return [(inputs, targets[: self.settings.most_tokens]) for inputs, targets in pairs]

    def _ids(self, text: str) -> Any:
        return (
            np.array(self.tokenizer.encode(text).ids) + 1
        )  # 0 is padding, whatever the model's is

    def _inputs(self, match: Match, windows: list[Window]) -> Iterator[Any]:
        for window in windows:
            situation = Situation(match, window, self.settings)
            yield self._ids(" ".join(_described(situation, match)))[: self.most_inputs]

    def _targets(self, match: Match, windows: list[Window]) -> Iterator[Any]:
        for _, pieces in transcribed(match, windows, self.settings, self.glossary):
            spelt = (
                f" {STAND_INS[piece]}"
                if isinstance(piece, int)
                else STAND_IN.sub(STAND_INS[SOMEONE_ELSE], piece)
                for piece in pieces
            )
            yield self._ids(" ".join("".join(spelt).split()))

    def _losses(self, inputs: Tensor, targets: Tensor) -> Tensor:
        """(batch, steps), with 0 for padding."""
        labels = torch.where(targets > 0, targets - 1, -100)
        logits = self.network(
            input_ids=(inputs - 1).clamp(min=0),
            attention_mask=inputs > 0,
            decoder_input_ids=self.network.prepare_decoder_input_ids_from_labels(labels),
            use_cache=False,
        ).logits
        losses = cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), reduction="none")
        return losses.view_as(labels)

    def forward(self, *batch: Tensor) -> tuple[Tensor, Tensor]:
        return self._losses(*batch).sum(), (batch[1] > 0).sum().float()

    @torch.inference_mode()
    def negative_log_likelihood(
        self, match: Match, windows: list[Window], inputs: list[Window]
    ) -> list[float]:
        pairs = list(zip(self._inputs(match, inputs), self._targets(match, windows), strict=True))
        return [x for batch in self.batches(pairs) for x in self._losses(*batch).sum(1).tolist()]

    @torch.inference_mode()
    def draft(
        self, match: Match, windows: list[Window], settings: CommentateSettings
    ) -> list[list[Lines]]:
        count = settings.candidates
        temperature = settings.temperature or self.settings.temperature
        sampled = {"do_sample": True, "top_k": TOP_K, "temperature": temperature}
        searched = {"num_beams": max(count, 2), "no_repeat_ngram_size": 4}
        texts: list[str] = []
        with torch.random.fork_rng():
            torch.manual_seed(self.settings.seed)
            for (inputs,) in self.batches([(ids,) for ids in self._inputs(match, windows)]):
                written = self.network.generate(
                    input_ids=(inputs - 1).clamp(min=0),
                    attention_mask=inputs > 0,
                    max_new_tokens=self.settings.most_tokens,
                    num_return_sequences=count,
                    **(searched if settings.decoding == "beam" else sampled),
                )
                texts += self.tokenizer.decode_batch(written.tolist())
        situations = (Situation(match, window, self.settings) for window in windows)
        return [
            [_lines(text, situation) for text in texts[place * count : (place + 1) * count]]
            for place, situation in enumerate(situations)
        ]


def _described(situation: Situation, match: Match) -> Iterator[str]:
    """The state of play, how the window before ended, and each event by its time."""
    window = situation.window
    yield from (f"{key} {value}," for key, value in window.state.items())
    earlier = [
        event
        for event in match.events_between(2 * window.start - window.end, window.start)
        if event.type not in situation.game.routine
    ]
    kept = sorted(earlier, key=lambda event: (not situation.game.facts(event), -event.clock))
    yield "before:"
    for event in sorted(kept[:EARLIER_EVENTS], key=lambda event: event.clock):
        yield f"{_in_words(situation, event, ('type', 'team', 'subject'))},"
    yield "now:"
    time_bin = None
    for event in situation.events:
        if time_bin != (time_bin := situation.time_bin(event.clock)):
            yield STAND_INS[FIRST_TIME + time_bin]
        keys = ("actor", "type", "target", "subject", "kind", "helper")
        team = ("team",) if situation.game.facts(event) else ()
        yield f"{_in_words(situation, event, keys + team)},"


def _in_words(situation: Situation, event: Event, keys: tuple[str, ...]) -> str:
    records = situation.records_of(event)
    values = (value for key in keys for name, value in records if name == key)
    return " ".join(
        STAND_INS[value] if isinstance(value, int) else value.replace("_", " ").lower()
        for value in values
    )


def _lines(text: str, situation: Situation) -> Lines:
    """Without the sentences about someone who has no part in the window."""
    fillers = {STAND_INS[slot]: name for slot, name in situation.fillers.items()}
    lines: dict[int | None, list[str]] = {}
    first, *timed = re.split(r"#\s?(\d+)", text)
    time_bins = [None, *(min(TIME_BINS, max(1, int(number))) - 1 for number in timed[::2])]
    for time_bin, words in zip(time_bins, [first, *timed[1::2]], strict=True):
        for sentence in SENTENCE_END.split(words.strip()):
            if sentence and fillers.keys() >= set(STAND_IN.findall(sentence)):
                filled = STAND_IN.sub(lambda name: fillers[name[0]], sentence)
                lines.setdefault(time_bin, []).append(filled)
    return [(time_bin, " ".join(sentences)) for time_bin, sentences in lines.items()]
