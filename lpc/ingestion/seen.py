"""What a run learned from, by content, so that no dataset can offer it as a test."""

from contextlib import suppress
from dataclasses import replace

from lpc.errors import LpcError
from lpc.ingestion.duplicates.copies import find_copies
from lpc.ingestion.upgrade import marks_of
from lpc.records import SourceRow, same_content
from lpc.storage.dataset import Dataset
from lpc.storage.run import Plan, Run
from lpc.storage.source_index import read_rows, write_rows


def record_seen(run: Run, dataset: Dataset, rows: list[SourceRow]) -> None:
    """Stores the sources' marks in the run. Paths are left out, since runs get shared."""
    kept = "source_id", "kind", "content", "checksum", "period"

    def bare(row: SourceRow) -> SourceRow:
        fields = {key: getattr(row, key) for key in kept}
        return SourceRow(path="", name="", marks=_marks(dataset, row), **fields)

    write_rows(run.seen, list(map(bare, rows)))


def unseen(run: Run, dataset: Dataset, sources: list[SourceRow]) -> list[SourceRow]:
    """The sources of which the run has seen no copy, and no other member of their group."""
    plan = run.read().plan
    if not (ids := set(plan.seen)):
        return sources
    seen = read_rows(run.seen) or _seen_in_format_1(plan, dataset)
    groups = {row.group for row in sources}
    asked = [row for row in dataset.finished() if row.group in groups]
    contents = {row.content: row for row in seen}
    met = {
        row.group
        for row in asked
        # Format 1 made a source's id of its path.
        if ids & {row.source_id, row.version, row.source().key}
        or (row.content in contents and same_content(row, contents[row.content]))
    }
    marks = [_marks(dataset, row) for row in asked] + [row.marks for row in seen]
    met |= {asked[copy.one].group for copy in find_copies(marks, queries=range(len(asked)))}
    return [row for row in sources if row.group not in met]


def _marks(dataset: Dataset, row: SourceRow) -> bytes:
    return b"" if row.separate else marks_of(dataset, row)


def _seen_in_format_1(plan: Plan, evaluated: Dataset) -> list[SourceRow]:
    """A run of format 1 stores only ids, so its sources are looked up in its dataset."""
    datasets, ids = [evaluated], set(plan.seen)
    with suppress(LpcError, OSError):
        datasets.insert(0, Dataset.open(plan.dataset))
    for dataset in datasets:
        if rows := [row for row in dataset.sources() if row.source_id in ids]:
            return [replace(row, marks=_marks(dataset, row)) for row in rows]
    return []
