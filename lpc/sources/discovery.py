"""Finds the sources that a file, folder, glob or manifest names."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from pyarrow.fs import FileInfo

from lpc.errors import UsageError
from lpc.games import HEAD_BYTES, recognise
from lpc.records import SourceRow
from lpc.sources import logs
from lpc.sources.gathering import Found, Hints, among, around, source_of
from lpc.sources.listing import users_files
from lpc.sources.manifest import MANIFEST_SUFFIXES, is_manifest
from lpc.sources.manifest_sources import in_manifest
from lpc.sources.names import CAPTIONS, SUBTITLE_SUFFIXES
from lpc.sources.pairing import Bundle
from lpc.sources.roles import OPEN_SUFFIXES, role_of
from lpc.sources.stills import transcript_beside
from lpc.storage.location import Location, PathLike

MANIFEST_NAMES = frozenset(f"manifest{suffix}" for suffix in MANIFEST_SUFFIXES)


def discover(path: PathLike, language: str = "en", held: Sequence[SourceRow] = ()) -> Found:
    place, hints = Location.of(path), Hints(language, held)
    if place.is_folder():
        found = in_folder(place, hints)
    elif not place.exists():  # only now is it a pattern: real names often hold brackets
        found = _matching(place, hints)
    elif place.name.lower() == CAPTIONS:
        found = in_folder(place.parent, hints)
    elif place.suffix in MANIFEST_SUFFIXES and not recognise(place.read_text(HEAD_BYTES)):
        found = Found(in_manifest(place, place.parent, hints), {})
    else:
        found = _single_file(place, hints)
    if not found.sources:
        why = next((f"; {path} is {why}" for path, why in found.ignored.items()), "")
        raise UsageError(f"no videos, images, subtitles or event logs found in {place}{why}")
    return Found(sorted(found.sources, key=lambda s: (s.name, s.period or 0)), found.ignored)


def in_folder(folder: Location, hints: Hints) -> Found:
    listing = users_files(folder)
    if transcript := transcript_beside(folder):
        listing[transcript] = transcript.info()
    # A manifest in the folder says how its own files go together.
    manifests = {f for f in listing if f.unpacked_name.lower() in MANIFEST_NAMES and is_manifest(f)}
    listed = {
        s.id: s for file in listing if file in manifests for s in in_manifest(file, folder, hints)
    }
    taken = {path for s in listed.values() for path in (s.path, s.subtitles, s.details)}
    rest = {file: info for file, info in listing.items() if file not in manifests}
    found = among(rest, rest, folder, hints)
    others = [source for source in found.sources if source.path not in taken]
    ignored = {path: why for path, why in found.ignored.items() if path not in taken}
    used = taken | {path for own in others for path in (own.subtitles, own.details)}
    displaced = {path for own in found.sources for path in (own.subtitles, own.details)} - used
    ignored |= {path: "the manifest names another file in its place" for path in displaced if path}
    return Found([*listed.values(), *others], ignored)


def _matching(pattern: Location, hints: Hints) -> Found:
    root, parts = pattern, list[str]()
    while re.search(r"[*?[]", root.uri) and not root.is_folder():
        root, parts = root.parent, [root.name, *parts]
    if not parts:
        raise UsageError(f"{pattern} does not exist")
    listing = users_files(root)
    asked = (f for f in listing if _matches(_as_listed(listing[f], root).split("/"), parts))
    return among(listing, asked, root, hints)


def _as_listed(info: FileInfo, root: Location) -> str:
    """Its path below the root, before any link in it is followed."""
    return str(info.path).removeprefix(f"{root.path}/")


def _matches(names: list[str], parts: list[str]) -> bool:
    """Whether a pattern matches a file, or a folder that holds it."""
    if not parts or not names:
        return not parts
    if parts[0] == "**":
        return _matches(names, parts[1:]) or _matches(names[1:], parts)
    return fnmatchcase(names[0], parts[0]) and _matches(names[1:], parts[1:])


def _single_file(file: Location, hints: Hints) -> Found:
    listing = around([file]) | {file: file.info()}
    is_timed = file.suffix in OPEN_SUFFIXES and role_of(file) == "subtitles"
    if is_timed or file.suffix in (*SUBTITLE_SUFFIXES, ".txt", ".xml"):
        return Found([source_of(Bundle("subtitles", file, file, [file]), listing, file.parent)], {})
    own = [s for s in among(listing, [file], file.parent, hints).sources if s.path == file.uri]
    # Whatever else it is, reading it will say so.
    bundle = Bundle("events" if file.suffix in logs.LOG_SUFFIXES else "video", file, None, [file])
    return Found(own or [source_of(bundle, listing, file.parent)], {})
