"""What an event model hands to its evaluation."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from lpc.records import Comment, Window


class Written(NamedTuple):
    """Each list has an entry for each window of a match."""

    texts: list[str]
    unguarded: list[str] | None = None
    first_draft: list[str] | None = None  # not guarded, and not kept to a speaking pace
    narrated: list[tuple[int, int]] | None = None  # the narrator's lines, and all lines


def by_window(said: Iterable[tuple[float, Comment]], windows: list[Window]) -> list[list[Comment]]:
    """Each comment comes with the game time that it is about."""
    starts = [window.start for window in windows]
    comments: list[list[Comment]] = [[] for _ in windows]
    for clock, comment in said:
        comments[max(0, bisect_right(starts, clock) - 1)].append(comment)
    return comments
