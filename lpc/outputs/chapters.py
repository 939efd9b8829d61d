"""Chapters as YouTube takes them in a description, and as FFmpeg and mpv take them in a file."""

import re
from collections.abc import Iterator, Sequence

from lpc.errors import SourceError, UsageError
from lpc.files.location import Location
from lpc.files.text import clock, parse_file, parse_seconds
from lpc.records import Chapter

LIST_SUFFIX, METADATA_SUFFIX = SUFFIXES = ".chapters.txt", ".ffmetadata"


def spans(chapters: Sequence[Chapter], end: float) -> Iterator[tuple[int, int, str]]:
    """Each one's start and end in milliseconds, and its title."""
    within = [chapter for chapter in chapters if chapter.start < end]
    stops = [*(chapter.start for chapter in within[1:]), end]
    for (start, title), stop in zip(within, stops, strict=False):
        yield round(start * 1000), round(stop * 1000), title


def to_list(chapters: Sequence[Chapter]) -> str:
    """YouTube refuses a description that has angle brackets."""
    return "".join(f"{clock(start)} {re.sub('[<>]', '', title)}\n" for start, title in chapters)


def to_metadata(chapters: Sequence[Chapter], end: float) -> str:
    return ";FFMETADATA1\n" + "".join(
        f"[CHAPTER]\nTIMEBASE=1/1000\nSTART={start}\nEND={stop}\n"
        f"title={re.sub(r'[=;#\\]', r'\\\g<0>', title)}\n"
        for start, stop, title in spans(chapters, end)
    )


def read_chapters(file: Location) -> list[Chapter]:
    """From a list. Its rows that do not start with a time are the rest of a description."""

    def parse(text: str) -> list[Chapter]:
        rows = re.findall(r"(?m)^\s*((?:\d+:)?\d+:\d\d)[ \t-]+(\S.*?)\s*$", text)
        return sorted(Chapter(parse_seconds(time), title) for time, title in rows)

    try:
        return parse_file(file, parse)
    except SourceError as error:
        raise UsageError(f"cannot read the chapters in {file.parent}/{error}") from error
