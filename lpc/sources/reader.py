"""Turns one source into parts of tables, and ends with how it went. No fault escapes it."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import pyarrow as pa

from lpc.errors import cause_of
from lpc.records import Line, Source, SourceRow
from lpc.settings import IngestSettings
from lpc.sources.match import cut_windows, load_match, timing_note
from lpc.sources.recording import Recording
from lpc.sources.subtitles.lines import line_at
from lpc.sources.video import no_frames
from lpc.storage.dataset import Dataset
from lpc.storage.matches import match_tables
from lpc.storage.tables import CONTENT, EMBEDDED, embeddings, rows_of, with_embeddings

# A part is the unit of work for an encoder, and a row group in the dataset.
FRAMES_PER_PART = 64
LINES_PER_PART = 2048


@dataclass(frozen=True)
class Part:
    table: str
    rows: pa.Table
    share: float = 0.0  # of the source's work, for progress

    @property
    def needs_embedding(self) -> bool:
        return self.table in EMBEDDED and "embedding" not in self.rows.column_names


@dataclass(frozen=True)
class Outcome:
    failed: bool = False
    error: str | None = None
    duration: float = 0.0
    frames: int = 0
    lines: int = 0
    pairs: int = 0
    events: int = 0
    offset: float | None = None
    game: str | None = None
    note: str | None = None


def read_source(
    source: Source, settings: IngestSettings, dataset: Dataset, threads: int = 1
) -> Iterator[Part | Outcome]:
    try:
        if source.earlier and source.only_embeds:
            outcome = yield from _stored_parts(source.earlier, dataset)
        elif source.kind == "events":
            outcome = yield from _match_parts(source, settings)
        else:
            outcome = yield from _recording_parts(Recording(source, settings, threads), dataset)
    except Exception as error:  # whatever one file does to a library, the other sources go on
        outcome = Outcome(failed=True, error=cause_of(error))
    yield outcome


def combined(segments: list[Outcome]) -> Outcome:
    """The outcome of a whole source, from those of its segments in order."""
    if len(segments) == 1 or any(own.failed for own in segments):
        return max(segments, key=lambda own: own.failed)
    damage = next((own.error for own in segments if own.error), None)
    if not (frames := sum(own.frames for own in segments)):
        return Outcome(failed=True, error=no_frames(damage))
    duration, pairs = max(own.duration for own in segments), sum(own.pairs for own in segments)
    return replace(segments[0], error=damage, duration=duration, frames=frames, pairs=pairs)


def _line_parts(source: Source, lines: list[Line]) -> Iterator[Part]:
    for first in range(0, len(lines), LINES_PER_PART):
        start, end, text = zip(*lines[first : first + LINES_PER_PART], strict=True)
        numbers = range(first, first + len(text))
        yield Part(
            "lines", rows_of("lines", source.id, line=numbers, start=start, end=end, text=text)
        )


def _match_parts(source: Source, settings: IngestSettings) -> Generator[Part, None, Outcome]:
    match, lines = load_match(source, settings.data_dragon)
    windows = cut_windows(match, lines, settings.window)
    own_lines = [] if source.video else lines or []
    yield from _line_parts(source, own_lines)
    yield from (Part(*named) for named in match_tables(source.id, match, windows).items())
    return Outcome(
        duration=max(0.0, match.timing.recorded(match.end)),
        lines=len(own_lines),
        events=len(match.events),
        pairs=sum(bool(window.lines) for window in windows),
        offset=match.timing.offset,
        game=match.game,
        note=timing_note(match.timing),
    )


def _stored_parts(row: SourceRow, dataset: Dataset) -> Generator[Part, None, Outcome]:
    for table in row.tables_to_embed(dataset.spaces):
        for rows in dataset.stream(table, row.source_id, CONTENT[table].names):
            yield Part(table, rows, len(rows) / (row.frames + row.lines))
    return Outcome()


def _pictures(recording: Recording, dataset: Dataset) -> Iterator[pa.Table]:
    """Times and images, with their embeddings if those are stored and still right."""
    if row := recording.source.earlier:
        recording.duration, recording.damage = row.duration, row.error
        kept = ["embedding"] * ("frames" not in row.tables_to_embed(dataset.spaces))
        yield from dataset.stream("frames", row.source_id, ["time", "image", *kept])
        return
    frames = recording.frames()
    while chunk := list(islice(frames, FRAMES_PER_PART)):
        yield pa.table(list(map(list, zip(*chunk, strict=True))), names=["time", "image"])


def _recording_parts(recording: Recording, dataset: Dataset) -> Generator[Part, None, Outcome]:
    source = recording.source
    lines = recording.lines()  # first, so that bad subtitles cost no decoding
    count = pairs = 0
    reached = None
    for pictures in _pictures(recording, dataset):
        times = pictures["time"].to_pylist()
        spoken = [line_at(lines, time) for time in times]
        texts = [None if index is None else lines[index].text for index in spoken]
        rows = rows_of(
            "frames", source.id, time=times, image=pictures["image"], text=texts, line=spoken
        )
        if "embedding" in pictures.column_names:
            rows = with_embeddings(rows, embeddings(pictures))
        share = (times[-1] - (reached or times[0])) / (recording.duration or math.inf)
        yield Part("frames", rows, share)
        count += len(times)
        pairs += len(times) - spoken.count(None)
        reached = times[-1]
    if source.segment.number == 0:  # last, so that a bad video loads no encoder
        yield from _line_parts(source, lines)
    return Outcome(False, recording.damage, recording.duration, count, len(lines), pairs)
