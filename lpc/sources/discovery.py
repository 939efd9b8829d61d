"""Finds the sources that a file, folder, glob or manifest names, without reading any of them."""

import posixpath
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any

from pyarrow.fs import FileInfo

from lpc.errors import LpcError, UsageError
from lpc.records import Source, SourceRow, digest
from lpc.sources.images import CAPTIONS
from lpc.sources.manifest import MANIFEST_SUFFIXES, read_manifest
from lpc.sources.pairing import SUBTITLE_SUFFIXES, Bundle, bundle_files
from lpc.storage import dataset, run
from lpc.storage.location import Location, PathLike
from lpc.storage.receipts import receipt_for

NEVER_SOURCES = frozenset(["thumbs.db", "desktop.ini", "readme.md"])

Listing = dict[Location, FileInfo]


@dataclass(frozen=True)
class Found:
    sources: list[Source]
    ignored: list[str]  # files that are part of no source


def discover(path: PathLike, language: str = "en") -> Found:
    place = Location.of(path)
    if place.is_folder():
        found = _in_folder(place, language)
    elif not place.exists():  # only now is it a pattern: real names often hold brackets
        found = _matching(place, language)
    elif place.name.lower() == CAPTIONS:
        found = _in_folder(place.parent, language)
    elif place.suffix in MANIFEST_SUFFIXES:
        found = _in_manifest(place, language)
    else:
        found = _single_file(place, language)
    if not found.sources:
        raise UsageError(f"no videos, images or subtitles found in {place}")
    return Found(sorted(found.sources, key=lambda source: source.name), found.ignored)


def staleness(row: SourceRow) -> str | None:
    """Why a finished source no longer matches its files, if it does not."""
    place = Location(row.path)
    try:
        if place.is_folder():
            versions = [source.version for source in _in_folder(place, "").sources]
        elif place.exists():
            files = map(Location, {row.path, row.subtitles or row.path})
            versions = [version_of((file, file.info()) for file in files)]
        else:
            return "it is no longer there; its rows are kept"
    except (OSError, LpcError) as error:
        return f"it cannot be checked: {error}"
    return None if row.version in versions else "it has changed; ingest again"


def version_of(files: Iterable[tuple[Location, FileInfo]]) -> str:
    return digest(sorted((file.name, info.size, info.mtime_ns) for file, info in files))


def _users_files(folder: Location, recursive: bool = True) -> Listing:
    """Leaves out hidden files, and lpc's own output, which must never be learned from."""
    listing = folder.files(recursive)
    own = tuple(f"{f.parent}/" for f in listing if f.name in (dataset.METADATA, run.PLAN))
    own = tuple(prefix for prefix in own if prefix != f"{folder}/")
    receipts = listing if recursive else receipt_for(folder / "any").parent.files()
    return {
        file: info
        for file, info in listing.items()
        if not re.search(r"/(\.|__MACOSX/)", file.uri.removeprefix(folder.uri))
        and file.name.lower() not in NEVER_SOURCES
        and not file.uri.startswith(own)
        and receipt_for(file) not in receipts
    }


def _source(bundle: Bundle, listing: Listing, root: Location) -> Source:
    members = [(file, listing[file]) for file in bundle.members]
    below_root = bundle.path.uri.startswith(f"{root}/")
    return Source(
        kind=bundle.kind,
        path=bundle.path.uri,
        name=posixpath.relpath(bundle.path.uri, root.uri) if below_root else bundle.path.name,
        subtitles=bundle.subtitles.uri if bundle.subtitles else None,
        size=sum(info.size or 0 for _, info in members),
        version=version_of(members),
    )


def _found(
    bundles: list[Bundle], listing: Listing, asked: Iterable[Location], root: Location
) -> Found:
    used = {file for bundle in bundles for file in bundle.members}
    return Found(
        [_source(bundle, listing, root) for bundle in bundles],
        [file.uri for file in asked if file not in used],
    )


def _in_folder(folder: Location, language: str) -> Found:
    listing = _users_files(folder)
    transcript = Location(re.sub(r"_frames$", "_commentary.txt", folder.uri))
    if transcript != folder and transcript.exists():
        listing[transcript] = transcript.info()
    return _found(list(bundle_files(listing, language)), listing, listing, folder)


def _matching(pattern: Location, language: str) -> Found:
    root, parts = pattern, list[str]()
    while re.search(r"[*?[]", root.uri) and not root.is_folder():
        root, parts = root.parent, [root.name, *parts]
    if not parts:
        raise UsageError(f"{pattern} does not exist")
    listing = _users_files(root)
    asked = {f for f in listing if _matches(f.uri.removeprefix(f"{root}/").split("/"), parts)}
    bundles = [b for b in bundle_files(listing, language) if asked.intersection(b.members)]
    return _found(bundles, listing, sorted(asked), root)


def _matches(names: list[str], parts: list[str]) -> bool:
    """Whether a pattern matches a file, or a folder that holds it."""
    if not parts or not names:
        return not parts
    if parts[0] == "**":
        return _matches(names, parts[1:]) or _matches(names[1:], parts)
    return fnmatchcase(names[0], parts[0]) and _matches(names[1:], parts[1:])


def _single_file(file: Location, language: str) -> Found:
    listing = _users_files(file.parent, recursive=False) | {file: file.info()}
    if file.suffix in (*SUBTITLE_SUFFIXES, ".txt"):
        bundle = Bundle("subtitles", file, file, [file])
    else:  # a video, whatever its name says
        own = (b for b in bundle_files(listing, language) if b.path == file)
        bundle = next(own, Bundle("video", file, None, [file]))
    return _found([bundle], listing, [], file.parent)


def _in_manifest(manifest: Location, language: str) -> Found:
    rows: list[dict[str, Any]] = read_manifest(manifest)
    # A video with no subtitles in its row takes those beside it, as it would in a folder.
    folders = {Location(row["video"]).parent for row in rows if "subtitles" not in row}
    listing = {f: i for folder in folders for f, i in _users_files(folder, False).items()}
    beside = {bundle.path: bundle.subtitles for bundle in bundle_files(listing, language)}
    bundles = []
    for row in rows:
        path = Location(row.get("video") or row["subtitles"])
        subtitles = Location(row["subtitles"]) if "subtitles" in row else beside.get(path)
        members = sorted({path, subtitles or path})
        bundles.append(Bundle("video" if "video" in row else "subtitles", path, subtitles, members))
    unlisted = sorted({file for bundle in bundles for file in bundle.members} - listing.keys())
    with ThreadPoolExecutor(32) as pool:
        listing.update(zip(unlisted, pool.map(Location.info, unlisted), strict=True))

    sources: dict[str, Source] = {}
    for row, bundle in zip(rows, bundles, strict=True):
        labels = {key: row.get(key) for key in ("game", "group", "split")}
        source = replace(_source(bundle, listing, manifest.parent), **labels)  # type: ignore[arg-type]
        if sources.setdefault(source.id, source) != source:
            raise UsageError(f"{manifest.name} lists {source.name} twice, with different cells")
    return Found(list(sources.values()), [])
