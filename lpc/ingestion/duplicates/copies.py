"""Finds the copies among many sources, however they were encoded, trimmed or named.

Only sources that share a hash are compared, the likeliest first and each only a few times.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence, Set
from functools import cache
from typing import NamedTuple

import numpy as np

from lpc.ingestion.duplicates import likeness
from lpc.ingestion.duplicates.likeness import Likeness
from lpc.ingestion.duplicates.marks import Array, Marks, unpacked

# Each holder of a hash is paired with only this many others, which is enough to link them all.
NEIGHBOURS = 4
MOST_MISSES = 4  # comparisons of one source that join nothing
# Misses in a row, after which a hash is taken for part of an intro and brings no more pairs.
MOST_HASH_MISSES = 32
# What this many sources have, without being copies of one another, is stock material.
STOCK_HOLDERS = 4


class Copy(NamedTuple):
    one: int
    other: int
    reason: str


class _Kind(NamedTuple):
    compare: Callable[[Marks, Marks], Likeness | None]
    hashes: Callable[[Marks], Array]
    # Sources that have fewer than this share of their hashes in common are not compared.
    least_share: float


def _event_hashes(marks: Marks) -> Array:
    if sum(marks.events["bits"].tolist()) < likeness.LEAST_BITS:
        return marks.events["context"]
    return np.concatenate([marks.events["context"], marks.events["hash"]])


KINDS = (
    _Kind(likeness.of_events, _event_hashes, 1 / 8),
    _Kind(likeness.of_pictures, lambda marks: marks.pictures, 1 / 64),
    _Kind(likeness.of_speech, lambda marks: marks.phrases["hash"], 1 / 16),
)


def find_copies(marks: Sequence[bytes], queries: Collection[int] | None = None) -> Iterator[Copy]:
    """Finds pairs of copies. All copies of one thing are linked, though not always directly.

    `queries` are places in `marks`. With them, it gives only one pair for each query that has a
    copy outside the queries.
    """
    sources = list(map(unpacked, marks))
    is_asked = np.zeros(len(sources), bool)
    is_asked[list(queries or ())] = True
    joined, answered = Groups(), set()
    for kind in KINDS:
        search = _Search(sources, kind, is_asked)
        for copy in search.links() if queries is None else search.crossings():
            if queries is None:
                is_new = joined.join(copy.one, copy.other)
            elif is_new := copy.one not in answered:
                answered.add(copy.one)
            if is_new:
                yield copy


class Groups:
    def __init__(self) -> None:
        self._leaders: dict[int, int] = {}

    def leader(self, place: int) -> int:
        while (above := self._leaders.get(place, place)) != place:
            self._leaders[place] = self._leaders.get(above, above)
            place = above
        return place

    def join(self, one: int, other: int) -> bool:
        """Merges the two sets, and returns whether they were separate."""
        first, second = sorted((self.leader(one), self.leader(other)))
        self._leaders[second] = first
        return first != second


class _Search:
    """Finds copies by one kind of mark: pictures, speech or events."""

    def __init__(self, sources: list[Marks], kind: _Kind, is_asked: Array) -> None:
        self.compare = cache(lambda one, other: kind.compare(sources[one], sources[other]))
        self.is_asked = is_asked
        hashes = list(map(kind.hashes, sources))
        holders = np.repeat(np.arange(len(sources)), list(map(len, hashes)))
        entries = np.unique(np.concatenate([np.empty(0, int), *hashes]) << 31 | holders)
        self.hashes, self.holders = entries >> 31, entries & (2**31 - 1)
        self.pairs = _likeliest_pairs(self.hashes, self.holders, is_asked, kind.least_share)
        self.stock: Set[int] = frozenset()
        self.groups, self.copies = self._grouped()
        if self.copies:
            # Only now can many copies of one thing be told from many things with one intro.
            self.stock = self._stock()
            self.groups, self.copies = self._grouped()

    def links(self) -> list[Copy]:
        return self.copies

    def crossings(self) -> Iterator[Copy]:
        """Pairs of a query and its copy outside the queries, with the query first."""
        answered, misses = set(), Counter[int]()
        for one, other, _ in self.pairs:
            pair = one, other
            inside, outside = pair if self.is_asked[pair[0]] else pair[::-1]
            if (
                self.is_asked[inside] > self.is_asked[outside]
                and inside not in answered
                and misses[inside] < 4 * MOST_MISSES
                and self.groups.leader(inside) == self.groups.leader(outside)
            ):
                if found := self._likeness(*pair):
                    answered.add(inside)
                    yield Copy(inside, outside, found.reason)
                misses[inside] += 1

    def _likeness(self, one: int, other: int) -> Likeness | None:
        found = self.compare(one, other)
        return found if found and found.holds_without(self.stock) else None

    def _grouped(self) -> tuple[Groups, list[Copy]]:
        groups, copies, parts = Groups(), [], []
        misses = [0] * len(self.is_asked)
        hash_misses = Counter[int]()
        for one, other, key in self.pairs:
            if min(misses[one], misses[other]) >= MOST_MISSES:
                continue
            if hash_misses[key] >= MOST_HASH_MISSES:
                continue
            if groups.leader(one) == groups.leader(other):
                continue
            found = self._likeness(one, other)
            if found and found.is_whole:
                groups.join(one, other)
                hash_misses[key] = 0
                copies.append(Copy(one, other, found.reason))
                continue
            misses[one] += 1
            misses[other] += 1
            hash_misses[key] += 1
            if found:
                part, whole = (one, other) if found.lengths[0] < found.lengths[1] else (other, one)
                parts.append(Copy(part, whole, found.reason))
        return groups, copies + _join_parts(groups, parts)

    def _stock(self) -> Set[int]:
        leaders = np.array(list(map(self.groups.leader, range(len(self.is_asked)))))
        held = np.unique(self.hashes << 31 | leaders[self.holders]) >> 31
        hashes, counts = np.unique(held, return_counts=True)
        return frozenset(hashes[counts >= STOCK_HOLDERS].tolist())


def _join_parts(groups: Groups, parts: list[Copy]) -> list[Copy]:
    """Links a short source to a longer one that contains it.

    One that is contained in several unrelated sources is their intro, and is linked to none.
    """
    joined: list[Copy] = []
    while True:
        wholes: dict[int, dict[int, Copy]] = defaultdict(dict)
        for copy in parts:
            if (part := groups.leader(copy.one)) != (whole := groups.leader(copy.other)):
                wholes[part].setdefault(whole, copy)
        clear = [copy for found in wholes.values() if len(found) == 1 for copy in found.values()]
        if not clear:
            return joined
        joined += [copy for copy in clear if groups.join(copy.one, copy.other)]


def _likeliest_pairs(
    hashes: Array, holders: Array, is_asked: Array, least_share: float
) -> list[tuple[int, int, int]]:
    """Pairs that share enough hashes, of which the rare count for most. `hashes` are in order.

    With each pair comes the commonest hash that it needs in order to have enough.
    """
    entries = np.arange(len(hashes))
    asked, others = entries[is_asked[holders]], entries[~is_asked[holders]]
    steps = range(1, NEIGHBOURS + 1)
    sides = [(entries[:-step], entries[step:]) for step in steps]
    if len(others):
        nearest = np.searchsorted(others, asked)
        sides += [
            (asked, others.take(nearest + step, mode="clip"))
            for step in range(-NEIGHBOURS // 2, NEIGHBOURS // 2)
        ]
    _, counts = np.unique(hashes, return_counts=True)
    sharers = np.repeat(counts, counts)
    keys, shared = [], []
    for here, there in sides:
        same = hashes[here] == hashes[there]
        one, other = holders[here[same]], holders[there[same]]
        keys.append(np.minimum(one, other) << 31 | np.maximum(one, other))
        shared.append(here[same])
    pairs, common = np.concatenate(keys), np.concatenate(shared)
    order = np.lexsort((sharers[common], pairs))
    pairs, common = pairs[order], common[order]
    pairs, firsts, counts = np.unique(pairs, return_index=True, return_counts=True)
    one, other, sizes = pairs >> 31, pairs & (2**31 - 1), np.bincount(holders)
    least = np.ceil(least_share * np.minimum(sizes[one], sizes[other])).astype(int)
    order = np.argsort(-np.add.reduceat(1 / sharers[common], firsts), kind="stable")
    order = order[counts[order] >= least[order]]
    needed = hashes[common[firsts[order] + least[order] - 1]]
    return list(zip(one[order].tolist(), other[order].tolist(), needed.tolist(), strict=True))
