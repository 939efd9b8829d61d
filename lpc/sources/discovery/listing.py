"""Lists a user's files: each once, without hidden files or lpc's output."""

from contextlib import suppress
from functools import cache

from lpc.files.location import Location
from lpc.records import FileInfo
from lpc.sources.file_names import is_hidden
from lpc.storage import dataset, run
from lpc.storage.receipts import is_generated, receipt_for

NEVER_SOURCES = frozenset(["thumbs.db", "desktop.ini", "readme.md", "ehthumbs.db", "icon\r"])
MARKERS = (dataset.METADATA, run.PLAN, "review.json")

Listing = dict[Location, FileInfo]


def users_files(
    folder: Location, recursive: bool = True, skipped: dict[str, str] | None = None
) -> Listing:
    """By their real paths. Each info has the path as listed, before any link is followed.

    `skipped` gains what cannot be listed, and why.
    """
    unlisted: dict[str, str] = {}
    listing = folder.files(recursive, unlisted)
    if skipped is not None:
        skipped |= {
            path: why
            for path, why in unlisted.items()
            if not is_hidden(Location(path) / "any", folder)
        }
    lpc_folders = tuple(
        f"{file.parent}/" for file in listing if file.parent != folder and _is_marker(file)
    )
    receipts = listing if recursive else receipt_for(folder / "any").parent.files()
    real = cache(Location.of)  # a linked folder must not make a second source of each file
    return {
        real(file.parent) / file.name: info
        for file, info in listing.items()
        if not is_hidden(file, folder)
        and file.name.lower() not in NEVER_SOURCES
        and not file.uri.startswith(lpc_folders)
        # Generated commentary must never be learned from.
        and not (receipt_for(file) in receipts and is_generated(file))
    }


def info_of(file: Location, listing: Listing) -> FileInfo:
    return listing[file]._replace(path=file.uri)


def _is_marker(file: Location) -> bool:
    """Whether it shows that lpc wrote its folder. Users have files of these names too."""
    with suppress(OSError):
        return file.name in MARKERS and '"format_version"' in file.read_text(64)
    return False
