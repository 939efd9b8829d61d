"""Reads text copied from YouTube's transcript panel, the form of the first paper's commentary."""

import re

from lpc.sources.subtitles.cues import CLOCK, Cue
from lpc.storage.text import parse_seconds

_ALONE = re.compile(rf"\s*({CLOCK})()\s*")
_WITH_TEXT = re.compile(rf"\s*({CLOCK})(?:\s+(.*))?")


def parse_transcript(text: str) -> list[Cue]:
    """Times and text, on alternate lines or side by side. What precedes them is a title."""
    rows = text.splitlines()
    timed = [match for match in map(_WITH_TEXT.fullmatch, rows) if match]
    # Where times have lines of their own, "3:30 in the morning" is speech.
    alternates = 2 * sum(not match[2] for match in timed) >= len(timed)
    pattern = _ALONE if alternates else _WITH_TEXT
    cues: list[Cue] = []
    for row in rows:
        if match := pattern.fullmatch(row):
            cues.append(Cue(parse_seconds(match[1]), None, [match[2]] if match[2] else []))
        elif cues and row.strip():
            cues[-1].rows.append(row)
    return cues
