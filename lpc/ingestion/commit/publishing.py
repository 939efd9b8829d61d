"""Writes sources that have been read into their shards, in one commit."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from lpc.files.location import Location
from lpc.ingestion.commit.assembly import TABLE_ORDER, Assembly
from lpc.records import SourceRow
from lpc.storage.commits import Commit, tables_of
from lpc.storage.content import BlockHashes, checksum
from lpc.storage.dataset import Dataset
from lpc.storage.tables import read_parquet


class ReadSource(NamedTuple):
    row: SourceRow  # with the shard that it goes to
    parts: dict[str, list[pa.Table | Location]]  # by table, in order
    replaces: list[SourceRow]
    hashes: BlockHashes  # of the blocks of its video that were read
    only_embeds: bool = False

    @property
    def shards(self) -> set[str]:
        return {row.shard for row in (self.row, *self.replaces)}


def publish(dataset: Dataset, name: str, finished: list[ReadSource]) -> float:
    """Gives the seconds taken. It can be run again under the same `name`, however far it got."""
    started = time.perf_counter()
    commit = Commit(dataset, name)
    leaving: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    arriving = defaultdict(list)
    for source in finished:
        for table in (*source.parts, "sources"):
            arriving[table, source.row.shard].append(source)
            leaving[table, source.row.shard].add(source.row.source_id)
        for row in () if source.only_embeds else source.replaces:
            for table in (*tables_of(row), "sources"):
                leaving[table, row.shard].add(row.source_id)
    assemblies = {item.row.source_id: Assembly() for item in finished if not item.only_embeds}

    def rows_of(table: str, shard: str) -> Iterator[pa.Table]:
        for source in arriving[table, shard]:
            parts = (read_parquet(p) if isinstance(p, Location) else p for p in source.parts[table])
            assembly = assemblies.get(source.row.source_id)
            yield from assembly.finished(table, parts) if assembly else parts

    def row_of(source: ReadSource) -> SourceRow:
        assembly = assemblies.get(source.row.source_id)
        return (
            _with_checksum(assembly.counted(source.row), source.hashes) if assembly else source.row
        )

    for table, shard in sorted(leaving, key=lambda key: [*TABLE_ORDER, "sources"].index(key[0])):
        if table == "sources":
            rows = list(map(row_of, arriving[table, shard]))
            commit.write_sources(shard, leaving[table, shard], rows)
        else:
            commit.write(table, shard, leaving[table, shard], rows_of(table, shard))
    commit.publish()
    return time.perf_counter() - started


def _with_checksum(row: SourceRow, hashes: BlockHashes) -> SourceRow:
    """Reads only what the decoder skipped."""
    if row.kind == "video" and row.content and not row.checksum:
        with suppress(OSError), Location(row.path).open_long() as stream:
            return replace(row, checksum=checksum(stream, hashes))
    return row
