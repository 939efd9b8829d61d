"""Finds the sources that a file, folder, glob or manifest names."""

import re
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from lpc.errors import UsageError
from lpc.files.location import Location, PathLike
from lpc.records import Source, SourceRow
from lpc.sources.discovery import logs
from lpc.sources.discovery.gathering import Discovered, Hints, around, source_of, sources_in
from lpc.sources.discovery.listing import users_files
from lpc.sources.discovery.manifest import MANIFEST_SUFFIXES, is_manifest
from lpc.sources.discovery.manifest_sources import in_manifest
from lpc.sources.discovery.pairing import Bundle
from lpc.sources.discovery.roles import OPEN_SUFFIXES, role_of
from lpc.sources.discovery.stills import transcript_beside
from lpc.sources.file_names import CAPTIONS, SUBTITLE_SUFFIXES
from lpc.storage.file_index import FileIndex

MANIFEST_NAMES = frozenset(f"manifest{suffix}" for suffix in MANIFEST_SUFFIXES)


def discover(
    path: PathLike,
    language: str = "en",
    held: Sequence[SourceRow] = (),
    index: FileIndex | None = None,
) -> Discovered:
    place, hints = Location.of(path), Hints(language, held, index or FileIndex())
    if place.is_folder():
        found = in_folder(place, hints)
    elif not place.exists():  # only now is it a pattern: real names often hold brackets
        found = _matching(place, hints)
    elif place.name.lower() == CAPTIONS:
        found = in_folder(place.parent, hints)
    elif _is_meant_as_manifest(place, hints):
        found = Discovered(in_manifest(place, place.parent, hints), {})
    else:
        found = _single_file(place, hints)
    if not found.sources:
        why = next((f"; {path} is {why}" for path, why in found.ignored.items()), "")
        raise UsageError(f"no videos, images, subtitles or event logs found in {place}{why}")
    sources = sorted(_as_still_listed(found.sources, hints), key=lambda s: (s.name, s.period or 0))
    used = {path for source in sources for path in source.files}
    return Discovered(
        sources, {p: why for p, why in found.ignored.items() if p not in used}, hints.index
    )


def _is_meant_as_manifest(file: Location, hints: Hints) -> bool:
    if file.suffix not in MANIFEST_SUFFIXES:
        return False
    if "manifest" in file.name.lower():
        return True
    return not role_of(file.info(), hints.index) and (file.suffix != ".jsonl" or is_manifest(file))


def _as_still_listed(sources: list[Source], hints: Hints) -> list[Source]:
    """A manifest that was ingested earlier knows better than file names what goes together."""
    bare = {source.path for source in sources if not source.manifest}
    listed: dict[str, Source] = {}
    for path in sorted({row.manifest for row in hints.held if row.manifest and row.path in bare}):
        with suppress(OSError, UsageError):
            again = in_manifest(Location(path), Location(path).parent, hints)
            listed |= {source.key: source for source in again if source.path in bare}
    paths = {source.path for source in listed.values()}
    return [*listed.values(), *(source for source in sources if source.path not in paths)]


def in_folder(folder: Location, hints: Hints) -> Discovered:
    skipped: dict[str, str] = {}
    listing = users_files(folder, skipped=skipped)
    if transcript := transcript_beside(folder):
        listing[transcript] = transcript.info()
    # A manifest in the folder says how the files it lists go together.
    manifests = {f for f in listing if f.unpacked_name.lower() in MANIFEST_NAMES and is_manifest(f)}
    listed = {
        s.key: s for file in listing if file in manifests for s in in_manifest(file, folder, hints)
    }
    taken = {path for s in listed.values() for path in (s.path, s.subtitles, s.details)}
    rest = {file: info for file, info in listing.items() if file not in manifests}
    found = sources_in(rest, rest, folder, hints)
    others = [source for source in found.sources if source.path not in taken]
    ignored = {path: why for path, why in found.ignored.items() if path not in taken}
    used = taken | {path for source in others for path in (source.subtitles, source.details)}
    displaced = {
        path for source in found.sources for path in (source.subtitles, source.details)
    } - used
    ignored |= {path: "the manifest names another file in its place" for path in displaced if path}
    return Discovered([*listed.values(), *others], ignored | skipped)


def _matching(pattern: Location, hints: Hints) -> Discovered:
    root, parts = pattern, list[str]()
    while re.search(r"[*?[]", root.uri) and not root.is_folder():
        root, parts = root.parent, [root.name, *parts]
    if not parts:
        raise UsageError(f"{pattern} does not exist")
    skipped: dict[str, str] = {}
    listing = users_files(root, skipped=skipped)

    def is_asked(path: str) -> bool:
        return _matches(path.removeprefix(f"{root}/").split("/"), parts)

    found = sources_in(
        listing, (f for f, info in listing.items() if is_asked(info.path)), root, hints
    )
    unlisted = {path: why for path, why in skipped.items() if is_asked(path)}
    return Discovered(found.sources, found.ignored | unlisted)


def _matches(names: list[str], parts: list[str]) -> bool:
    """Whether a pattern matches a file, or a folder that holds it."""
    if not parts or not names:
        return not parts
    if parts[0] == "**":
        return _matches(names, parts[1:]) or _matches(names[1:], parts)
    return fnmatchcase(names[0], parts[0]) and _matches(names[1:], parts[1:])


def _single_file(file: Location, hints: Hints) -> Discovered:
    listing = around([file]) | {file: file.info()}
    is_timed = file.suffix in OPEN_SUFFIXES and role_of(listing[file], hints.index) == "subtitles"
    if is_timed or file.suffix in (*SUBTITLE_SUFFIXES, ".txt", ".xml"):
        return Discovered(
            [source_of(Bundle("subtitles", file, file, [file]), listing, file.parent)], {}
        )
    matching = [
        s for s in sources_in(listing, [file], file.parent, hints).sources if s.path == file.uri
    ]
    # Whatever else it is, reading it will say so.
    bundle = Bundle("events" if file.suffix in logs.LOG_SUFFIXES else "video", file, None, [file])
    return Discovered(matching or [source_of(bundle, listing, file.parent)], {})
