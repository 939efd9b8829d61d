"""What all casters share: whether to speak of an event, and which of several drafts to offer."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import batched, compress
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.nn.utils.rnn import pad_sequence

from lpc.commentary.moments import ESSENTIAL, EventMoment, Increment, event_moments
from lpc.commentary.timeline import Timeline
from lpc.commentary.writer import Candidate, Context, Spec, Writer
from lpc.errors import LpcError
from lpc.games import game_named
from lpc.games.glossary import glossary_in
from lpc.models.events.casters.corpus import heard_places, scenes_of, survey, wording_of
from lpc.models.events.casters.reranker import Reranker
from lpc.models.events.casters.scene import CONTEXT_EVENTS, UNSUPPORTED, Scene, Wording, filled
from lpc.models.events.learning import learn_from, matches_of, require_learned_game
from lpc.models.network import Example, Network
from lpc.records import SourceRow, digest
from lpc.storage.dataset import Dataset
from lpc.storage.matches import read_match

# A draft explains its outcome if it takes it this far from chance to certainty. To ask for more
# would favour lines that spell the outcome out, as people seldom do.
WELL_EXPLAINED = 0.5
# When the guard takes none of the first drafts, this many times as many are written.
SECOND_TRY = 6
SPEAKING_WIDTH = 16

Ids = np.ndarray[Any, np.dtype[np.int64]]


class Caster(Writer, Network):
    """A subclass gives the language model. Token ids start at 1, since 0 is padding."""

    kinds = ("events",)
    needs = "event logs with their commentary"
    temperature: ClassVar[float]
    lines_at_once: ClassVar[int]

    def __init__(self, settings: Any, spec: Spec) -> None:
        super().__init__(settings, spec)
        self.glossary, self.writes_capitals = glossary_in(spec), spec["cased"]
        self.feature_ids = {feature: id for id, feature in enumerate(spec["features"], 1)}
        self.outcome_ids = {outcome: id for id, outcome in enumerate(spec["outcomes"], 1)}
        self.reranker = Reranker(spec["vocabulary"], len(self.outcome_ids) + 1)
        self.speaking = nn.Embedding(len(self.feature_ids) + 1, SPEAKING_WIDTH, padding_idx=0)
        nn.init.normal_(self.speaking.weight[1:], std=0.02)
        self.speaks = nn.Sequential(nn.Tanh(), nn.Linear(SPEAKING_WIDTH, 1))

    @classmethod
    @abstractmethod
    def language_spec(cls, settings: Any, templates: list[str]) -> Spec:
        """What the language model is built from, with the size of its `vocabulary`."""

    @abstractmethod
    def prompt(self, scene: Scene, is_supported: bool) -> Ids:
        """Its input. It is told whether a line keeps to what a log can confirm, and is later
        asked for those alone, so that it can learn from the others too."""

    @abstractmethod
    def encode(self, template: str) -> Ids:
        """With the token that ends a line."""

    @abstractmethod
    def decode(self, tokens: list[int]) -> str:
        """A template, or nothing if the tokens do not make one."""

    @abstractmethod
    def language_loss(self, prompts: Tensor, lines: Tensor) -> Tensor:
        """The summed negative log-likelihood of the lines."""

    @abstractmethod
    def sample(self, prompts: Tensor, chances: Tensor, temperature: float) -> list[list[int]]:
        """A line for each prompt, or nothing if it did not end. `chances` are for `draw`."""

    @classmethod
    def make_spec(cls, settings: Any, dataset: Dataset, train: list[SourceRow]) -> Spec:
        spec = learn_from(dataset, train)
        surveyed, templates = survey(matches_of(dataset, train), glossary_in(spec))
        if not templates:
            raise LpcError("no line of commentary follows an event; check the logs' offsets")
        return spec | surveyed | cls.language_spec(settings, templates)

    def count_examples(self, dataset: Dataset, source: SourceRow) -> int:
        return len(heard_places(*read_match(dataset, source)))

    def examples(self, dataset: Dataset, source: SourceRow, places: Sequence[int]) -> list[Example]:
        match, windows = read_match(dataset, source)
        scenes, wording = scenes_of(match, windows), wording_of(match, windows, self.glossary)
        examples: list[Example] = []
        for scene, text in (scenes[place] for place in places):
            template = wording.template(text or "", scene)
            line = self.encode(template)[: self.settings.most_tokens if text else 0]
            prompt = self.prompt(scene, UNSUPPORTED not in template)
            examples.append((self.features(scene), self._outcome(scene), prompt, line))
        return examples

    def features(self, scene: Scene) -> Ids:
        return np.array([self.feature_ids.get(feature, 0) for feature in scene.features()])

    def _outcome(self, scene: Scene) -> Ids:
        return np.array([self.outcome_ids.get(scene.outcome, 0)])

    def forward(self, *batch: Tensor) -> tuple[Tensor, Tensor]:
        features, outcomes, prompts, lines = batch
        lines = nn.functional.pad(lines, (0, 1))
        spoken = lines[:, 0] > 0
        loss = binary_cross_entropy_with_logits(
            self._speaking_logits(features), spoken.float(), reduction="sum"
        )
        # The first row stays even if it is silent, since every weight needs a gradient.
        kept = spoken.index_fill(0, spoken.new_zeros(1, dtype=torch.long), True)
        told = cross_entropy(self.reranker(lines[kept]), outcomes[kept, 0], reduction="none")
        loss = loss + (told * spoken[kept]).sum() + self.language_loss(prompts[kept], lines[kept])
        return loss, (lines > 0).sum().clamp(min=1).float()

    def _speaking_logits(self, features: Tensor) -> Tensor:
        return self.speaks(self.speaking(features).sum(1)).squeeze(-1).float()

    def find_moments(self, timeline: Timeline) -> Iterator[Increment[EventMoment]]:
        require_learned_game(timeline.log, self.spec)
        return event_moments(timeline, CONTEXT_EVENTS, self.spec["patience"])

    @torch.inference_mode()
    def write(self, moments: list[EventMoment], context: Context) -> list[Iterator[Candidate]]:
        match, count = context.timeline.log_with_roster(), context.settings.candidates
        temperature = context.settings.temperature or self.temperature
        states = game_named(match.game).states(match, [moment.event.clock for moment in moments])
        scenes = [Scene(match, m.events, state) for m, state in zip(moments, states, strict=True)]
        names = Wording(match, self.glossary, self.writes_capitals).short_names(self.spec["called"])
        chances = self._speaking_logits(self._padded(map(self.features, scenes))).sigmoid().tolist()
        speaks = [
            moment.patience == ESSENTIAL or self._random(scene, -1).random() < chance
            for moment, scene, chance in zip(moments, scenes, chances, strict=True)
        ]
        first_drafts = (
            drafts
            for some in batched(
                compress(scenes, speaks), max(1, self.lines_at_once // count), strict=False
            )
            for drafts in self._drafts(some, range(count), temperature)
        )

        def offered(scene: Scene, drafts: list[Candidate]) -> Iterator[Candidate]:
            for attempt in (None, range(count, count * (1 + SECOND_TRY))):
                for draft in self._drafts([scene], attempt, temperature)[0] if attempt else drafts:
                    if text := filled(draft.text, scene, names):
                        yield draft._replace(text=text)

        return [
            offered(scene, next(first_drafts)) if is_spoken else iter(())
            for scene, is_spoken in zip(scenes, speaks, strict=True)
        ]

    @torch.inference_mode()
    def _drafts(
        self, scenes: Sequence[Scene], numbers: range, temperature: float
    ) -> list[list[Candidate]]:
        """For each scene, templates. Those that explain its outcome come first."""
        count, shape = len(numbers), (len(numbers), self.settings.most_tokens)
        prompts = self._padded(self.prompt(scene, True) for scene in scenes)
        chances = np.concatenate([self._random(s, numbers[0]).random(shape) for s in scenes])
        lines = self.sample(
            prompts.repeat_interleave(count, 0),
            torch.tensor(chances, dtype=torch.float32, device=self.device),
            temperature,
        )
        outcomes = np.repeat(list(map(self._outcome, scenes)), count)
        told = self.reranker(self._padded(np.array([*line, 0]) for line in lines)).softmax(-1)
        likelihoods = told.cpu().double().numpy()[np.arange(len(lines)), outcomes]
        shares = np.repeat([self.spec["outcomes"].get(s.outcome, 0) for s in scenes], count)
        fits = np.minimum((likelihoods - shares) / np.maximum(1 - shares, 1e-6), WELL_EXPLAINED)
        return [
            [
                Candidate(
                    self.decode(lines[first + n]),
                    draft=numbers[n],
                    tells_event=bool(outcomes[first] and fits[first + n] == WELL_EXPLAINED),
                )
                for n in np.argsort(-fits[first : first + count], kind="stable")
                if lines[first + n]
            ]
            for first in range(0, len(lines), count)
        ]

    def _random(self, scene: Scene, attempt: int) -> np.random.Generator:
        """Seeded by the event, so that its line does not depend on how the log arrives."""
        seed = digest(self.settings.seed, attempt, float(scene.event.clock), *scene.event[1:5])
        return np.random.default_rng(list(seed.encode()))

    def _padded(self, rows: Iterator[Ids]) -> Tensor:
        return pad_sequence(list(map(torch.from_numpy, rows)), batch_first=True).to(self.device)
