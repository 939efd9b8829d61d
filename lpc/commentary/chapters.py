"""Chooses a recording's chapters from the major moments of its match."""

from lpc.games import game_named
from lpc.records import Chapter, Match

# A viewer who jumps to a moment wants to see it coming.
LEAD_IN_SECONDS = 10
# YouTube takes no chapter that is shorter than 10 s.
SHORTEST_SECONDS, MOST_CHAPTERS = 12, 30


def chapters_of(match: Match, end: float) -> list[Chapter]:
    """`end` is that of the recording. The first starts at zero, and all on a whole second."""
    chapters = [Chapter(0, "Start")]
    for clock, title in game_named(match.game).highlights(match):
        time = match.timing.recorded(clock)
        start = int(min(time - LEAD_IN_SECONDS, end - SHORTEST_SECONDS))
        if time < end and all(abs(start - other.start) >= SHORTEST_SECONDS for other in chapters):
            chapters += [Chapter(start, " ".join(title.split()))] * (start > 0)
        if len(chapters) == MOST_CHAPTERS:
            break
    return sorted(chapters)
