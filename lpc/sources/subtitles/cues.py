"""Reads the cues of SRT, WebVTT and SBV files, with their markup and blank lines intact.

pysubs2 takes any line with two timestamps for a cue's timing, which breaks on YouTube's word
times, and it skips a malformed timing without a word. Hence this reader.
"""

import re
from collections.abc import Iterable
from itertools import chain, pairwise
from typing import NamedTuple
from zlib import crc32

from lpc.errors import SourceError
from lpc.files.text import parse_seconds
from lpc.limits import RECORDING_SECONDS

CLOCK = r"(?:\d{1,4}:)?\d{1,4}:\d{1,2}(?:[.,]\d{1,6})?"
_TIMING = re.compile(rf"\s*({CLOCK})\s*-{{1,2}}>\s*({CLOCK})(?:\s.*)?")
_SBV_TIMING = re.compile(r"\s*(\d{1,4}:\d\d:\d\d\.\d{1,6}),(\d{1,4}:\d\d:\d\d\.\d{1,6})\s*")
_MEANT_AS_TIMING = re.compile(
    r"\s*(?:-?\d{1,9}[:.,][\w:.,]{1,40}\s*-->|-->\s*\d+:\d|\d+:\d\d:[\w.]+,\d+:\d\d:[\w.]+\s*$)"
)
# An end this little before its start is a slip, and the start is near enough either way.
SLIP_SECONDS = 2
# A cue that starts this soon after another replaces it on the screen.
TOUCH_SECONDS = 0.25
# Separates the cues when they are searched as one text. It counts as white space.
CUE_BREAK = "\x1e"
# A file's form shows within this much of it.
HEAD_CHARACTERS = 8192
LEAST_MILLISECONDS = 60
_VTT_METADATA = re.compile(r"(?:NOTE|STYLE|REGION)\b")


class Cue(NamedTuple):
    start: float
    end: float | None  # None where the format gives only starts
    rows: list[str]


def checked_cue(start: float, end: float | None, text: str) -> Cue:
    if end is not None and end < start:
        raise SourceError(f"the cue at {start:g} s ends before it starts")
    return Cue(start, end, [text])


def units_per_second(spans: list[tuple[float, float]]) -> int:
    """Whole numbers are milliseconds, unless most cues would then be too short to be said."""
    return 1000 if 2 * sum(b - a > LEAST_MILLISECONDS for a, b in spans) > len(spans) else 1


def with_word_times(start: float, end: float | None, words: Iterable[tuple[float, str]]) -> Cue:
    """A cue from timed pieces of text. Their times are written as WebVTT writes them."""
    parts, latest = [], start
    for time, text in words:
        if text.strip() and latest < time < RECORDING_SECONDS:
            parts.append(f"<{int(time // 3600)}:{int(time // 60 % 60)}:{time % 60:.3f}>")
            latest = time
        parts.append(text)
    return checked_cue(start, end, "".join(parts))


def style_tag(style: object) -> str:
    """A change of style in any form, as a WebVTT tag. It shows where a highlight is."""
    return f"<c.{crc32(ascii(style).encode())}>"


def _timing(row: str) -> re.Match[str] | None:
    return _TIMING.fullmatch(row) or _SBV_TIMING.fullmatch(row)


def has_cues(text: str) -> bool:
    rows = (row for row in text.splitlines() if row.strip())
    # Where no row of text follows any times, what is beside them is the text, and not settings.
    return text.lstrip().startswith("WEBVTT") or any(
        (timing := _timing(row))
        and (not row[timing.end(2) :].strip() or (below and not _timing(below)))
        for row, below in pairwise(chain(rows, [""]))
    )


def parse_cues(text: str) -> list[Cue]:
    is_vtt = text.lstrip().startswith("WEBVTT")
    timed: list[tuple[float, float, list[tuple[int, str]]]] = []
    for number, row in enumerate(text.splitlines(), 1):
        if timing := _timing(row):
            start, end = parse_seconds(timing[1]), parse_seconds(timing[2])
            if end < start - SLIP_SECONDS:
                raise SourceError(f"line {number}: the cue ends before it starts: {row.strip()!r}")
            if timed and "->" in row:
                _drop_label(timed[-1][2], is_vtt)
            timed.append((start, end, []))
        elif _MEANT_AS_TIMING.match(row):
            raise SourceError(f"line {number}: cannot read the times in {row.strip()[:80]!r}")
        elif timed:
            timed[-1][2].append((number, row))
    if timed and text.rstrip().endswith(f"\n{len(timed) + 1}") and "->" in text:
        _drop_label(timed[-1][2], is_vtt=False)  # the file is cut off after a cue's number
    if not is_vtt and not any(row.strip() for _, _, rows in timed for _, row in rows):
        raise SourceError("its cues have no text")
    # Only SRT is seen with empty lines inside a cue.
    is_strict = is_vtt or "->" not in text
    return [
        Cue(start, end if end >= start else None, _text_rows(rows, is_vtt, is_strict))
        for start, end, rows in timed
    ]


def _drop_label(rows: list[tuple[int, str]], is_vtt: bool) -> None:
    """Removes the next cue's number or name from the end of this cue's rows."""
    filled = [index for index, (_, row) in enumerate(rows) if row.strip()]
    if not filled or filled[-1] == 0:
        return
    last = filled[-1]
    touches_timing, after_gap = last == len(rows) - 1, not rows[last - 1][1]
    if is_vtt:
        is_label = touches_timing and after_gap
    else:  # some editors double every line end
        is_label = rows[last][1].strip().isdecimal() and (touches_timing or after_gap)
    if is_label:
        del rows[last:]


def _text_rows(rows: list[tuple[int, str]], is_vtt: bool, is_strict: bool) -> list[str]:
    kept: list[str] = []
    after_gap = in_metadata = False
    for index, (number, row) in enumerate(rows):
        # A row of one space is not a gap: rolling captions use it to hold a place.
        if not row:
            after_gap, in_metadata = True, False
            continue
        if after_gap and is_vtt and _VTT_METADATA.match(row):
            in_metadata = True
        has_text_below = index + 1 < len(rows) and rows[index + 1][1].strip()
        if after_gap and row.strip().isdecimal() and has_text_below:
            raise SourceError(f"line {number}: cue {row.strip()} has no times")
        # If the cue's first row has a gap above it too, all of the file's line ends are doubled.
        if is_strict and after_gap and rows[0][1] and not in_metadata and row.strip():
            raise SourceError(f"line {number}: {row.strip()[:80]!r} has no times")
        if not in_metadata:
            kept.append(row)
        after_gap = False
    return kept
