"""Chooses each source's shard, so that the number of files follows the bytes."""

import uuid
from collections import Counter
from collections.abc import Iterable, Mapping

from lpc.records import LEAST_STORED_BYTES, SourceRow

# A source of this size has a shard to itself. Smaller ones share one until it is full.
LARGE_BYTES, SHARD_BYTES = 16 * 2**20, 64 * 2**20


def new_shard() -> str:
    return uuid.uuid4().hex[-16:]


class Placer:
    def __init__(self, held: Iterable[SourceRow], spaces: Mapping[str, str]) -> None:
        sizes = Counter[str]()
        self.stale: set[str] = set()  # vectors of two encoders cannot share a file
        for row in (row for row in held if row.status == "ok"):
            sizes[row.shard] += row.stored_bytes
            if row.tables_to_embed(spaces):
                self.stale.add(row.shard)
        # Adding to a shard rewrites it, so only a small one from an earlier ingest is filled up.
        small = (
            (n, shard) for shard, n in sizes.items() if n < LARGE_BYTES and shard not in self.stale
        )
        self.filled, self.open = max(small, default=(0, new_shard()))
        self.closed: set[str] = set()  # those that are worth writing without waiting for more

    def place(self, size: int, earlier: list[SourceRow]) -> str:
        """The shard for a source. A new version joins the old one's, so one rename swaps them."""
        shard = next((row.shard for row in earlier if row.shard not in self.stale), None)
        if size >= LARGE_BYTES:
            self.closed.add(shard := shard or new_shard())
        elif shard is None:
            shard = self.open
            self.filled += max(size, LEAST_STORED_BYTES)
            if self.filled >= SHARD_BYTES:
                self.closed.add(shard)
                self.filled, self.open = 0, new_shard()
        return shard
