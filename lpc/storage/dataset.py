"""A dataset: `<table>/<source_id>.parquet`, one file for each source in each table.

Work in progress stays under `_staging`. A source's row in `sources` is written last and removed
first, so it marks the source as finished.
"""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from lpc.errors import LpcError
from lpc.records import SourceRow
from lpc.storage import tables
from lpc.storage.location import Location, PathLike
from lpc.storage.metadata import read_metadata, write_metadata

METADATA = "dataset.json"
ABANDONED_AFTER_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Dataset:
    root: Location
    settings: dict[str, Any]
    encoders: dict[str, dict[str, str]]  # role -> name and revision

    @classmethod
    def open(cls, path: PathLike) -> "Dataset":
        root = Location.of(path)
        return cls(root, **read_metadata(root / METADATA, "an lpc dataset"))

    @classmethod
    def find(cls, path: PathLike) -> "Dataset | None":
        """The dataset there, or None if one can be created there."""
        root = Location.of(path)
        if root.is_folder() and (root / METADATA).exists():
            return cls.open(root)
        root.require_unused("an lpc dataset")
        return None

    def save(self) -> None:
        write_metadata(self.root / METADATA, {"settings": self.settings, "encoders": self.encoders})

    def file(self, table: str, source_id: str) -> Location:
        return self.root / table / f"{source_id}.parquet"

    def sources(self) -> list[SourceRow]:
        files = [file for file in (self.root / "sources").files() if file.suffix == ".parquet"]
        with ThreadPoolExecutor(1 if self.root.is_local else 32) as pool:
            found = pool.map(tables.read_parquet, files)
            rows = [SourceRow(**row) for table in found for row in table.to_pylist()]
        return sorted(rows, key=lambda row: (row.name, row.source_id))

    @property
    def spaces(self) -> dict[str, str]:
        return {f"{role}_space": encoder["revision"] for role, encoder in self.encoders.items()}

    def finished(self) -> list[SourceRow]:
        """The sources to learn from. Two embedding spaces must never meet."""
        rows = [row for row in self.sources() if row.status == "ok"]
        if stale := sum(bool(row.tables_to_embed(self.spaces)) for row in rows):
            raise LpcError(
                f"{stale} sources of {self.root} still have another encoder's embeddings; "
                "repeat `lpc ingest` to finish the change"
            )
        return rows

    def read(self, table: str, source_id: str, columns: list[str] | None = None) -> pa.Table:
        return tables.read_parquet(self.file(table, source_id), columns)

    def stream(self, table: str, source_id: str, columns: list[str] | None) -> Iterator[pa.Table]:
        """One source's rows, a row group at a time."""
        with self.file(table, source_id).open() as stream:
            file = pq.ParquetFile(stream)
            for index in range(file.num_row_groups):
                yield file.read_row_group(index, columns)

    def staging(self, job: str) -> Location:
        return self.root / "_staging" / job

    def publish(self, row: SourceRow, parts: dict[str, list[Location]]) -> None:
        """Replaces whatever the source had with its staged parts."""
        self.file("sources", row.source_id).delete()
        for table in tables.CONTENT:
            target = self.file(table, row.source_id)
            if row.status == "ok" and parts.get(table):
                _join(parts[table], target)
            else:
                target.delete()
        self.record(row)

    def replace_embeddings(self, row: SourceRow, parts: dict[str, list[Location]]) -> None:
        """Never drops the source's row, since its files may be gone. Meanwhile it has no space."""
        self.record(replace(row, image_space="", text_space=""))
        for table, own in parts.items():
            _join(own, self.file(table, row.source_id))
        self.record(row)

    def record(self, row: SourceRow) -> None:
        rows = pa.Table.from_pylist([asdict(row)], tables.SOURCES)
        tables.write_parquet(self.file("sources", row.source_id), rows.schema, [rows])

    def remove(self, source_id: str) -> None:
        for table in ("sources", *tables.CONTENT):
            self.file(table, source_id).delete()

    def clear_staging(self, job: str) -> None:
        """Removes this job's leftovers, and those of jobs that died long ago."""
        self.staging(job).delete_folder()
        for file, info in (self.root / "_staging").files(recursive=True).items():
            if info.mtime_ns and time.time() - info.mtime_ns / 1e9 > ABANDONED_AFTER_SECONDS:
                file.delete()


def _join(parts: list[Location], target: Location) -> None:
    if len(parts) == 1:
        parts[0].move_to(target)
        return
    schema = tables.read_parquet(parts[0]).schema
    tables.write_parquet(target, schema, map(tables.read_parquet, parts))
    for part in parts:
        part.delete()
