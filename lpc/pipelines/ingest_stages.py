"""The stages of ingest. They know nothing of Ray.

segments -> read -> transcribe -> embed: staged Parquet -> receipts
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pickle import dumps, loads
from typing import TYPE_CHECKING

import pyarrow as pa

from lpc.encoders.embedder import Embedder
from lpc.errors import LpcError, SetupError
from lpc.pipelines.ingest_receipts import Place, Staged
from lpc.records import Sound
from lpc.settings import IngestSettings
from lpc.sources.languages import code_of
from lpc.sources.reader import Part, line_part, read_source
from lpc.sources.subtitles import lines_of
from lpc.sources.subtitles.cues import Cue
from lpc.storage.dataset import METADATA, Dataset
from lpc.storage.tables import write_parquet

if TYPE_CHECKING:
    from lpc.encoders.speech import Transcriber

Row = dict[str, bytes]


def stage(dataset: Dataset, job: str, place: Place, part: Part, rows: pa.Table) -> Row:
    # The name is fixed, so a retried task replaces its file and adds none.
    file = dataset.staged(job, *place)
    write_parquet(file, rows.schema, [rows])
    return {"item": dumps((place, Staged(part.table, file, part.share)))}


def read(
    row: Row, settings: IngestSettings, dataset: Dataset, job: str, threads: int
) -> Iterator[Row]:
    (dataset.root / METADATA).require_shared()
    for source in loads(row["item"]):
        for number, item in enumerate(read_source(source, settings, dataset, threads)):
            place = Place(source.id, source.segment.number, number)
            if isinstance(item, Part) and not item.needs_embedding:
                yield stage(dataset, job, place, item, item.rows)
            else:
                yield {"item": dumps((place, item))}


@contextmanager
def _trying_to(action: str) -> Iterator[None]:
    try:
        yield
    except SetupError:
        raise
    except Exception as error:
        raise LpcError(f"cannot {action}: {error}") from error


class Transcribe:
    def __init__(self, dataset: Dataset, language: str, threads: int) -> None:
        self.dataset, self.language, self.threads = dataset, code_of(language) or language, threads

    @cached_property
    def transcriber(self) -> "Transcriber":
        from lpc.encoders.speech import Transcriber

        return Transcriber(self.dataset.encoders["speech"], self.language, self.threads)

    def __call__(self, row: Row) -> Row:
        place, sound = loads(row["item"])
        if not isinstance(sound, Sound):
            return row
        with _trying_to("transcribe"):
            heard = self.transcriber(sound)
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
        with _trying_to(f"embed {part.table}"):
            rows = self.embedder(part.table, part.rows, part.kind)
        return stage(self.dataset, self.job, place, part, rows)


def decoder_threads(cores: float, segments: int) -> int:
    return max(1, min(8, int(cores) // segments // 2))
