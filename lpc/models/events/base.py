"""An event model as a commentator: its examples, its generated lines and their times."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from statistics import median_low
from typing import Any

import torch
from torch import Tensor

from lpc.analysis.pacing import BREATH_SECONDS, speaking_seconds
from lpc.errors import SourceError
from lpc.models.base import Spec
from lpc.models.events import vocabulary
from lpc.models.events.decoding import decode
from lpc.models.events.seq2seq import Seq2Seq
from lpc.models.events.settings import EventSettings
from lpc.models.events.vocabulary import Scene, learn_vocabulary, transcribed
from lpc.models.network import Batch, Example, Network
from lpc.progress import Update
from lpc.records import (
    Comment,
    Commentary,
    Entity,
    Evaluation,
    Event,
    Match,
    Source,
    SourceRow,
    Window,
)
from lpc.settings import CommentateSettings
from lpc.sources.match import cut_windows, load_match
from lpc.storage.dataset import Dataset
from lpc.storage.matches import read_match, read_people

WINDOWS_AT_ONCE = 64
# A line that cannot start within this long of its moment is no longer about the play.
LATEST_SECONDS = 10
UNTIMED_LINE_WORDS = 14

Lines = list[tuple[int | None, str]]


class EventModel(Network, Seq2Seq):
    Settings = EventSettings
    kinds = ("events",)
    needs = "event logs with their commentary"

    def __init__(self, settings: EventSettings, spec: Spec) -> None:
        super().__init__(settings, spec)
        self.people = [Entity(**person) for person in spec["people"]]
        self.build(spec)

    @classmethod
    def make_spec(cls, settings: Any, dataset: Dataset, train: list[SourceRow]) -> Spec:
        # Their names are kept out of the vocabulary, or they would be said in other matches.
        people = list(
            {p.name: p for row in train for p in read_people(dataset, row.source_id)}.values()
        )
        games, lengths = set(), Counter[int]()

        def scenes() -> Iterator[tuple[Scene, list[str | int]]]:
            for source in train:
                match, windows = read_match(dataset, source.source_id)
                games.add(match.game)
                lengths.update(len(line.text.split()) for w in windows for line in w.lines or [])
                yield from transcribed(match, [w for w in windows if w.lines], settings, people)

        return {
            **learn_vocabulary(scenes(), settings),
            "people": list(map(asdict, people)),
            "line_words": median_low(lengths.elements()),
            "games": sorted(games),
            "window": dataset.settings["window"],
        }

    def examples(self, dataset: Dataset, source: SourceRow, places: Sequence[int]) -> list[Example]:
        match, windows = read_match(dataset, source.source_id)
        examples = self._examples(match, [window for window in windows if window.lines])
        chosen = (examples[place] for place in places)
        return [(*inputs, targets[: self.settings.most_tokens]) for *inputs, targets in chosen]

    def _examples(self, match: Match, windows: list[Window]) -> list[Example]:
        return [
            (*self.vocabulary.inputs(scene), self.vocabulary.targets(pieces))
            for scene, pieces in transcribed(match, windows, self.settings, self.people)
        ]

    def forward(self, *batch: Tensor) -> tuple[Tensor, Tensor]:
        return self.token_losses(*batch).sum(), (batch[-1] != vocabulary.PAD).sum().float()

    def _batches(self, examples: Sequence[Example]) -> Iterator[Batch]:
        for first in range(0, len(examples), WINDOWS_AT_ONCE):
            batch = self.collate(list(examples[first : first + WINDOWS_AT_ONCE]))
            yield tuple(tensor.to(self.device) for tensor in batch)

    @torch.inference_mode()
    def write(self, scenes: list[Scene], settings: EventSettings) -> list[Lines]:
        if settings.line_tokens is None:
            settings = settings.model_copy(update={"line_tokens": self.spec["line_words"]})
        written: list[list[int]] = []
        for batch in self._batches(list(map(self.vocabulary.inputs, scenes))):
            banned = torch.zeros(len(batch[0]), self.vocabulary.words, dtype=torch.bool)
            banned[:, : vocabulary.FIRST_WORD] = True
            banned[:, vocabulary.END] = False
            banned[:, vocabulary.UNKNOWN] = settings.subwords
            banned[:, vocabulary.FIRST_TIME : vocabulary.FIRST_SLOT] = not settings.slots
            for row, scene in zip(banned, scenes[len(written) :], strict=False):
                row[list(scene.fillers)] = False
            step = partial(self.next_token, self.encode(*batch))
            written += decode(step, banned.to(self.device), settings)
        return list(map(self.vocabulary.lines, written, scenes))

    def window_texts(self, match: Match, windows: list[Window]) -> list[str]:
        written = self.write([Scene(match, w, self.settings) for w in windows], self.settings)
        return [" ".join(text for _, text in lines) for lines in written]

    @torch.inference_mode()
    def surprise(self, match: Match, windows: list[Window], inputs: list[Window]) -> list[float]:
        given = (self.vocabulary.inputs(Scene(match, window, self.settings)) for window in inputs)
        examples = [(*a, b[-1]) for a, b in zip(given, self._examples(match, windows), strict=True)]
        return [x for b in self._batches(examples) for x in self.token_losses(*b).sum(1).tolist()]

    def evaluate(self, dataset: Dataset, sources: list[SourceRow], update: Update) -> Evaluation:
        from lpc.models.events.scoring import evaluate

        return evaluate(dataset, sources, self.window_texts, update, self.surprise)

    def commentate(self, source: Source, settings: CommentateSettings) -> Commentary:
        match, _ = load_match(source, settings.data_dragon)
        if match.game not in self.spec["games"]:
            raise SourceError(
                f"it is a {match.game} log, and the run learned only {self.spec['games']}"
            )
        scenes = [
            Scene(match, w, self.settings) for w in cut_windows(match, None, self.spec["window"])
        ]
        own = self.settings.model_copy(
            update={"decoding": settings.decoding or self.settings.decoding}
        )
        comments: list[Comment] = []
        free = 0.0
        for scene, lines in zip(scenes, self.write(scenes, own), strict=True):
            for clock, text in _timed(lines, scene.window):
                due = match.timing.recorded(clock)
                start = round(max(free, due), 3)
                if start - due <= LATEST_SECONDS and clock <= match.end:
                    end = round(start + speaking_seconds(text, settings.words_per_minute), 3)
                    evidence = [event.as_evidence(match.timing) for event in _about(text, scene)]
                    comments.append(Comment(start, end, text, evidence))
                    free = end + BREATH_SECONDS
        return Commentary(comments)


def _timed(lines: Lines, window: Window) -> Iterator[tuple[float, str]]:
    """Text with no time of its own is spread evenly over the window."""
    length = window.end - window.start
    for moment, text in lines:
        if moment is not None:
            yield window.start + length * (moment + 0.5) / vocabulary.TIMES, text
            continue
        words = text.split()
        for first in range(0, len(words), UNTIMED_LINE_WORDS):
            own = " ".join(words[first : first + UNTIMED_LINE_WORDS])
            yield window.start + length * first / len(words), own


def _about(text: str, scene: Scene) -> list[Event]:
    """The events of the players that a line names, or else all that the model was given."""
    named = {name for name, slot in scene.slots.items() if scene.fillers[slot] in text}
    return [event for event in scene.events if named.intersection(event.players)] or scene.events
