"""A dataset: `<table>/<source_id>.parquet`, one file for each source in each table.

Work in progress stays under `_staging`. A source's row in `sources` is written last, so it marks
the source as finished. A removal first marks that row as failed, and deletes it last.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from lpc.errors import LpcError
from lpc.records import SourceRow
from lpc.storage import tables
from lpc.storage.location import Location, PathLike
from lpc.storage.metadata import is_taken, read_metadata, write_metadata
from lpc.storage.source_index import SourceIndex

METADATA = "dataset.json"
IGNORED = "ignored.json"
STAGING = "_staging"
UNSETTLED = "unsettled.json"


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
        return cls.open(root) if is_taken(root / METADATA, "an lpc dataset") else None

    def save(self) -> None:
        write_metadata(self.root / METADATA, {"settings": self.settings, "encoders": self.encoders})

    def file(self, table: str, source_id: str) -> Location:
        return self.root / table / f"{source_id}.parquet"

    @property
    def index(self) -> SourceIndex:
        return SourceIndex(self.root / "sources", self.root / "_index" / "sources.cache")

    def sources(self) -> list[SourceRow]:
        return sorted(self.index.rows(), key=lambda row: (row.name, row.source_id))

    def ignored(self) -> dict[str, str]:
        """The files that ingest found and did not use, each with why."""
        file = self.root / IGNORED
        return dict(file.read_json()) if file.exists() else {}

    def record_ignored(self, files: dict[str, str]) -> None:
        if files != self.ignored():
            (self.root / IGNORED).write_json(files)

    def unsettled(self) -> list[str]:
        """The groups whose split is provisional, since their ingest has not finished."""
        file = self.root / STAGING / UNSETTLED
        return list(file.read_json()) if file.exists() else []

    def record_unsettled(self, groups: list[str]) -> None:
        file = self.root / STAGING / UNSETTLED
        if groups:
            file.write_json(groups)
        else:
            file.delete()

    @property
    def spaces(self) -> dict[str, str]:
        return {f"{role}_space": self.encoders[role]["revision"] for role in ("image", "text")}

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
        return tables.row_groups(self.file(table, source_id), columns)

    def pairs(
        self, source_id: str, columns: list[str], places: Sequence[int]
    ) -> Iterator[pa.Table]:
        """Of the frames that have a line, those at these places. Reads only their row groups."""
        wanted = np.asarray(places)
        with self.file("frames", source_id).open() as stream:
            file, passed = pq.ParquetFile(stream), 0
            line = file.schema_arrow.get_field_index("line")
            for index in range(file.num_row_groups):
                group = file.metadata.row_group(index)
                count = group.num_rows - group.column(line).statistics.null_count
                if len(own := wanted[(passed <= wanted) & (wanted < passed + count)]):
                    rows = file.read_row_group(index, list({*columns, "line"}))
                    yield rows.filter(rows["line"].is_valid()).take(own - passed)
                passed += count

    def span(
        self, table: str, source_id: str, columns: list[str], first: int, stop: int
    ) -> pa.Table:
        """Some of a source's rows, for the price of their row groups."""
        with self.file(table, source_id).open() as stream:
            file = pq.ParquetFile(stream)
            sizes = [file.metadata.row_group(n).num_rows for n in range(file.num_row_groups)]
            starts = np.cumsum([0, *sizes])
            groups = np.flatnonzero((starts[:-1] < stop) & (starts[1:] > first))
            rows = file.read_row_groups(groups.tolist(), columns)
        return rows.slice(first - starts[groups[0]], stop - first)

    def frame_near(self, source_id: str, time: float, columns: list[str]) -> dict[str, Any]:
        """The frame closest to a time, for the price of the times and one row group."""
        times = self.read("frames", source_id, ["time"])["time"].to_numpy()
        place = int(np.abs(times - time).argmin())
        return dict(self.span("frames", source_id, columns, place, place + 1).to_pylist()[0])

    def staged(self, job: str, source_id: str, segment: int, number: int) -> Location:
        return self.root / STAGING / job / f"{source_id}-{segment}-{number}.part"

    def write(self, table: str, source_id: str, groups: Iterator[pa.Table]) -> None:
        """Replaces the source's rows in one table. With no rows, it has no file there."""
        file, first = self.file(table, source_id), next(groups, None)
        if first is None:
            file.delete()
        else:
            tables.write_parquet(file, first.schema, chain([first], groups))

    def record(self, row: SourceRow) -> None:
        rows = pa.Table.from_pylist([asdict(row)], tables.SOURCES)
        tables.write_parquet(self.file("sources", row.source_id), rows.schema, [rows])

    def remove(self, row: SourceRow) -> None:
        """Its row goes last, so that a removal which is cut short can be repeated."""
        self.record(replace(row, status="failed", error="its removal did not finish"))
        for table in (*tables.CONTENT, "sources"):
            self.file(table, row.source_id).delete()

    def clear_staging(self) -> None:
        """Only for the holder of the dataset's lock, to whom all that is staged is dead."""
        (self.root / STAGING).delete_files(r"[0-9a-f]{32}/(.+\.part|\..+\.tmp)")
