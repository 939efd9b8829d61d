"""A shard's file of one table: the rows of one or more sources, each source's rows together.

Small sources share row groups. The footer says where each source's rows are. A file whose footer
does not say holds one source.
"""

import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from typing import NamedTuple, Self

import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lpc.errors import LpcError
from lpc.files.location import Location
from lpc.storage.tables import parquet_writer

FOOTER_KEY = b"lpc.sources"  # JSON: each source's id and number of rows, in order
ROW_GROUP_BYTES = 2**20


def write_shard(target: Location, parts: Iterable[pa.Table]) -> bool:
    """Writes nothing, and returns False, if there are no rows."""
    groups = _row_groups(part for part in parts if len(part))
    if (first := next(groups, None)) is None:
        return False
    counts: dict[str, int] = {}
    with parquet_writer(target, first.schema) as writer:
        for rows in chain([first], groups):
            writer.write_table(rows)
            for id, count in zip(*pc.value_counts(rows["source_id"]).flatten(), strict=True):
                counts[id.as_py()] = counts.get(id.as_py(), 0) + count.as_py()
        writer.add_key_value_metadata({FOOTER_KEY: orjson.dumps(counts)})
    return True


def _row_groups(parts: Iterable[pa.Table]) -> Iterator[pa.Table]:
    gathered, size = [], 0
    for part in parts:
        gathered.append(part)
        if (size := size + part.nbytes) >= ROW_GROUP_BYTES:
            yield pa.concat_tables(gathered).combine_chunks().replace_schema_metadata()
            gathered, size = [], 0
    if gathered:
        yield pa.concat_tables(gathered).combine_chunks().replace_schema_metadata()


@dataclass(frozen=True)
class OpenFile:
    """Equal for two openings of a file that has not been replaced between them."""

    file: Location
    version: object
    stream: pa.NativeFile = field(compare=False)

    @classmethod
    def of(cls, file: Location) -> Self:
        if not file.is_local:
            stream = file.open()
            return cls(file, (stream.size(), stream.metadata().get("ETag")), stream)
        stream = pa.OSFile(file.path)
        status = os.fstat(stream.fileno())
        return cls(file, (status.st_size, status.st_mtime_ns, status.st_ino), stream)


class Layout(NamedTuple):
    metadata: pq.FileMetaData
    group_starts: list[int]  # and then the number of rows
    spans: dict[str, tuple[int, int]] | None  # each source's first row, and the row after its last


@lru_cache(maxsize=64)
def _layout(opened: OpenFile) -> Layout:
    metadata = pq.ParquetFile(opened.stream).metadata
    sizes = (metadata.row_group(n).num_rows for n in range(metadata.num_row_groups))
    spans = None
    if footer := (metadata.metadata or {}).get(FOOTER_KEY):
        counts = orjson.loads(footer)
        spans = dict(zip(counts, pairwise(accumulate(counts.values(), initial=0)), strict=True))
    return Layout(metadata, list(accumulate(sizes, initial=0)), spans)


def _read_groups(opened: OpenFile, groups: range, columns: tuple[str, ...] | None) -> pa.Table:
    file = pq.ParquetFile(opened.stream, metadata=_layout(opened).metadata)
    return file.read_row_groups(groups, columns and list(columns)).replace_schema_metadata()


# Without it, a row group would be decoded once for each small source in it.
_read_shared_groups = lru_cache(maxsize=64)(_read_groups)


class SourceReader:
    """One source's rows in a shard's file. An ingest may add to that file meanwhile."""

    def __init__(self, file: Location, source_id: str) -> None:
        self.opened, self.source_id = OpenFile.of(file), source_id

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.opened.stream.close()

    def _located(self) -> tuple[Layout, int, int]:
        while True:
            try:
                layout = _layout(self.opened)
                break
            except OSError, pa.ArrowException:
                if not self._reopened():
                    raise
        if layout.spans is None:
            return layout, 0, layout.group_starts[-1]
        if self.source_id not in layout.spans:
            raise LpcError(f"a source has left {self.opened.file} meanwhile; repeat the command")
        return layout, *layout.spans[self.source_id]

    def _reopened(self) -> bool:
        """Whether the file has been replaced. On S3 an open file then gives the new bytes."""
        before, self.opened = self.opened, OpenFile.of(self.opened.file)
        before.stream.close()
        return before != self.opened

    def stretches(self) -> list[tuple[int, int]]:
        """The ranges of the source's rows that lie in one row group each."""
        layout, first, stop = self._located()
        inner = (start for start in layout.group_starts if first < start < stop)
        return list(pairwise(row - first for row in (first, *inner, stop)))

    def read(self, columns: list[str] | None, first: int = 0, stop: int | None = None) -> pa.Table:
        """Some or all of the source's rows, for the price of their row groups."""
        while True:
            layout, begin, end = self._located()
            low, high = begin + first, end if stop is None else min(end, begin + stop)
            starts = layout.group_starts
            groups = range(bisect_right(starts, low) - 1, bisect_left(starts, high))
            is_shared = len(groups) == 1 and (
                starts[groups[0]] < begin or end < starts[groups.stop]
            )
            try:
                rows = (_read_shared_groups if is_shared else _read_groups)(
                    self.opened, groups, None if columns is None else tuple(columns)
                )
                return rows.slice(low - starts[groups.start], high - low)
            except OSError, pa.ArrowException:
                if not self._reopened():
                    raise

    def count_valid(self, column: str, first: int, stop: int) -> int:
        """How many of these rows are not null there. For a whole row group, the footer knows."""
        layout, begin, _ = self._located()
        group = bisect_left(layout.group_starts, begin + first)
        if layout.group_starts[group : group + 2] == [begin + first, begin + stop]:
            place = layout.metadata.schema.names.index(column)
            nulls = layout.metadata.row_group(group).column(place).statistics.null_count
        else:
            nulls = self.read([column], first, stop)[column].null_count
        return int(stop - first - nulls)
