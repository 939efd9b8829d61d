"""The read stage: a source becomes rows and sound, and then an outcome that holds any error."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import pyarrow as pa

from lpc.errors import SetupError, cause_of
from lpc.games import game_named
from lpc.games.plays import descriptions
from lpc.games.windows import cut_windows
from lpc.ingestion.parts import Outcome, Part, Rows
from lpc.ingestion.subtitle_fit import MISFIT
from lpc.records import Line, Sound, Source, SourceKind, SourceRow
from lpc.settings import IngestSettings
from lpc.sources.match import load_match, timing_note
from lpc.sources.recording import Recording
from lpc.storage.dataset import Dataset
from lpc.storage.matches import match_tables
from lpc.storage.tables import (
    CONTENT,
    EMBEDDED,
    embeddings,
    lines_in,
    rows_of,
    with_embeddings,
)

# A part is the unit of work for an encoder, and a row group in the dataset.
FRAMES_PER_PART = 64
LINES_PER_PART = 512
# A small source's first parts go to the driver, which saves S3 several requests for each.
SMALL_SOURCE_BYTES, INLINE_PARTS = 8 * 2**20, 8


@dataclass(frozen=True)
class Read:
    dataset: Dataset
    settings: IngestSettings
    threads: int

    def __call__(self, part: Part) -> Iterator[Part]:
        source = part.content
        assert isinstance(source, Source)
        may_inline = source.size < SMALL_SOURCE_BYTES and not source.only_embeds
        contents = read_source(source, self.settings, self.dataset, self.threads)
        for number, content in enumerate(contents):
            if isinstance(content, Rows) and may_inline and number < INLINE_PARTS:
                content = replace(content, is_inline=True)
            yield Part(part.place._replace(number=number), content)


def read_source(
    source: Source, settings: IngestSettings, dataset: Dataset, threads: int = 1
) -> Iterator[Rows | Sound | Outcome]:
    try:
        if source.stored_frames and source.only_embeds:
            outcome = yield from _stored_parts(source.stored_frames, dataset)
        elif source.kind == "events":
            outcome = yield from _match_parts(source, settings, dataset)
        else:
            outcome = yield from _recording_parts(
                Recording(source, settings, threads), settings, dataset
            )
    except SetupError:
        raise
    except Exception as error:  # whatever one file does to a library, the other sources go on
        outcome = Outcome(failed=True, error=cause_of(error))
    yield outcome


def line_part(source_id: str, kind: SourceKind, lines: list[Line]) -> Rows:
    """Lines get their numbers, and frames their lines, when the source is put together."""
    start, end, text = zip(*lines, strict=True)
    rows = rows_of("lines", source_id, line=[None] * len(lines), start=start, end=end, text=text)
    return Rows("lines", rows, kind)


def _line_parts(source: Source, lines: list[Line]) -> Iterator[Rows]:
    for first in range(0, len(lines), LINES_PER_PART):
        part = line_part(source.source_id, source.kind, lines[first : first + LINES_PER_PART])
        yield (
            replace(part, share=len(part.data) / len(lines)) if source.kind == "subtitles" else part
        )


def _stored_lines(source: Source, dataset: Dataset) -> list[Line] | None:
    row = source.stored_lines
    return lines_in(dataset.read("lines", row, list(Line._fields))) if row else None


def _match_parts(
    source: Source, settings: IngestSettings, dataset: Dataset
) -> Generator[Rows, None, Outcome]:
    match, lines = load_match(source, settings.data_dragon, _stored_lines(source, dataset))
    windows = cut_windows(match, lines, settings.window)
    yield from _line_parts(source, [] if source.lines_elsewhere else lines or [])
    described = descriptions(match, game_named(match.game).told_plays(match))
    for table, rows in match_tables(source.source_id, match, windows, described).items():
        yield Rows(table, rows, source.kind)
    return Outcome(
        duration=max(0.0, match.timing.recorded(match.end)),
        events=len(match.events),
        pairs=sum(bool(window.lines) for window in windows),
        offset=match.timing.offset,
        game=match.game,
        note=timing_note(match.timing),
    )


def _stored(dataset: Dataset, table: str, row: SourceRow, columns: list[str]) -> Iterator[pa.Table]:
    """In the parts of a fresh ingest, since a vector depends a little on the rest of its batch."""
    size = FRAMES_PER_PART if table == "frames" else LINES_PER_PART
    for rows in dataset.stream(table, row, columns):
        yield from (rows.slice(first, size) for first in range(0, len(rows), size))


def _stored_parts(row: SourceRow, dataset: Dataset) -> Generator[Rows, None, Outcome]:
    stale = {"frames": ["embedding"], "lines": row.line_columns_to_embed(dataset.spaces)}
    for table in row.tables_to_embed(dataset.spaces):
        kept = [
            name for name in (*CONTENT[table].names, *EMBEDDED[table]) if name not in stale[table]
        ]
        for rows in _stored(dataset, table, row, kept):
            yield Rows(table, rows, row.kind, len(rows) / (row.frames + row.lines))
    return Outcome()


def _pictures(recording: Recording, dataset: Dataset) -> Iterator[pa.Table]:
    """Times and images, with their embeddings if those are stored and still right."""
    if row := recording.source.stored_frames:
        recording.duration = row.duration
        recording.damage = None if MISFIT in (row.error or "") else row.error
        kept = ["embedding"] * ("frames" not in row.tables_to_embed(dataset.spaces))
        yield from _stored(dataset, "frames", row, ["time", "image", *kept])
        return
    frames = recording.frames()
    while chunk := list(islice(frames, FRAMES_PER_PART)):
        yield pa.table({"time": [f.time for f in chunk], "image": [f.image for f in chunk]})


def _recording_parts(
    recording: Recording, settings: IngestSettings, dataset: Dataset
) -> Generator[Rows | Sound, None, Outcome]:
    source, is_first = recording.source, recording.source.segment.number == 0
    # Read first, so that bad subtitles cost no decoding.
    lines = recording.lines(settings.language) if is_first else []
    count, reached = 0, None
    for pictures in _pictures(recording, dataset):
        times, unpaired = pictures["time"].to_pylist(), [None] * len(pictures)
        rows = rows_of(
            "frames",
            source.source_id,
            time=times,
            image=pictures["image"],
            text=unpaired,
            line=unpaired,
        )
        if "embedding" in pictures.column_names:
            rows = with_embeddings(rows, embeddings(pictures))
        share = (times[-1] - (reached or times[0])) / (recording.duration or math.inf)
        yield Rows("frames", rows, source.kind, share)
        count, reached = count + len(times), times[-1]
    is_heard = is_first and source.transcribe and not lines
    if source.stored_lines and is_first and not lines and not is_heard:
        lines, transcribed = _stored_lines(source, dataset) or [], source.stored_lines.transcribed
    else:
        transcribed = is_heard
    yield from _line_parts(source, lines)  # last, so that a bad video loads no encoder
    if is_heard:
        yield from recording.sound(settings.audio_track)
    is_timed = source.subtitles and source.kind in ("video", "frames")
    return Outcome(
        error=recording.damage,
        duration=recording.duration,
        frames=count,
        transcribed=transcribed,
        line_starts=[line.start for line in lines] if is_timed else (),
        hashes=recording.hashes,
    )
