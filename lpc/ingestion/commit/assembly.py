"""Puts a source's parts together.

Frames meet their lines only here, since a transcript is not ready until all of the sound is.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import pyarrow as pa

from lpc.ingestion.duplicates.marks import Marker
from lpc.records import Line, SourceRow
from lpc.sources.subtitles.lines import line_at
from lpc.storage.tables import CONTENT, lines_in

# Lines come first, for the frames to be paired with.
TABLE_ORDER = sorted(CONTENT, key=lambda table: table != "lines")


class Assembly:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.pairs = 0
        self.marker = Marker()

    def finished(self, table: str, parts: Iterable[pa.Table]) -> Iterator[pa.Table]:
        for rows in parts:
            self.marker.add(table, rows)
            if table == "lines":
                yield self._numbered(rows)
            else:
                yield self._paired(rows) if table == "frames" else rows

    def counted(self, row: SourceRow) -> SourceRow:
        """The row with its totals and marks. Call it after every table has passed through."""
        pairs, marks = row.pairs + self.pairs, self.marker.marks()
        return replace(row, lines=len(self.lines), pairs=pairs, marks=marks)

    def _numbered(self, rows: pa.Table) -> pa.Table:
        numbers = range(len(self.lines), len(self.lines) + len(rows))
        self.lines += lines_in(rows)
        return _with(rows, line=numbers)

    def _paired(self, rows: pa.Table) -> pa.Table:
        spoken = [line_at(self.lines, time) for time in rows["time"].to_pylist()]
        self.pairs += len(spoken) - spoken.count(None)
        return _with(
            rows, line=spoken, text=[n if n is None else self.lines[n].text for n in spoken]
        )


def _with(rows: pa.Table, **columns: Iterable[object]) -> pa.Table:
    for name, values in columns.items():
        field = rows.field(name)
        rows = rows.set_column(rows.column_names.index(name), field, pa.array(values, field.type))
    return rows
