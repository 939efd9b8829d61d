"""What each system said about one match, in the forms that the metrics read."""

from bisect import bisect_right
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lpc.commentary.narrator import Narrator
from lpc.games.remarks import Remark, pair_lines
from lpc.records import Comment, Line, Match, SourceRow, Window


@dataclass(frozen=True)
class ScoredMatch:
    """A match, with the windows that are scored."""

    match: Match
    windows: list[Window]

    @cached_property
    def _starts(self) -> list[float]:
        return [window.start for window in self.windows]

    def place_of(self, clock: float) -> int | None:
        """The window of a game time. What is said after the game ends counts in the last."""
        place = bisect_right(self._starts, clock) - 1
        if place < 0:
            return None
        end = self.windows[place].end
        return place if clock < end or end >= self.match.end else None

    def account_of(self, comments: Iterable[Comment], is_narrator: bool = False) -> Account:
        """By their times alone, which is all that a subtitle file has."""
        placed = [(self.match.timing.clock(c.start), c) for c in comments]
        lines = [
            (Line(at, at + c.end - c.start, c.text), c.by) for at, c in placed if at is not None
        ]
        narrated = {line for line, by in lines if by == Narrator.by}
        return Account(self, [line for line, _ in lines], narrated, is_narrator)


@dataclass(frozen=True)
class Account:
    """One system's commentary of a match, on the game's clock."""

    scored: ScoredMatch
    lines: list[Line]
    narrated: Collection[Line] = ()  # those that the narrator supplied
    is_narrator: bool = False  # the system is the narrator, so those lines are what is scored

    @cached_property
    def by_window(self) -> list[list[Line]]:
        grouped: list[list[Line]] = [[] for _ in self.scored.windows]
        for line in sorted(self.lines):
            if (place := self.scored.place_of(line.start)) is not None:
                grouped[place].append(line)
        return grouped

    @cached_property
    def texts(self) -> list[str]:
        return [" ".join(line.text for line in lines) for lines in self.by_window]

    @cached_property
    def remarks(self) -> list[tuple[int, Remark]]:
        """Each with its window."""
        return self._placed(self.lines)

    @cached_property
    def written(self) -> list[tuple[int, Remark]]:
        """Without the narrator's words, so that they cannot carry a model's score."""
        if self.is_narrator or not self.narrated:
            return self.remarks
        blanked = (line._replace(text="") if line in self.narrated else line for line in self.lines)
        return self._placed(blanked)

    def _placed(self, lines: Iterable[Line]) -> list[tuple[int, Remark]]:
        remarks = (r._replace(text=r.text.strip()) for r in pair_lines(self.scored.match, lines))
        placed = ((self.scored.place_of(remark.start), remark) for remark in remarks)
        return [(place, remark) for place, remark in placed if place is not None and remark.text]

    def shuffled(self, swaps: Iterable[int]) -> Account:
        """What it would have said on other inputs: each window gets the lines of another."""
        moved = {
            shifted(line, window.start - self.scored.windows[other].start): line in self.narrated
            for window, other in zip(self.scored.windows, swaps, strict=True)
            for line in self.by_window[other]
        }
        return replace(self, lines=list(moved), narrated={line for line in moved if moved[line]})


def shifted(line: Line, seconds: float) -> Line:
    return Line(line.start + seconds, line.end + seconds, line.text)


def derangement(source: SourceRow, windows: int) -> list[int]:
    """For each window, another of the same match, so that knowing the players is no help."""
    order = source_random(source).permutation(windows)
    return list(np.roll(order, 1)[np.argsort(order)])


def source_random(source: SourceRow) -> np.random.Generator:
    """The same draws wherever the archive is kept."""
    return np.random.default_rng([*source.name.encode(), source.period or 0])
