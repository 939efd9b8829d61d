"""Lists a user's files: each once, without hidden files or lpc's own output."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from pyarrow.fs import FileInfo

from lpc.records import digest
from lpc.sources.names import is_hidden
from lpc.storage import dataset, run
from lpc.storage.location import Location, stamp_of
from lpc.storage.receipts import is_own, receipt_for

NEVER_SOURCES = frozenset(["thumbs.db", "desktop.ini", "readme.md", "ehthumbs.db", "icon\r"])
MARKERS = (dataset.METADATA, run.PLAN, "review.json")

Listing = dict[Location, FileInfo]


def version_of(files: Iterable[tuple[Location, FileInfo]]) -> str:
    return digest(sorted((file.name, *stamp_of(file, info)) for file, info in files))


def users_files(folder: Location, recursive: bool = True) -> Listing:
    listing = folder.files(recursive)
    own = tuple(f"{file.parent}/" for file in listing if file.parent != folder and _is_marker(file))
    receipts = listing if recursive else receipt_for(folder / "any").parent.files()
    real = cache(Location.of)  # a linked folder must not make a second source of each file
    return {
        real(file.parent) / file.name: info
        for file, info in listing.items()
        if not is_hidden(file, folder)
        and file.name.lower() not in NEVER_SOURCES
        and not file.uri.startswith(own)
        # Generated commentary must never be learned from.
        and not (receipt_for(file) in receipts and is_own(file))
    }


def _is_marker(file: Location) -> bool:
    """Whether it marks its folder as one of lpc's own. Users have files of these names too."""
    with suppress(OSError):
        return file.name in MARKERS and '"format_version"' in file.read_text(64)
    return False
