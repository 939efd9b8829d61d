"""Changes several of a dataset's files as one step.

The new files are written under `_staging`, then a journal lists them, and then each takes its
place. A job that dies before the journal has changed nothing. After it, the next writer finishes
the moves.
"""

import uuid
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from lpc.files.location import Location
from lpc.records import SourceRow
from lpc.storage import tables
from lpc.storage.dataset import JOURNALS, STAGING, Dataset
from lpc.storage.shards import write_shard
from lpc.storage.source_index import read_rows, write_rows


class Commit:
    def __init__(self, dataset: Dataset, name: str | None = None) -> None:
        """A task that may be run again must keep its `name`, to find its first try's journal."""
        self.dataset, self.name = dataset, name or uuid.uuid4().hex
        self.moves: list[tuple[str, str, bool]] = []  # table, shard, and whether rows are left
        self.losing: set[str] = set()  # the shards from which rows go
        if name:
            _finish(dataset, name)

    def write(
        self, table: str, shard: str, drop: Collection[str], add: Iterator[pa.Table] | None = None
    ) -> None:
        """The shard's table is to lose the rows of the sources in `drop`, and gain `add`."""
        kept = _kept_rows(self.dataset.file(table, shard), drop)
        staged = _staged(self.dataset, self.name, table, shard)
        self.moves.append((table, shard, write_shard(staged, chain(kept, add or ()))))

    def write_sources(self, shard: str, drop: Collection[str], add: list[SourceRow]) -> None:
        before = read_rows(self.dataset.file("sources", shard))
        rows = [row for row in before if row.source_id not in drop]
        if any(row.status == "ok" and row.source_id in drop for row in before):
            self.losing.add(shard)
        if rows := rows + add:
            write_rows(_staged(self.dataset, self.name, "sources", shard), rows)
        self.moves.append(("sources", shard, bool(rows)))

    def publish(self) -> None:
        # Rows leave one shard before they enter another, so that none is ever there twice.
        moves = sorted(self.moves, key=lambda m: (m[0] == "sources", m[1] not in self.losing))
        _journal(self.dataset, self.name).write_json(
            {"moves": moves, "replaces": bool(self.losing)}
        )
        _move(self.dataset, self.name, moves)


def tables_of(row: SourceRow) -> set[str]:
    """The content tables in which a source has rows."""
    counts = {"frames": row.frames, "lines": row.lines}
    counts |= dict.fromkeys(["events", "windows", "matches"], row.events)
    return {table for table, count in counts.items() if count}


def remove_sources(dataset: Dataset, rows: list[SourceRow]) -> None:
    shards: dict[str, list[SourceRow]] = {}
    for row in rows:
        shards.setdefault(row.shard, []).append(row)
    commit = Commit(dataset)
    for shard, leaving in shards.items():
        ids = {row.source_id for row in leaving}
        for table in sorted(set().union(*map(tables_of, leaving))):
            commit.write(table, shard, ids)
        commit.write_sources(shard, ids, [])
    commit.publish()


def recover(dataset: Dataset) -> bool:
    """Finishes the commits of dead jobs, and says whether there were any. Deletes their other work.

    Needs the dataset's lock.
    """
    for journal in (journals := dataset.journals()):
        _finish(dataset, journal.name.removesuffix(".json"))
    (dataset.root / STAGING).delete_files(rf"([0-9a-f]{{32}}|{JOURNALS})/(.+\.part|\..+\.tmp)")
    return bool(journals)


def _kept_rows(file: Location, drop: Collection[str]) -> Iterator[pa.Table]:
    ids = pa.array(drop, pa.string())
    with suppress(FileNotFoundError):
        for rows in tables.row_groups(file):
            yield rows.filter(pc.invert(pc.is_in(rows["source_id"], ids)))


def _journal(dataset: Dataset, name: str) -> Location:
    return dataset.root / STAGING / JOURNALS / f"{name}.json"


def _staged(dataset: Dataset, name: str, table: str, shard: str) -> Location:
    return dataset.root / STAGING / name / f"{table}-{shard}.part"


def _finish(dataset: Dataset, name: str) -> None:
    try:
        moves = _journal(dataset, name).read_json()["moves"]
    except FileNotFoundError:
        return
    left = (dataset.root / STAGING / name).files()
    _move(dataset, name, [m for m in moves if not m[2] or _staged(dataset, name, *m[:2]) in left])


def _move(dataset: Dataset, name: str, moves: list[tuple[str, str, bool]]) -> None:
    for table, shard, has_rows in moves:
        if has_rows:
            _staged(dataset, name, table, shard).move_to(dataset.file(table, shard))
        else:
            dataset.file(table, shard).delete()
    _journal(dataset, name).delete()
