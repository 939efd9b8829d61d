"""Reads the `sources` table, which has a file for each row, without opening every file.

An index keeps a copy of the rows, each with its file's size and time. It is only ever a shortcut:
a file that has changed since, or that may have, is read itself.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa

from lpc.records import SourceRow
from lpc.storage import tables
from lpc.storage.location import Location, stamp_of

OWN_FILE = re.compile(tables.SOURCE_FILE)
SCHEMA = tables.SOURCES.append(pa.field("stamp", pa.list_(pa.int64())))
ROWS_AT_ONCE = 1024

Stamped = tuple[SourceRow, tuple[int, int]]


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

    def _current(self) -> tuple[list[Stamped], bool]:
        """The table's rows, and whether any was missing from the index."""
        listed = self.table.files().items()
        stamps = {
            file: stamp_of(file, info) for file, info in listed if OWN_FILE.fullmatch(file.name)
        }
        known = {self.table / f"{row.source_id}.parquet": (row, own) for row, own in self._kept()}
        rows = {file: row for file, (row, own) in known.items() if stamps.get(file) == own}
        unread = [file for file in stamps if file not in rows]
        with ThreadPoolExecutor(1 if self.table.is_local else 32) as pool:
            rows |= {f: row for f, row in zip(unread, pool.map(_read, unread), strict=True) if row}
        return [(row, stamps[file]) for file, row in rows.items()], bool(unread)

    def _kept(self) -> list[Stamped]:
        kept = []
        with suppress(FileNotFoundError, pa.ArrowInvalid):
            written = stamp_of(self.file, self.file.info())[1]
            for group in tables.row_groups(self.file):
                for row in group.to_pylist():
                    size, time = row.pop("stamp")
                    # Within the tick in which the index was written, a file can change unseen.
                    if time < written:
                        kept.append((SourceRow(**row), (size, time)))
        return kept


def _read(file: Location) -> SourceRow | None:
    with suppress(FileNotFoundError):  # a running job is replacing it
        return SourceRow(**tables.read_parquet(file).to_pylist()[0])
    return None
