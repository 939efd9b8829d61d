"""Names the sources that were found by what their files hold."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from lpc.files.location import Location
from lpc.records import FileInfo, Source, SourceRow, digest
from lpc.sources.images import frame_number, natural_order
from lpc.storage.content import checksum
from lpc.storage.file_index import Entry, FileIndex

READERS = 32


def identify(sources: Sequence[Source], index: FileIndex | None = None) -> list[Source]:
    """A source that has an unreadable file gets no content. Reading it then gives the cause."""
    index = index or FileIndex()
    videos = {source.recording for source in sources}
    files = {path: info for source in sources for path, info in source.files.items()}
    entries = {path: index.known(info, path in videos) for path, info in files.items()}

    def hashed(info: FileInfo) -> Entry | None:
        with suppress(OSError):
            return index.entry(info, info.path in videos)
        return None

    unknown = [files[path] for path, entry in entries.items() if entry is None]
    with ThreadPoolExecutor(READERS) as pool:
        entries |= zip((info.path for info in unknown), pool.map(hashed, unknown), strict=True)
    return [_named(source, entries) for source in sources]


def _named(source: Source, entries: dict[str, Entry | None]) -> Source:
    def content_of(path: str | None) -> str | None:
        return entry.content if path and (entry := entries[path]) else None

    if any(path and not entries[path] for path in (source.subtitles, source.details)):
        content = whole = None
    elif source.kind in ("frames", "images"):
        pictures = sorted(source.files.keys() - {source.subtitles}, key=natural_order)
        numbers = [frame_number(Location(path)) for path in pictures if source.kind == "frames"]
        content = whole = digest(list(map(content_of, pictures)), numbers)
    else:
        entry = entries[source.path]
        content, whole = (entry.content, entry.checksum) if entry else (None, None)
    return replace(
        source,
        files={},
        content=content,
        checksum=whole,
        subtitles_content=content_of(source.subtitles),
        details_content=content_of(source.details),
        video_content=content_of(source.video),
    )


def with_checksums(
    sources: list[Source], rows: Iterable[SourceRow], index: FileIndex
) -> list[Source]:
    """Adds a video's full checksum only if another video has the same sample hash.

    A new video gets its checksum later, while it is decoded.
    """
    held = {(row.path, row.content): row.checksum for row in rows if row.kind == "video"}
    unsure = [
        source
        for source in sources
        if source.kind == "video" and source.content and not source.checksum
    ]
    before = {_inode(entry): entry for entry in index.stored.values()} if unsure else {}
    paths = defaultdict(set)
    for source in unsure:
        paths[source.content].add(source.path)
    contested = {content for (_, content), whole in held.items() if whole}
    contested |= {content for content, sharers in paths.items() if len(sharers) > 1}

    def checked(source: Source) -> str | None:
        entry, whole = index.seen[source.path], None
        # The same file, here or before it was renamed.
        if (same := before.get(_inode(entry))) and same.content == entry.content:
            whole = same.checksum or held.get((same.path, same.content))
        if whole is None and source.content in contested:
            with suppress(OSError), Location(source.path).open_long() as stream:
                whole = checksum(stream)
        index.keep(entry._replace(checksum=whole))
        return whole

    with ThreadPoolExecutor(8) as pool:
        found = dict(
            zip((source.path for source in unsure), pool.map(checked, unsure), strict=True)
        )
    return [
        replace(source, checksum=found[source.path]) if source.path in found else source
        for source in sources
    ]


def _inode(entry: Entry) -> tuple[str, int, int]:
    """S3 has none, so there the path stands in."""
    return entry.inode if entry.inode != "0" else entry.path, entry.size, entry.mtime_ns
