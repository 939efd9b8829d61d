"""What a text file is, by its content: an event log, a match's details, or subtitles."""

import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from lpc.games import HEAD_BYTES, recognise
from lpc.records import SourceRow
from lpc.sources.languages import closeness
from lpc.sources.listing import Listing, version_of
from lpc.sources.logs import LOG_SUFFIXES
from lpc.sources.names import (
    IMAGE_SUFFIXES,
    SUBTITLE_SUFFIXES,
    is_forced,
    is_unfinished,
    language_of,
)
from lpc.sources.subtitles import is_timed_text, tables
from lpc.storage.location import Location

TABLE_SUFFIXES = frozenset([".csv", ".tsv", ".aud"])
# Files with these names may be anything.
OPEN_SUFFIXES = LOG_SUFFIXES | TABLE_SUFFIXES | {".txt", ".xml"}

_DOWNLOADERS_OWN = re.compile(r"\.(?:(?:info|live_chat)\.json|description)$", re.I)


def roles_of(files: Iterable[Location], known: dict[Location, str]) -> dict[Location, str | None]:
    candidates = [
        f for f in files if f.suffix in OPEN_SUFFIXES and not _DOWNLOADERS_OWN.search(f.name)
    ]
    unknown = [file for file in candidates if file not in known]
    with ThreadPoolExecutor(32) as pool:
        found = dict(zip(unknown, pool.map(role_of, unknown), strict=True))
    return {file: known.get(file) or found[file] for file in candidates}


def role_of(file: Location) -> str | None:
    may_be_log = file.suffix in LOG_SUFFIXES
    try:
        head = file.read_text(HEAD_BYTES)
    except OSError:  # so that it fails with its cause, and is tried again
        return "events" if may_be_log else "subtitles"
    if may_be_log and (found := recognise(head)):
        return found[1]
    if tables.layout_of(head) if file.suffix in TABLE_SUFFIXES else is_timed_text(head):
        return "subtitles"
    # A file that is named like a log should fail with its cause, not be passed over.
    return "events" if may_be_log and re.search("timeline|events", file.name, re.I) else None


def known_roles(held: Iterable[SourceRow], listing: Listing) -> Iterator[tuple[Location, str]]:
    """Of the files of sources that have been read, and have not changed since."""
    for row in held:
        if row.status == "ok" and row.manifest is None:
            named = {row.path: row.kind, row.details: "details", row.subtitles: "subtitles"}
            roles = {Location(path): role for path, role in named.items() if path}
            if row.version == version_of((f, listing[f]) for f in roles if f in listing):
                yield from roles.items()


def why_unused(file: Location, role: str | None, language: str) -> str:
    if role == "subtitles" or file.suffix in SUBTITLE_SUFFIXES:
        if is_forced(file):
            return "forced subtitles, which leave out the speech"
        if closeness(language_of(file), language) is None:
            return f"subtitles in another language than {language}; see --language"
        return "subtitles, where another file of the same title is a better choice"
    reasons = {
        "a match's details, with no log of the same name": role == "details",
        "Data Dragon, which is used only through --data-dragon": role == "names",
        "an unfinished download": is_unfinished(file),
        "a downloader's notes": _DOWNLOADERS_OWN.search(file.name),
        "a thumbnail": file.suffix in IMAGE_SUFFIXES,
        "neither subtitles nor an event log of a known game": file.suffix in OPEN_SUFFIXES,
    }
    return next(
        (why for why, holds in reasons.items() if holds), "not a kind of file that lpc reads"
    )
