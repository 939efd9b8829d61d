"""`lpc.load_dataset`: one table of a dataset, for PyTorch, Ray Data or Hugging Face datasets."""

import atexit
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa

from lpc.encoders.hub import cache_folder
from lpc.errors import UsageError, unknown
from lpc.execution import runtime
from lpc.execution.data import from_batches, read_table
from lpc.extras import require
from lpc.files.location import PathLike
from lpc.outputs.notebook import table_html
from lpc.records import SPLITS, SourceRow, Split, digest
from lpc.storage.commits import tables_of
from lpc.storage.dataset import Dataset
from lpc.storage.tables import CONTENT, EMBEDDED, SOURCES

SCHEMAS = {"sources": SOURCES, **CONTENT}
VECTORS = EMBEDDED["lines"]

SHOWN_ROWS = 5  # in a notebook

Row = dict[str, Any]


def load_dataset(
    path: PathLike, table: str, *, split: Split | None = None, columns: Sequence[str] | None = None
) -> Table:
    """The finished rows of a table, in order of source. Rows are read only when they are used."""
    if table not in SCHEMAS:
        raise unknown("table", table, SCHEMAS)
    if split not in (None, *SPLITS):
        raise unknown("split", str(split), SPLITS)
    known = [*SCHEMAS[table].names, *EMBEDDED.get(table, ())]
    if misspelt := [name for name in columns or () if name not in known]:
        raise unknown("column", misspelt[0], known)
    dataset = Dataset.open(path)
    rows = (row for row in dataset.finished() if split in (None, row.split))
    sources = [row for row in rows if table == "sources" or table in tables_of(row)]
    return Table(dataset, table, sources, list(columns or known))


@dataclass(frozen=True, repr=False)
class Table:
    """A sequence of rows as dicts, which PyTorch's `DataLoader` takes as it is."""

    dataset: Dataset
    name: str
    sources: list[SourceRow]
    columns: list[str]

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate(map(self._count, self.sources), initial=0))

    def _count(self, source: SourceRow) -> int:
        if self.name == "windows":
            return self.dataset.count(self.name, source)
        return 1 if self.name in ("sources", "matches") else int(getattr(source, self.name))

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> Row:
        index = range(len(self))[index]
        place = bisect_right(self._starts, index) - 1
        source, first = self.sources[place], index - self._starts[place]
        if self.name == "sources":
            return {column: getattr(source, column) for column in self.columns}
        return _rows(self.dataset.span(self.name, source, self.columns, first, first + 1))[0]

    def __iter__(self) -> Iterator[Row]:
        return (row for batch in self.batches() for row in _rows(batch))

    def __repr__(self) -> str:
        return f"<{len(self):,} rows of {self.dataset.root / self.name}: {', '.join(self.columns)}>"

    def _repr_html_(self) -> str:
        rows = [self[index] for index in range(min(len(self), SHOWN_ROWS))]
        return table_html(repr(self), self.columns, rows)

    def batches(self) -> Iterator[pa.Table]:
        """A few megabytes at a time."""
        if self.name == "sources":
            yield pa.Table.from_pylist(list(map(vars, self.sources)), SOURCES).select(self.columns)
            return
        for source in self.sources:
            yield from self.dataset.stream(self.name, source, self.columns)

    def to_arrow(self) -> pa.Table:
        """All of it, in memory."""
        self._require_rows()
        return pa.concat_tables(self.batches())

    def to_ray(self) -> Any:
        """With no cluster at hand, it starts a private one that lasts as long as this process."""
        self._require_rows()
        stack = ExitStack()
        stack.enter_context(runtime.connected())
        atexit.register(stack.close)
        if self.name == "sources":
            return from_batches([self.to_arrow()])
        files = [self.dataset.file(self.name, s) for s in sorted({r.shard for r in self.sources})]
        return read_table(files, [row.source_id for row in self.sources], self.columns)

    def to_huggingface(self) -> Any:
        """Mapped from a copy in lpc's cache, so that it need not fit in memory."""
        self._require_rows()
        require("datasets")
        import datasets

        state = digest(self.dataset.id, self.name, self.sources, self.columns)
        file = cache_folder() / "tables" / f"{state}.arrow"
        if not file.exists():
            schema = next(self.batches()).schema
            with file.writing() as draft, pa.ipc.new_stream(draft, schema) as writer:
                for batch in self.batches():
                    writer.write_table(batch)
        return datasets.Dataset.from_file(file.path)

    def _require_rows(self) -> None:
        if not self.sources:
            raise UsageError(f"{self.dataset.root} has no {self.name} in that split")


def _rows(batch: pa.Table) -> list[Row]:
    """Vectors become arrays, which a `DataLoader` stacks."""
    rows: list[Row] = batch.to_pylist()
    for name in set(VECTORS) & set(batch.column_names):
        for row in rows:
            row[name] = row[name] and np.array(row[name], np.float32)
    return rows
