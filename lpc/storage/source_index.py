"""Reads and writes the `sources` table, which has a file for each shard.

An index keeps a copy of the rows, each with its file's size and time, so that an archive of long
videos need not open a file for each. It is only ever a shortcut: a file that has changed since,
or that may have, is read itself.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pyarrow as pa

from lpc.files.location import Location
from lpc.records import SourceRow
from lpc.storage import tables

SHARD_FILE = re.compile(tables.SHARD_FILE)
SCHEMA = pa.schema([*tables.SOURCES, ("shard", pa.string()), ("stamp", pa.list_(pa.int64()))])
ROWS_AT_ONCE = 1024

Stamp = tuple[int, int]


def shard_of(file: Location) -> str:
    return file.name.removesuffix(".parquet")


def read_rows(file: Location, tries: int = 3) -> list[SourceRow]:
    try:
        rows = tables.read_parquet(file).to_pylist()
    except FileNotFoundError:
        return []
    except OSError, pa.ArrowInvalid:
        # On S3, a file that an ingest replaces while it is open gives parts of both versions.
        if file.is_local or tries == 1:
            raise
        return read_rows(file, tries - 1)
    return [SourceRow(**row, shard=shard_of(file)) for row in rows]


def write_rows(file: Location, rows: list[SourceRow]) -> None:
    table = pa.Table.from_pylist(list(map(vars, rows)), tables.SOURCES)
    tables.write_parquet(file, table.schema, [table])


@dataclass(frozen=True)
class SourceIndex:
    table: Location
    file: Location

    def rows(self) -> list[SourceRow]:
        return [row for row, _ in self._current()[0]]

    def refresh(self) -> None:
        """Only for the holder of the dataset's lock."""
        current, changed = self._current()
        if changed:
            groups = (current[n : n + ROWS_AT_ONCE] for n in range(0, len(current), ROWS_AT_ONCE))
            rows = ([{**vars(row), "stamp": stamp} for row, stamp in group] for group in groups)
            tables.write_parquet(self.file, SCHEMA, (pa.Table.from_pylist(r, SCHEMA) for r in rows))

    def _current(self) -> tuple[list[tuple[SourceRow, Stamp]], bool]:
        """The table's rows, and whether any was missing from the index."""
        listed = self.table.files().items()
        files = {shard_of(file): info for file, info in listed if SHARD_FILE.fullmatch(file.name)}
        stamps = {shard: info.stamp for shard, info in files.items()}
        rows = [row for row, stamp in self._kept() if stamps.get(row.shard) == stamp]
        unread = sorted(stamps.keys() - {row.shard for row in rows})
        with ThreadPoolExecutor(1 if self.table.is_local else 32) as pool:
            for more in pool.map(read_rows, (self.table / f"{name}.parquet" for name in unread)):
                rows += more
        return [(row, stamps[row.shard]) for row in rows], bool(unread)

    def _kept(self) -> list[tuple[SourceRow, Stamp]]:
        kept = []
        try:
            written = self.file.info().mtime_ns
            for group in tables.row_groups(self.file):
                for row in group.to_pylist():
                    size, time = row.pop("stamp")
                    # Within the tick in which the index was written, a file can change unseen.
                    if time < written:
                        kept.append((SourceRow(**{"shard": row["source_id"]} | row), (size, time)))
        except OSError, pa.ArrowInvalid:
            return []
        return kept
