"""Puts a source's staged parts together, and publishes it. Doing so again changes nothing.

Frames meet their lines only here, since a transcript is not ready until all of the sound is.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import pyarrow as pa

from lpc.analysis.copies import phrase_marks, picture_mark, sketch
from lpc.records import Line, SourceRow
from lpc.sources.subtitles.lines import line_at
from lpc.storage.dataset import Dataset
from lpc.storage.location import Location
from lpc.storage.tables import CONTENT, lines_in, read_parquet

Parts = dict[str, list[Location]]  # by table, in order


def publish(dataset: Dataset, row: SourceRow, parts: Parts, earlier: SourceRow | None) -> SourceRow:
    """Replaces what the source had. Meanwhile an earlier row is stale, but keeps its split."""
    if earlier:
        dataset.record(replace(earlier, fingerprint="", image_space="", text_space=""))
    assembly = Assembly()
    # Lines come first, for the frames to be paired with.
    for table in sorted(CONTENT, key=lambda table: table != "lines"):
        staged = map(read_parquet, parts.get(table, []) if row.status == "ok" else [])
        dataset.write(table, row.source_id, assembly.finished(table, staged))
    if row.status == "ok":
        marks = sketch(assembly.pictures, phrase_marks(assembly.lines), assembly.events)
        pairs = row.pairs + assembly.pairs
        row = replace(row, lines=len(assembly.lines), pairs=pairs, marks=marks)
    dataset.record(row)
    return row


def replace_embeddings(dataset: Dataset, row: SourceRow, parts: Parts) -> SourceRow:
    """Never drops the source's row, since its files may be gone. Meanwhile it has no space."""
    dataset.record(replace(row, image_space="", text_space=""))
    for table, own in parts.items():
        dataset.write(table, row.source_id, map(read_parquet, own))
    dataset.record(row)
    return row


class Assembly:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.pairs = 0
        self.pictures: list[tuple[bytes, float]] = []
        self.events: list[tuple[bytes, float]] = []

    def finished(self, table: str, parts: Iterable[pa.Table]) -> Iterator[pa.Table]:
        steps = {"lines": self._numbered, "frames": self._paired, "events": self._marked}
        return map(steps[table], parts) if table in steps else iter(parts)

    def _numbered(self, rows: pa.Table) -> pa.Table:
        numbers = range(len(self.lines), len(self.lines) + len(rows))
        self.lines += lines_in(rows)
        return _with(rows, line=numbers)

    def _paired(self, rows: pa.Table) -> pa.Table:
        times = rows["time"].to_pylist()
        spoken = [line_at(self.lines, time) for time in times]
        self.pairs += len(spoken) - spoken.count(None)
        self.pictures += zip(map(picture_mark, rows["image"].to_pylist()), times, strict=True)
        return _with(
            rows, line=spoken, text=[n if n is None else self.lines[n].text for n in spoken]
        )

    def _marked(self, rows: pa.Table) -> pa.Table:
        # Without names, which a copy that lacks its details file does not have.
        clocks, types = rows.select(["clock", "type"]).to_pydict().values()
        # Two at a time, since games do many single things on a schedule.
        timed = pairwise(zip(clocks, types, strict=True))
        self.events += (
            (repr(both).encode(), both[0][0]) for both in timed if both[0][0] != both[1][0]
        )
        return rows


def _with(rows: pa.Table, **columns: Iterable[object]) -> pa.Table:
    for name, values in columns.items():
        field = rows.field(name)
        rows = rows.set_column(rows.column_names.index(name), field, pa.array(values, field.type))
    return rows
