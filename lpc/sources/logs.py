"""Tells event logs from their details files, by content, and pairs them, by name."""

import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from lpc.games import HEAD_BYTES, recognise
from lpc.games.base import Role
from lpc.records import SourceRow
from lpc.sources.listing import Listing, version_of
from lpc.sources.pairing import Bundle, stem, title_of
from lpc.storage.location import Location

LOG_SUFFIXES = frozenset([".json", ".jsonl", ".ndjson"])
UNUSED: dict[Role | None, str] = {
    "details": "a match's details, with no log of the same name",
    "names": "Data Dragon, which is used only through --data-dragon",
    None: "not an event log of any known game",
}

_ROLE_WORDS = re.compile(r"timelines?|match(?:es)?|details?|events?|lineups?")

Key = tuple[str, str, str]


def role_of(file: Location) -> Role | None:
    try:
        if found := recognise(file.read_text(HEAD_BYTES)):
            return found[1]
    except OSError:
        return "events"  # so that it fails with its cause, and is tried again
    # A file that is named like a log should fail with its cause, not be passed over.
    return "events" if re.search("timeline|events", file.name, re.I) else None


def _bare(name: str) -> str:
    return " ".join(re.findall(r"\d+|[^\W\d_]+", _ROLE_WORDS.sub(" ", name.lower())))


def folders_beside(file: Location) -> list[Location]:
    """Where a file's companions may be: its own folder, and for `events/`, `lineups/` too."""
    folder = file.parent
    if file.suffix not in LOG_SUFFIXES or _bare(folder.name):
        return [folder]
    others = (folder.parent / name for name in ("lineups", "matches", "match", "details"))
    return [folder, *(other for other in others if other.is_folder())]


def key_of(file: Location, title: str | None = None) -> Key:
    """Equal for `a_timeline.json` and `a.json`, and for `events/a.json` and `lineups/a.json`."""
    folder = file.parent.name
    return (
        file.parent.parent.uri,
        folder if _bare(folder) else "",
        _bare(stem(file) if title is None else title),
    )


def roles_of(files: Iterable[Location], known: dict[Location, Role]) -> dict[Location, Role | None]:
    candidates = [file for file in files if file.suffix in LOG_SUFFIXES]
    unknown = [file for file in candidates if file not in known]
    with ThreadPoolExecutor(32) as pool:
        found = dict(zip(unknown, pool.map(role_of, unknown), strict=True))
    return {file: known.get(file) or found[file] for file in candidates}


def known_roles(held: Iterable[SourceRow], listing: Listing) -> Iterator[tuple[Location, Role]]:
    """Of the files of logs that have been read, and have not changed since."""
    for row in held:
        if row.kind == "events" and row.status == "ok" and row.manifest is None:
            files = [Location(path) for path in (row.path, row.details, row.subtitles) if path]
            if row.version == version_of((f, listing[f]) for f in files if f in listing):
                yield Location(row.path), "events"
                if row.details:
                    yield Location(row.details), "details"


def with_logs(bundles: list[Bundle], roles: dict[Location, Role | None]) -> Iterator[Bundle]:
    """Adds the logs, each with its details and with any subtitles of the same name."""
    details: dict[Key, list[Location]] = {}
    for file in (file for file, role in roles.items() if role == "details"):
        details.setdefault(key_of(file), []).append(file)
    spoken = {
        key_of(b.path, title_of(b.path) if b.kind == "subtitles" else None): b
        for b in bundles
        if b.subtitles and b.kind in ("video", "subtitles")
    }
    replaced: dict[Location, Bundle | None] = {}
    for file in (file for file, role in roles.items() if role == "events"):
        nearest = sorted(details.get(key_of(file), []), key=lambda f: f.parent != file.parent)
        own = nearest[0] if nearest else None
        speech = spoken.get(key_of(file))
        subtitles = speech.subtitles if speech else None
        video = speech.path if speech and speech.kind == "video" else None
        if speech:
            replaced[speech.path] = speech._replace(log=file) if video else None
        members = [member for member in (file, own, subtitles) if member]
        yield Bundle("events", file, subtitles, members, own, video)
    yield from filter(None, (replaced.get(bundle.path, bundle) for bundle in bundles))
