"""Finds the sources that a file, folder, glob or manifest names."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from pyarrow.fs import FileInfo

from lpc.errors import LpcError, UsageError
from lpc.games import HEAD_BYTES, recognise
from lpc.records import Source, SourceRow
from lpc.sources import logs
from lpc.sources.listing import Listing, users_files, version_of
from lpc.sources.manifest import MANIFEST_SUFFIXES, Row, is_manifest, read_manifest
from lpc.sources.names import CAPTIONS, SUBTITLE_SUFFIXES, video_id
from lpc.sources.pairing import Bundle, Contents, bundle_files
from lpc.sources.roles import OPEN_SUFFIXES, known_roles, role_of, roles_of, why_unused
from lpc.storage.location import Location, PathLike

MANIFEST_NAMES = frozenset(f"manifest{suffix}" for suffix in MANIFEST_SUFFIXES)


@dataclass(frozen=True)
class Found:
    sources: list[Source]
    ignored: dict[str, str]  # each file that is part of no source, and why


@dataclass(frozen=True)
class Hints:
    language: str = "en"
    held: Sequence[SourceRow] = ()  # their unchanged files need not be opened to know what they are


def discover(path: PathLike, language: str = "en", held: Sequence[SourceRow] = ()) -> Found:
    place, hints = Location.of(path), Hints(language, held)
    if place.is_folder():
        found = _in_folder(place, hints)
    elif not place.exists():  # only now is it a pattern: real names often hold brackets
        found = _matching(place, hints)
    elif place.name.lower() == CAPTIONS:
        found = _in_folder(place.parent, hints)
    elif place.suffix in MANIFEST_SUFFIXES and not recognise(place.read_text(HEAD_BYTES)):
        found = Found(_in_manifest(place, place.parent, hints), {})
    else:
        found = _single_file(place, hints)
    if not found.sources:
        why = next((f"; {path} is {why}" for path, why in found.ignored.items()), "")
        raise UsageError(f"no videos, images, subtitles or event logs found in {place}{why}")
    return Found(sorted(found.sources, key=lambda s: (s.name, s.period or 0)), found.ignored)


def require_readable(sources: list[Source]) -> None:
    """The right to list a bucket is not the right to read it. Tries a few files of each."""
    buckets = defaultdict(list)
    for source in sources:
        file = Location(source.subtitles or source.path)
        if not file.is_local and source.size and not source.only_embeds:
            buckets[file.bucket].append(file)
    for bucket, files in buckets.items():
        refusals = [error for file in files[:3] if (error := _refusal(file))]
        if len(refusals) == len(files[:3]):
            raise LpcError(f"cannot read from s3://{bucket}: {refusals[0]}")


def _refusal(file: Location) -> OSError | None:
    try:
        file.read_text(HEAD_BYTES)  # a smaller buffer would not hold the store's refusal
    except OSError as error:
        return error if "ACCESS_DENIED" in str(error) else None
    return None


def staleness(row: SourceRow) -> str | None:
    """Why a finished source no longer matches its files, if it does not."""
    place = Location(row.path)
    try:
        if place.is_folder():
            versions = [source.version for source in _in_folder(place, Hints()).sources]
        elif place.exists():
            files = map(Location, {path for path in (row.path, row.subtitles, row.details) if path})
            versions = [version_of((file, file.info()) for file in files)]
        else:
            return "it is no longer there; its rows are kept"
    except (OSError, LpcError) as error:
        return f"it cannot be checked: {error}"
    return None if row.version in versions else "it has changed; ingest again"


def _source(bundle: Bundle, listing: Listing, root: Location) -> Source:
    def name(file: Location) -> str:
        if file == root:
            return file.name
        # Outside the root, a bare name could be that of other files too.
        return re.sub(r"^(\.\./)+", "", posixpath.relpath(f"/{file.path}", f"/{root.path}"))

    members = [(file, listing[file]) for file in bundle.members]
    return Source(
        kind=bundle.kind,
        path=bundle.path.uri,
        name=name(bundle.path),
        subtitles=bundle.subtitles.uri if bundle.subtitles else None,
        group=name(bundle.log) if bundle.log else None,
        size=sum(info.size or 0 for _, info in members),
        version=version_of(members),
        media_version=version_of(member for member in members if member[0] != bundle.subtitles),
        details=bundle.details.uri if bundle.details else None,
        video=bundle.video.uri if bundle.video else None,
    )


def _among(listing: Listing, asked: Iterable[Location], root: Location, hints: Hints) -> Found:
    """The sources that hold any of the files asked for. Their other files come from `listing`."""
    wanted = set(asked)
    titles = {title for file in wanted for title in _titles(file)}
    related = (file for file in listing if file in wanted or titles.intersection(_titles(file)))
    opened = (file for file in related if file.name.lower() != CAPTIONS)
    roles = roles_of(opened, dict(known_roles(hints.held, listing)))
    timed = {file for file, role in roles.items() if role == "subtitles"}
    empty = {file for file, info in listing.items() if info.size == 0}
    paired = logs.with_logs(
        list(bundle_files(listing, Contents(timed, empty), hints.language)), roles
    )
    bundles = [bundle for bundle in paired if wanted.intersection(bundle.members)]
    unused = sorted(wanted.difference(*(bundle.members for bundle in bundles)))
    return Found(
        [_source(bundle, listing, root) for bundle in bundles],
        {file.uri: why_unused(file, roles.get(file), hints.language) for file in unused},
    )


def _titles(file: Location) -> set[str]:
    """Loosely. Only a file that shares one with a file that was asked for is opened."""
    opening = re.split(r"[.[]", unicodedata.normalize("NFC", file.name))[0]
    title = logs.series_of(logs.bare(opening))
    return {title, video_id(file) or title}


def _in_folder(folder: Location, hints: Hints) -> Found:
    listing = users_files(folder)
    transcript = Location(re.sub(r"_frames$", "_commentary.txt", folder.uri))
    if transcript != folder and transcript.exists():
        listing[transcript] = transcript.info()
    # A manifest in the folder says how its own files go together.
    manifests = [f for f in listing if f.unpacked_name.lower() in MANIFEST_NAMES and is_manifest(f)]
    listed = {s.id: s for file in manifests for s in _in_manifest(file, folder, hints)}
    taken = {path for s in listed.values() for path in (s.path, s.subtitles, s.details)}
    rest = {file: info for file, info in listing.items() if file not in manifests}
    found = _among(rest, rest, folder, hints)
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
    return _among(listing, asked, root, hints)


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


def _around(files: Iterable[Location]) -> Listing:
    one_of_each = {file.parent: file for file in files}.values()
    folders = {folder for file in one_of_each for folder in logs.folders_beside(file)}
    return {f: info for folder in folders for f, info in users_files(folder, False).items()}


def _single_file(file: Location, hints: Hints) -> Found:
    listing = _around([file]) | {file: file.info()}
    is_timed = file.suffix in OPEN_SUFFIXES and role_of(file) == "subtitles"
    if is_timed or file.suffix in (*SUBTITLE_SUFFIXES, ".txt", ".xml"):
        return Found([_source(Bundle("subtitles", file, file, [file]), listing, file.parent)], {})
    own = [s for s in _among(listing, [file], file.parent, hints).sources if s.path == file.uri]
    # Whatever else it is, reading it will say so.
    bundle = Bundle("events" if file.suffix in logs.LOG_SUFFIXES else "video", file, None, [file])
    return Found(own or [_source(bundle, listing, file.parent)], {})


def _in_manifest(manifest: Location, root: Location, hints: Hints) -> list[Source]:
    rows = read_manifest(manifest)
    # A row that leaves out subtitles or details takes those beside its files, as a folder would.
    bare = {Location(row["video"]) for row in rows if "video" in row and "subtitles" not in row}
    bare |= {
        Location(row["events"])
        for row in rows
        if "events" in row and not {"details", "subtitles"} <= row.keys()
    }
    listing = _around(bare)
    beside = {source.path: source for source in _among(listing, bare, root, hints).sources}
    bundles = [(row, bundle) for row in rows for bundle in _bundles_of(row, beside)]
    unlisted = sorted({file for _, bundle in bundles for file in bundle.members} - listing.keys())
    with ThreadPoolExecutor(32) as pool:
        listing.update(zip(unlisted, pool.map(Location.info, unlisted), strict=True))

    sources: dict[str, Source] = {}
    for row, bundle in bundles:
        labels = ["game", "group", "split", *(["period", "offset"] * (bundle.kind == "events"))]
        source = replace(_source(bundle, listing, root), **{k: row[k] for k in labels if k in row})
        source = replace(source, manifest=manifest.uri)
        earlier = sources.setdefault(source.id, source)
        # A broadcast is listed once for each of its games.
        if earlier != (source if "group" in row else replace(source, group=earlier.group)):
            raise UsageError(f"{manifest.name} lists {source.name} twice, with different cells")
    return list(sources.values())


def _bundles_of(row: Row, beside: dict[str, Source]) -> Iterator[Bundle]:
    def file(column: str, owner: str = "") -> Location | None:
        path = row.get(column) or getattr(beside.get(row.get(owner, "")), column, None)
        return Location(path) if path else None

    def present(*files: Location | None) -> list[Location]:
        return [file for file in files if file]

    video, log = file("video"), file("events")
    subtitles, details = (
        file("subtitles", "video" if video else "events"),
        file("details", "events"),
    )
    if video:
        yield Bundle("video", video, subtitles, present(video, subtitles), log=log)
    if log:
        yield Bundle("events", log, subtitles, present(log, details, subtitles), details, video)
    if subtitles and not video and not log:
        yield Bundle("subtitles", subtitles, subtitles, [subtitles])
