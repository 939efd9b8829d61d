"""Keeps the index's segments in step with the dataset, and where SQLite can open them.

Beside each segment, a JSON file lists the state of each of its sources. A segment is good for as
long as they all stay so. No lock is needed, since its name follows from what it holds.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lpc.encoders.hub import cache_folder
from lpc.errors import LpcError
from lpc.files.location import Location
from lpc.progress import progress
from lpc.records import SourceRow, digest
from lpc.search_index.entries import ENTRIES
from lpc.search_index.segment import EXACT_ROWS, Segment, write_segment
from lpc.storage.dataset import Dataset

FOLDER = "_index/search"
VERSION = 1  # of the entries and the files. A new one rebuilds every index.
SEGMENT_ROWS = 2**18


class Listing(NamedTuple):
    name: str
    sources: list[SourceRow]


def _state(row: SourceRow) -> str:
    counts = row.frames, row.lines, row.events, row.pairs
    spaces = row.image_space, row.text_space
    return digest(VERSION, row.source_id, row.version, row.fingerprint, row.offset, counts, spaces)


class Store:
    """The segments of one table."""

    def __init__(self, dataset: Dataset, table: str, sources: list[SourceRow]) -> None:
        self.dataset, self.table = dataset, table
        self.wanted = {_state(row): row for row in sources if getattr(row, table)}
        self.home = dataset.root / FOLDER / table
        # For a dataset that is on S3, or that cannot be written to.
        self.mirror = cache_folder() / "search" / digest(dataset.root.uri) / table

    def segments(self) -> list[Segment]:
        opened = ((listing, self._open(listing)) for listing in self.prune())
        kept = {listing.name: segment for listing, segment in opened if segment is not None}
        held = {row.source_id for segment in kept.values() for row in segment.sources}
        todo = [row for row in self.wanted.values() if row.source_id not in held]
        # Small segments join the new one, so that many small ingests leave few files.
        for name in sorted(kept, key=lambda name: len(kept[name])) if todo else ():
            joinable = min(max(EXACT_ROWS, 2 * self._rows(todo)), SEGMENT_ROWS // 2)
            if self._rows(sources := list(kept[name].sources)) <= joinable:
                todo += sources
                del kept[name]
                self._delete(name)
        return [*kept.values(), *self._build(todo)]

    def prune(self) -> list[Listing]:
        """Deletes each segment that has a source that has changed or gone. Gives the others."""
        files = {file.name: file for folder in (self.home, self.mirror) for file in folder.files()}
        kept, free = [], dict(self.wanted)
        listed = {
            n.removesuffix(".json"): _states_in(files[n]) for n in files if n.endswith(".json")
        }
        # Where two overlap, the larger has taken in the smaller.
        for name, states in sorted(listed.items(), key=lambda item: (-len(item[1]), item[0])):
            if digest(states) == name and free.keys() >= set(states):
                kept.append(Listing(name, list(map(free.pop, states))))
            else:
                self._delete(name)
        return kept

    def _rows(self, sources: list[SourceRow]) -> int:
        return sum(getattr(row, self.table) for row in sources)

    def _delete(self, name: str) -> None:
        for folder in (self.home, self.mirror):
            with suppress(OSError):
                (folder / f"{name}.sqlite").delete()
                (folder / f"{name}.json").delete()

    def _open(self, listing: Listing) -> Segment | None:
        stored, local = (folder / f"{listing.name}.sqlite" for folder in (self.home, self.mirror))
        try:
            if stored.is_local and stored.exists():
                return Segment(stored.path, listing.sources)
            if not local.exists():
                (self.mirror / f"{listing.name}.json").write_json(
                    list(map(_state, listing.sources))
                )
                stored.copy_to(local)
            segment = Segment(local.path, listing.sources)
            self._share(listing.name)
            return segment
        except FileNotFoundError, sqlite3.DatabaseError:
            self._delete(listing.name)
            return None

    def _build(self, todo: list[SourceRow]) -> Iterator[Segment]:
        if not todo:
            return
        groups, size = list[list[SourceRow]](), SEGMENT_ROWS
        for row in todo:
            if size + self._rows([row]) > SEGMENT_ROWS:
                groups.append([])
                size = 0
            groups[-1].append(row)
            size += self._rows([row])
        with progress(f"index {self.table}") as update:
            for done, sources in enumerate(groups, 1):
                yield self._write(sources)
                update(done / len(groups), "")

    def _write(self, sources: list[SourceRow]) -> Segment:
        states = list(map(_state, sources))
        names = [f"{digest(states)}.{suffix}" for suffix in ("json", "sqlite")]
        folder = self.home if self.home.is_local and _is_writable(self.home) else self.mirror
        listing, file = (folder / name for name in names)
        with file.writing() as draft:
            write_segment(draft, (ENTRIES[self.table](self.dataset, row) for row in sources))
            listing.write_json(states)  # first, so that no segment can outlast a removal unlisted
        self._share(digest(states))
        return Segment(file.path, sources)

    def _share(self, name: str) -> None:
        """Puts a segment on S3. A reader with no right to write keeps it to itself."""
        with suppress(OSError):
            if not (self.home.is_local or (self.home / f"{name}.sqlite").exists()):
                for file in (f"{name}.json", f"{name}.sqlite"):
                    (self.mirror / file).copy_to(self.home / file)


def _states_in(file: Location) -> list[str]:
    with suppress(FileNotFoundError, ValueError, TypeError):
        return list(map(str, file.read_json()))
    return []


def _is_writable(folder: Location) -> bool:
    with suppress(LpcError):
        folder.require_writable()
        return True
    return False


def prune_index(dataset: Dataset, sources: list[SourceRow]) -> None:
    """So that a source that was removed leaves no words or vectors behind."""
    for table in ENTRIES:
        Store(dataset, table, sources).prune()
