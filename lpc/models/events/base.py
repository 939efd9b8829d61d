"""A trained event model as a commentator: its drafts go through the fact guard, then to air."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from lpc.analysis.pacing import Cue, schedule
from lpc.errors import SourceError, UsageError
from lpc.models.base import Spec
from lpc.models.events.guard import LATEST_SECONDS, Checked, Draft, Guard, ordinary_words
from lpc.models.events.vocabulary import TIMES
from lpc.models.events.written import Written, by_window
from lpc.models.network import Batch, Example, Network
from lpc.progress import Update
from lpc.records import Comment, Commentary, Entity, Evaluation, Match, Source, SourceRow, Window
from lpc.settings import CommentateSettings
from lpc.sources.match import load_match
from lpc.sources.windows import cut_windows
from lpc.storage.dataset import Dataset
from lpc.storage.matches import read_match

UNTIMED_LINE_WORDS = 14

Lines = list[tuple[int | None, str]]  # each with its moment in the window, if the model gave one


class EventModel(Network):
    kinds = ("events",)
    needs = "event logs with their commentary"
    windows_at_once = 64

    def __init__(self, settings: Any, spec: Spec) -> None:
        super().__init__(settings, spec)
        self.people = [Entity(**person) for person in spec["people"]]

    @abstractmethod
    def write(
        self, match: Match, windows: list[Window], settings: CommentateSettings
    ) -> list[list[Lines]]:
        """For each of a match's windows, `settings.candidates` drafts, the likeliest first."""

    @abstractmethod
    def surprise(self, match: Match, windows: list[Window], inputs: list[Window]) -> list[float]:
        """The negative log-likelihood of each window's commentary, given the events of `inputs`."""

    @classmethod
    def make_spec(cls, settings: Any, dataset: Dataset, train: list[SourceRow]) -> Spec:
        people: dict[str, Entity] = {}
        games = set()

        def lines() -> Iterator[str]:
            for source in train:
                match, windows = read_match(dataset, source)
                games.add(match.game)
                people.update({own.name: own for own in (*match.teams, *match.players)})
                yield from (line.text for window in windows for line in window.lines or [])

        return {
            "ordinary_words": ordinary_words(lines()),
            # Their names are never learned as words, or they would be said in other matches.
            "people": list(map(asdict, people.values())),
            "games": sorted(games),
            "window": dataset.settings["window"],
        }

    def batches(self, examples: Sequence[Example]) -> Iterator[Batch]:
        for first in range(0, len(examples), self.windows_at_once):
            batch = self.collate(list(examples[first : first + self.windows_at_once]))
            yield tuple(tensor.to(self.device) for tensor in batch)

    def commentate(self, source: Source, settings: CommentateSettings) -> Commentary:
        match, _ = load_match(source, settings.data_dragon, language=settings.language)
        windows = cut_windows(match, None, self.spec["window"])
        said = self._aired(match, windows, self._drafts(match, windows, settings), settings)
        return Commentary([comment for _, comment in said])

    def evaluate(self, dataset: Dataset, sources: list[SourceRow], update: Update) -> Evaluation:
        from lpc.models.events.scoring import evaluate

        if dataset.settings["window"] != (window := self.spec["window"]):
            raise UsageError(f"the run learned windows of {window:g} s; ingest with that --window")
        return evaluate(dataset, sources, self._written, update, self.surprise)

    def _written(self, match: Match, windows: list[Window]) -> Written:
        settings = CommentateSettings()
        drafts = self._drafts(match, windows, settings)

        def said(guard: bool) -> list[list[Comment]]:
            own = settings.model_copy(update={"guard": guard})
            return by_window(self._aired(match, windows, drafts, own), windows)

        guarded, unguarded = said(True), said(False)
        return Written(
            [" ".join(comment.text for comment in own) for own in guarded],
            [" ".join(comment.text for comment in own) for own in unguarded],
            [" ".join(text for _, text in own[0]) for own in drafts],
            [(sum(c.by == "narrator" for c in own), len(own)) for own in guarded],
        )

    def _drafts(
        self, match: Match, windows: list[Window], settings: CommentateSettings
    ) -> list[list[Draft]]:
        if match.game not in (games := self.spec["games"]):
            raise SourceError(f"it is a {match.game} log, and the run learned only {games}")
        if not settings.guard:
            settings = settings.model_copy(update={"candidates": 1})
        return [
            [[line for line in _timed(lines, window) if line[0] <= match.end] for lines in own]
            for window, own in zip(windows, self.write(match, windows, settings), strict=True)
        ]

    def _aired(
        self,
        match: Match,
        windows: list[Window],
        drafts: list[list[Draft]],
        settings: CommentateSettings,
    ) -> Iterator[tuple[float, Comment]]:
        """Each comment, with the game time that it is about."""
        guard = Guard(match, self.people, self.spec["ordinary_words"])
        cues = guard.cues(windows, drafts) if settings.guard else _unguarded(guard, windows, drafts)
        clocks = {id(cue): clock for clock, cue in cues}
        on_air = (cue for _, cue in cues if cue.time >= 0)
        return ((clocks[id(cue)], comment) for cue, comment in schedule(on_air, settings))


def _unguarded(
    guard: Guard, windows: list[Window], drafts: list[list[Draft]]
) -> list[tuple[float, Cue]]:
    """The first drafts as they are. The guard only finds their evidence."""
    cues = []
    for window, own in zip(windows, drafts, strict=True):
        for clock, text in own[0]:
            evidence = getattr(guard.check(clock, text, window), "evidence", [])
            cues.append((clock, guard.cue([Checked(clock, text, evidence, [])], LATEST_SECONDS)))
    return cues


def _timed(lines: Lines, window: Window) -> Iterator[tuple[float, str]]:
    """Text with no time of its own is spread evenly over the window."""
    length = window.end - window.start
    for moment, text in lines:
        if moment is not None:
            yield window.start + length * (moment + 0.5) / TIMES, text
            continue
        words = text.split()
        for first in range(0, len(words), UNTIMED_LINE_WORDS):
            own = " ".join(words[first : first + UNTIMED_LINE_WORDS])
            yield window.start + length * first / len(words), own
