"""Cuts a match into windows of game time, each with its events, its state and its lines."""

import math
from bisect import bisect_left
from itertools import pairwise

from lpc.games import game_named
from lpc.records import Line, Match, Window


def cut_windows(match: Match, lines: list[Line] | None, seconds: float) -> list[Window]:
    """Every event is in exactly one window, and a line is in the one where it starts."""
    game = game_named(match.game)
    placed = ((match.timing.clock(line.start), line) for line in lines or [])
    spoken = sorted(Line(at, at + b - a, text) for at, (a, b, text) in placed if at is not None)
    clocks, starts = [event.clock for event in match.events], [line.start for line in spoken]
    first = math.floor(min(0, clocks[0]) / seconds)
    last = max(math.floor(clocks[-1] / seconds), math.ceil(match.end / seconds) - 1)
    bounds = [index * seconds for index in range(first, last + 2)]
    windows = []
    for (start, end), state in zip(pairwise(bounds), game.states(match, bounds), strict=False):
        events = match.events_between(start, end)
        said = spoken[bisect_left(starts, start) : bisect_left(starts, end)]
        on_air = (
            bool(spoken) and starts[0] < start < starts[-1] and match.timing.piece_at(start).heard
        )
        windows.append(Window(start, end, events, state, said if said or on_air else None))
    return windows
