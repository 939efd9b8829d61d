"""Pairs lines of commentary with the events that they follow, by their times alone.

The words play no part, so that a writer cannot choose which event it is scored against.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from lpc.games import game_named
from lpc.records import Event, Line, Match, Window

# A line is about an event if it starts within this long after it, or before it: alignment puts a
# player's name at the event, and the name may be in the middle of the line.
REACH_SECONDS, LEAD_SECONDS = 10, 2.5
ROUNDING_SECONDS = 0.05
# Subtitles cut one remark into several lines. These are the longest pause and the longest remark.
PAUSE_SECONDS, LONGEST_SECONDS = 1, 30


class Remark(NamedTuple):
    """All that was said about one event, or a line that follows none. Times are the game's."""

    start: float
    end: float
    text: str
    event: Event | None


def notable_events(match: Match) -> list[Event]:
    routine = game_named(match.game).routine
    return [event for event in match.events if event.type not in routine]


def outcome_of(match: Match, event: Event) -> str:
    """Its most telling kind if it is a major event, and otherwise its type."""
    return next(iter(game_named(match.game).facts(event)), event.type)


def pair_lines(match: Match, lines: Iterable[Line]) -> list[Remark]:
    """A line goes to a past major event that has had none, or else to the nearest event."""
    game, events = game_named(match.game), notable_events(match)
    clocks = [event.clock for event in events]
    remarks: list[Remark] = []
    taken: set[int] = set()
    for start, end, text in sorted(lines):
        stop = bisect_right(clocks, start + LEAD_SECONDS)
        near = range(bisect_left(clocks, start - REACH_SECONDS), stop)
        past = (place for place in near if clocks[place] <= start + ROUNDING_SECONDS)
        nearest = sorted(near, key=lambda place: (abs(clocks[place] - start), -place))[:1]
        major = [place for place in past if game.facts(events[place])]
        choices = [place for place in (*major, *nearest) if place not in taken]
        last = remarks[-1] if remarks else None
        if choices:
            taken.add(choices[0])
            remarks.append(Remark(start, end, text, events[choices[0]]))
        elif (
            last
            and last.event
            and (near or start - last.end <= PAUSE_SECONDS)
            and start - last.start <= LONGEST_SECONDS
        ):
            remarks[-1] = last._replace(end=end, text=f"{last.text} {text}")
        else:
            remarks.append(Remark(start, end, text, None))
    return remarks


def remarks_in(match: Match, windows: list[Window]) -> list[Remark]:
    return pair_lines(match, (line for window in windows for line in window.lines or []))
