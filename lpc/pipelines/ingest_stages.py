"""The stages of ingest. They know nothing of Ray.

segments -> read -> transcribe -> embed -> receipts, with the rows or their staged file
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pickle import dumps, loads
from typing import TYPE_CHECKING

import pyarrow as pa

from lpc.encoders.embedder import Embedder
from lpc.errors import SetupError, loading
from lpc.pipelines.ingest_receipts import Failure, Place, Staged
from lpc.records import Sound
from lpc.settings import IngestSettings
from lpc.sources.languages import code_of
from lpc.sources.reader import Part, line_part, read_source
from lpc.sources.subtitles import lines_of
from lpc.sources.subtitles.cues import Cue
from lpc.storage.dataset import METADATA, Dataset
from lpc.storage.location import Location
from lpc.storage.tables import write_parquet

if TYPE_CHECKING:
    from lpc.encoders.speech import Transcriber

Row = dict[str, bytes]

# A small source's first parts go to the driver, which saves S3 several requests for each.
SMALL_SOURCE_BYTES, INLINE_PARTS, INLINE_BYTES = 8 * 2**20, 8, 2 * 2**20


def stage(dataset: Dataset, job: str, place: Place, part: Part, rows: pa.Table) -> Row:
    held: pa.Table | Location = rows
    if not part.is_inline or rows.get_total_buffer_size() > INLINE_BYTES:
        held = dataset.staged(job, *place)  # a retried task replaces this file, and adds none
        write_parquet(held, rows.schema, [rows])
    return {"item": dumps((place, Staged(part.table, held, rows.nbytes, part.share)))}


def read(
    row: Row, settings: IngestSettings, dataset: Dataset, job: str, threads: int
) -> Iterator[Row]:
    (dataset.root / METADATA).require_shared()
    for source in loads(row["item"]):
        for number, item in enumerate(read_source(source, settings, dataset, threads)):
            place = Place(source.source_id, source.segment.number, number)
            if isinstance(item, Part) and number < INLINE_PARTS and not source.only_embeds:
                item = replace(item, is_inline=source.size < SMALL_SOURCE_BYTES)
            if isinstance(item, Part) and not item.needs_embedding:
                yield stage(dataset, job, place, item, item.rows)
            else:
                yield {"item": dumps((place, item))}


def _failed(place: Place, action: str, error: Exception) -> Row:
    """Whatever one part does to a model, the other sources go on."""
    if isinstance(error, SetupError):
        raise error
    return {"item": dumps((place, Failure(f"cannot {action}: {error}")))}


class Transcribe:
    def __init__(self, dataset: Dataset, language: str, threads: int) -> None:
        self.dataset, self.language, self.threads = dataset, code_of(language) or language, threads

    @cached_property
    def transcriber(self) -> Transcriber:
        from lpc.encoders.speech import Transcriber

        with loading(self.dataset.encoders["speech"]["name"]):
            return Transcriber(self.dataset.encoders["speech"], self.language, self.threads)

    def __call__(self, row: Row) -> Row:
        place, sound = loads(row["item"])
        if not isinstance(sound, Sound):
            return row
        try:
            heard = self.transcriber(sound)
        except Exception as error:
            return _failed(place, "transcribe it", error)
        lines = lines_of([Cue(start, end, [text]) for start, end, text in heard])
        return {
            "item": dumps((place, line_part(place.source_id, "video", lines) if lines else None))
        }


class Embed:
    def __init__(self, dataset: Dataset, job: str, threads: int) -> None:
        self.dataset, self.job = dataset, job
        self.embedder = Embedder(dataset.encoders, dataset.settings["precision"], threads)

    def __call__(self, row: Row) -> Row:
        place, part = loads(row["item"])
        if not isinstance(part, Part):
            return row
        (self.dataset.root / METADATA).require_shared()
        try:
            rows = self.embedder(part.table, part.rows, part.kind)
        except Exception as error:
            return _failed(place, f"embed its {part.table}", error)
        return stage(self.dataset, self.job, place, part, rows)


def decoder_threads(cores: float, segments: int) -> int:
    return max(1, min(8, int(cores) // segments // 2))
