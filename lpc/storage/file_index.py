"""Remembers what each of a user's files held, so that an unchanged file is not opened again.

It is only a shortcut. Without it, an ingest hashes the files again and decodes nothing.
"""

import time
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa

from lpc.files.location import Location
from lpc.limits import IMAGE_BYTES
from lpc.records import FileInfo
from lpc.storage import tables
from lpc.storage.content import BLOCK_BYTES, checksum, sample_hash

# Of the clocks that stamp files, with a margin.
LOCAL_TICK_SECONDS, S3_TICK_SECONDS = 0.02, 1.5


class Entry(NamedTuple):
    path: str
    size: int
    mtime_ns: int
    ctime_ns: int
    inode: str  # as text, since some filesystems use all 64 bits
    content: str
    checksum: str | None  # None while only a sample has been read
    match_id: str | None = None  # empty if it has none, and None if that is not known


SCHEMA = pa.schema(
    (name, pa.int64() if kind is int else pa.string())
    for name, kind in Entry.__annotations__.items()
)


class FileIndex:
    def __init__(self, file: Location | None = None) -> None:
        self.file = file
        self.seen: dict[str, Entry] = {}  # by this job
        self.too_fresh: set[str] = set()

    @cached_property
    def stored(self) -> dict[str, Entry]:
        with suppress(OSError, pa.ArrowInvalid):
            if self.file:
                columns = tables.read_parquet(self.file).to_pydict().values()
                return {entry.path: entry for entry in map(Entry, *columns, strict=True)}
        return {}

    def known(self, info: FileInfo, is_video: bool = False) -> Entry | None:
        """The stored entry, if the file is unchanged. A change of owner or mode does not count."""
        entry = self.seen.get(info.path) or self.stored.get(info.path)
        if entry is None or (entry.size, entry.mtime_ns) != info.stamp:
            return None
        if entry.inode != str(info.inode) or not (is_video or entry.ctime_ns == info.ctime_ns):
            return None
        return self.keep(entry)

    def keep(self, entry: Entry) -> Entry:
        self.seen[entry.path] = entry
        return entry

    def entry(self, info: FileInfo, is_video: bool = False) -> Entry:
        if known := self.known(info, is_video):
            return known
        if info.kind == "file" and not info.size:  # it may be a pipe, which blocks when opened
            return self.hashed(info, pa.BufferReader(b""))
        with self.open(info) as stream:
            return self.hashed(info, stream, is_video)

    def open(self, info: FileInfo) -> pa.NativeFile:
        """Waits out the tick in which the file was written, since a change then would not show."""
        file = Location(info.path)
        tick = LOCAL_TICK_SECONDS if file.is_local else S3_TICK_SECONDS
        age = (time.time_ns() - (info.ctime_ns or info.mtime_ns)) / 1e9
        if age < 0:  # by another machine's clock
            self.too_fresh.add(info.path)
        elif age < tick:
            time.sleep(tick - age)
        return file.open()

    def hashed(self, info: FileInfo, stream: pa.NativeFile, is_video: bool = False) -> Entry:
        # Any other file of that size is going to be refused.
        is_sampled = stream.size() > (BLOCK_BYTES if is_video else IMAGE_BYTES)
        content = sample_hash(stream) if is_sampled else checksum(stream)
        stamp = *info.stamp, info.ctime_ns, str(info.inode)
        return self.keep(Entry(info.path, *stamp, content, None if is_sampled else content))

    def save(self, file: Location, searched: Location) -> None:
        """Only if a file is new or changed. Forgets those that have left the searched folder."""
        entries = {p: e for p, e in self.stored.items() if not p.startswith(f"{searched}/")}
        entries |= {path: e for path, e in self.seen.items() if path not in self.too_fresh}
        if not entries.items() <= self.stored.items():
            columns = list(zip(*entries.values(), strict=True))
            tables.write_parquet(file, SCHEMA, [pa.table(columns, schema=SCHEMA)])
