"""What the models of whole windows share: they write several drafts of each window of a match."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

from lpc.commentary.moments import Increment, WindowMoment, window_moments
from lpc.commentary.timeline import Timeline
from lpc.commentary.writer import Candidate, Context, Spec, Writer
from lpc.games.glossary import glossary_in
from lpc.models.events.learning import learn_from, require_learned_game
from lpc.models.events.vocabulary import TIME_BINS
from lpc.models.network import Batch, Example, Network
from lpc.records import Match, SourceRow, Window
from lpc.settings import CommentateSettings
from lpc.storage.dataset import Dataset

UNTIMED_LINE_WORDS = 14

Lines = list[tuple[int | None, str]]  # each with its time bin in the window, if the model gave one


class EventModel(Writer, Network):
    kinds = ("events",)
    needs = "event logs with their commentary"
    windows_at_once = 64

    def __init__(self, settings: Any, spec: Spec) -> None:
        super().__init__(settings, spec)
        self.glossary = glossary_in(spec)

    @abstractmethod
    def draft(
        self, match: Match, windows: list[Window], settings: CommentateSettings
    ) -> list[list[Lines]]:
        """For each of a match's windows, `settings.candidates` drafts, the likeliest first."""

    @abstractmethod
    def negative_log_likelihood(
        self, match: Match, windows: list[Window], inputs: list[Window]
    ) -> list[float]:
        """The negative log-likelihood of each window's commentary, given the events of `inputs`."""

    @classmethod
    def make_spec(cls, settings: Any, dataset: Dataset, train: list[SourceRow]) -> Spec:
        return learn_from(dataset, train) | {"window": dataset.settings["window"]}

    def batches(self, examples: Sequence[Example]) -> Iterator[Batch]:
        for first in range(0, len(examples), self.windows_at_once):
            batch = self.collate(list(examples[first : first + self.windows_at_once]))
            yield tuple(tensor.to(self.device) for tensor in batch)

    @property
    def window_seconds(self) -> float:
        return float(self.spec["window"])

    def find_moments(self, timeline: Timeline) -> Iterator[Increment[WindowMoment]]:
        require_learned_game(timeline.log, self.spec)
        return window_moments(timeline, self.window_seconds)

    def write(self, moments: list[WindowMoment], context: Context) -> Iterator[list[Candidate]]:
        match, settings = context.timeline.log, context.settings
        if not settings.guard:  # nothing would choose between several
            settings = settings.model_copy(update={"candidates": 1})
        windows = [moment.window for moment in moments]
        for window, drafts in zip(windows, self.draft(match, windows, settings), strict=True):
            yield [
                Candidate(text, clock=clock, draft=number)
                for number, lines in enumerate(drafts)
                for clock, text in _timed(lines, window)
                if clock <= match.end
            ]


def _timed(lines: Lines, window: Window) -> Iterator[tuple[float, str]]:
    """Text that the model gave no time is spread evenly over the window."""
    length = window.end - window.start
    for time_bin, text in lines:
        if time_bin is not None:
            yield window.start + length * (time_bin + 0.5) / TIME_BINS, text
            continue
        words = text.split()
        for first in range(0, len(words), UNTIMED_LINE_WORDS):
            part = " ".join(words[first : first + UNTIMED_LINE_WORDS])
            yield window.start + length * first / len(words), part
