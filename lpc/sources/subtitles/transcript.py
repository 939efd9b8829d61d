"""Forms with times before each row: LRC, Whisper's console, and YouTube's transcript panel."""

import re

from lpc.errors import SourceError
from lpc.files.text import parse_seconds
from lpc.sources.subtitles.cues import CLOCK, Cue

_START = rf"\s*({CLOCK})(?: ?[-\u2013] ?{CLOCK})?"
_ALONE = re.compile(rf"{_START}()\s*")
_WITH_TEXT = re.compile(rf"{_START}(?:\s+(.*))?")
# The panel spells each time out again, for screen readers.
_SPELT_TIME = re.compile(r"\s*(?:\d+ (?:hour|minute|second)s?,? ?){1,3}\s*")
LRC_ROW = re.compile(rf"(?:^|(?<=\r))[ \t]*((?:\[{CLOCK}\]){{1,100}})([^\r\n]*)", re.M)
_LRC_OFFSET = re.compile(r"\[offset:\s*([-+]?\d{1,9})\]", re.I)
_TIME = rf"({CLOCK}|\d{{1,6}}\.\d{{1,20}}|\d{{1,6}}(?=s))s?"
CONSOLE_ROW = re.compile(
    r"(?:^|(?<=\r))[ \t]*(?:Transcript: )?"  # WhisperX's prefix
    rf"(?:[\[(] ?|(?=[\d:.,s ]{{1,40}}-?->))"  # without brackets, a mere dash could be anything
    rf"{_TIME} ?(?:-{{1,2}}>|[-\u2013]) ?{_TIME}(?: ?[\])]:?|:?[ \t]) {{0,2}}([^\r\n]*)",
    re.M,
)


def parse_console(text: str) -> list[Cue]:
    """Rows such as `[00:01.000 --> 00:03.000]  Hello`. The others are the program's messages."""
    cues = []
    for number, row in enumerate(text.splitlines(), 1):
        if timed := CONSOLE_ROW.match(row):
            start, end = parse_seconds(timed[1]), parse_seconds(timed[2])
            cues.append(Cue(start, end if end >= start else None, [timed[3]]))
        elif re.match(r"\s*\[\d[^\]]{0,30}->", row):
            raise SourceError(f"line {number}: cannot read the times in {row.strip()[:80]!r}")
    return cues


def parse_lrc(text: str) -> list[Cue]:
    """A row with several times is said at each. An offset, in milliseconds, makes all earlier."""
    offset = int(found[1]) / 1000 if (found := _LRC_OFFSET.search(text)) else 0
    cues: list[Cue] = []
    latest: list[Cue] = []
    for number, row in enumerate(text.splitlines(), 1):
        if timed := LRC_ROW.match(row):
            times = timed[1][1:-1].split("][")
            latest = [Cue(parse_seconds(time) - offset, None, [timed[2]]) for time in times]
            cues += latest
        elif re.match(r"\s*\[\d+:", row):
            raise SourceError(f"line {number}: cannot read the time in {row.strip()[:80]!r}")
        else:  # a line that runs on. Tags are in brackets, and so are not taken for speech.
            for cue in latest:
                cue.rows.append(row)
    return cues


def parse_transcript(text: str) -> list[Cue]:
    """Times and text, on alternate lines or side by side. What precedes them is a title."""
    rows = text.splitlines()
    timed = [match for match in map(_WITH_TEXT.fullmatch, rows) if match]
    # Where times are on separate lines, "3:30 in the morning" is speech.
    alternates = 2 * sum(not match[2] for match in timed) >= len(timed)
    pattern = _ALONE if alternates else _WITH_TEXT
    cues: list[Cue] = []
    for row in rows:
        if match := pattern.fullmatch(row):
            cues.append(Cue(parse_seconds(match[1]), None, [match[2]] if match[2] else []))
        elif cues and row.strip() and (cues[-1].rows or not _SPELT_TIME.fullmatch(row)):
            cues[-1].rows.append(row)
    return cues
