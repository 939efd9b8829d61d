"""One file of the index, which never changes: SQLite, with a FAISS index of its vectors inside.

Memory holds only FAISS's short codes. They find candidates, whose whole vectors are then read.
"""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from lpc.records import SourceRow
from lpc.search_index.entries import Entry
from lpc.search_index.words import TOKENIZER
from lpc.vectors import Vectors

Ids = NDArray[np.int64]

SCHEMA = f"""
    pragma page_size = 16384; pragma journal_mode = off; pragma synchronous = off;
    create table entries(
        id integer primary key, source, time, text, "match", is_placed, vector);
    create virtual table words using fts5(text, content='', columnsize=0, tokenize="{TOKENIZER}");
    create table arrays(name primary key, data);
"""
# Up to this many vectors are all read, which is quicker than importing FAISS.
EXACT_ROWS = 4096
ROWS_A_LIST, TRAINING_ROWS, BATCH_ROWS = 1024, 12_000, 16_384
PROBED_SHARE, LEAST_PROBED = 0.35, 32


def write_segment(path: str, sources: Iterable[Iterable[Entry]]) -> None:
    continues: list[bool] = []
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(SCHEMA)
        for number, entries in enumerate(sources):
            numbered = list(enumerate(entries, len(continues)))
            continues += [entry.continues for _, entry in numbered]
            database.executemany(
                "insert into entries values (?, ?, ?, ?, ?, ?, ?)",
                (
                    (id, number, e.time, e.text, e.match, e.is_placed, e.vector)
                    for id, e in numbered
                ),
            )
            database.executemany(
                "insert into words(rowid, text) values (?, ?)",
                ((id, entry.words) for id, entry in numbered if entry.words),
            )
        database.execute("insert into words(words) values ('optimize')")
        arrays = {"continues": bytes(continues)}
        has_vectors = database.execute("select 1 from entries where id = 0 and vector not null")
        if len(continues) > EXACT_ROWS and has_vectors.fetchone():
            arrays["codes"] = _codes(database, len(continues))
        else:
            database.execute("create index by_time on entries(source, time)")
        database.executemany("insert into arrays values (?, ?)", arrays.items())


def _vectors(database: sqlite3.Connection, ids: Ids) -> Vectors:
    rows = database.execute(
        "select vector from json_each(?) as wanted cross join entries on entries.id = wanted.value",
        [orjson.dumps(ids.tolist()).decode()],
    )
    packed = np.frombuffer(b"".join(vector for (vector,) in rows), np.float16)
    return packed.reshape(len(ids), -1).astype(np.float32)


def _codes(database: sqlite3.Connection, count: int) -> bytes:
    import faiss

    sample = _vectors(database, np.arange(0, count, -(-count // TRAINING_ROWS)))
    width, lists = sample.shape[1], min(count // ROWS_A_LIST, len(sample) // 40)
    # Two bits a dimension. With one, a text's nearest frames are lost among their near copies.
    recipe = f"IVF{lists},PQ{width if width % 2 else width // 2}x4fsr"
    index = faiss.index_factory(width, recipe, faiss.METRIC_INNER_PRODUCT)
    index.pq.cp.niter = 8
    index.train(sample)
    for first in range(0, count, BATCH_ROWS):
        index.add(_vectors(database, np.arange(first, min(count, first + BATCH_ROWS))))
    return bytes(faiss.serialize_index(index))


class Segment:
    def __init__(self, path: str, sources: Sequence[SourceRow]) -> None:
        self.sources = sources
        uri = f"{Path(path).as_uri()}?immutable=1"
        self.database = sqlite3.connect(uri, uri=True, check_same_thread=False)
        found = self.database.execute("select data from arrays where name = 'continues'")
        self.continues = np.frombuffer(found.fetchone()[0], np.bool_)

    def __len__(self) -> int:
        return len(self.continues)

    def __del__(self) -> None:
        if hasattr(self, "database"):
            self.database.close()

    @cached_property
    def index(self) -> Any:
        if len(self) <= EXACT_ROWS:
            return None
        import faiss

        (row,) = self.database.execute("select rowid from arrays where name = 'codes'").fetchone()
        with self.database.blobopen("arrays", "data", row, readonly=True) as codes:
            index = faiss.read_index(faiss.PyCallbackIOReader(codes.read))
        lists = faiss.extract_index_ivf(index)
        # Asked to probe more lists than it has, FAISS gives senseless scores.
        lists.nprobe = min(lists.nlist, max(LEAST_PROBED, round(PROBED_SHARE * lists.nlist)))
        return index

    def vectors(self, ids: Ids) -> Vectors:
        return _vectors(self.database, ids)

    def nearest(self, vector: Vectors, count: int) -> tuple[Ids, Vectors]:
        """At least the `count` that seem nearest, with estimates of their inner products."""
        if self.index is None:
            ids = np.arange(len(self))
            return ids, self.vectors(ids) @ vector
        (scores,), (ids,) = self.index.search(vector[None], count)
        return ids[ids >= 0], scores[ids >= 0]

    def holders(self, query: str, most: int = -1) -> Ids:
        """The entries whose words match a full-text query."""
        (ids,) = self.database.execute(
            "select json_group_array(rowid) from (select rowid from words(?) limit ?)",
            [query, most],
        ).fetchone()
        return np.array(orjson.loads(ids), np.int64)

    def entry(self, id: int) -> tuple[SourceRow, Entry]:
        source, time, text, match, is_placed = self.database.execute(
            'select source, time, text, "match", is_placed from entries where id = ?', [id]
        ).fetchone()
        return self.sources[source], Entry(time, text, match=match, is_placed=bool(is_placed))

    def match_at(self, source: SourceRow, time: float) -> str | None:
        """That of the source's latest entry by that time, or else of its first."""
        entries = 'select "match" from entries where source = ?1'
        (match,) = self.database.execute(
            f"select coalesce(({entries} and time <= ?2 order by time desc), "
            f"({entries} order by time))",
            [self.sources.index(source), time],
        ).fetchone()
        return str(match) if match else None
