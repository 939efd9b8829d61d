"""Turns one source into parts of tables, and ends with how it went. No fault escapes it."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa

from lpc.errors import SourceError
from lpc.records import Source
from lpc.settings import SamplingSettings
from lpc.sources.recording import Recording
from lpc.sources.subtitles.lines import line_at
from lpc.storage.tables import CONTENT

# A part is the unit of work for an encoder, and a row group in the dataset.
FRAMES_PER_PART = 64
LINES_PER_PART = 2048


@dataclass(frozen=True)
class Part:
    table: str
    rows: pa.Table
    share: float = 0.0  # of the source's work, for progress


@dataclass(frozen=True)
class Outcome:
    failed: bool = False
    error: str | None = None
    duration: float = 0.0
    frames: int = 0
    lines: int = 0
    pairs: int = 0


def read_source(
    source: Source, settings: SamplingSettings, threads: int = 1
) -> Iterator[Part | Outcome]:
    try:
        outcome = yield from _recording_parts(Recording(source, settings, threads))
    except Exception as error:  # whatever one file does to a library, the other sources go on
        outcome = Outcome(failed=True, error=cause_of(error))
    yield outcome


def cause_of(error: Exception) -> str:
    if isinstance(error, SourceError):
        return str(error)
    if isinstance(error, OSError):
        return f"it cannot be read: {error}"
    return f"unexpected {type(error).__name__}: {error}"


def _part(table: str, source: Source, share: float = 0.0, **columns: object) -> Part:
    rows = pa.table(columns)
    rows = rows.add_column(0, "source_id", pa.repeat(source.id, len(rows)))
    return Part(table, rows.select(CONTENT[table].names).cast(CONTENT[table]), share)


def _recording_parts(recording: Recording) -> Generator[Part, None, Outcome]:
    source = recording.source
    lines = recording.lines()  # first, so that bad subtitles cost no decoding
    for first in range(0, len(lines), LINES_PER_PART):
        start, end, text = zip(*lines[first : first + LINES_PER_PART], strict=True)
        numbers = range(first, first + len(text))
        yield _part("lines", source, line=numbers, start=start, end=end, text=text)

    frames = recording.frames()
    count = pairs = 0
    reached = 0.0
    while chunk := list(islice(frames, FRAMES_PER_PART)):
        times, jpegs = zip(*chunk, strict=True)
        spoken = [line_at(lines, time) for time in times]
        texts = [None if index is None else lines[index].text for index in spoken]
        share = (times[-1] - reached) / recording.duration if recording.duration else 0.0
        yield _part("frames", source, share, time=times, image=jpegs, text=texts, line=spoken)
        count += len(chunk)
        pairs += len(chunk) - spoken.count(None)
        reached = times[-1]
    return Outcome(False, recording.damage, recording.duration, count, len(lines), pairs)
