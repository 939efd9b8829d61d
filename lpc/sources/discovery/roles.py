"""What a text file is, by its content: an event log, a match's details, or subtitles."""

import re
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa

from lpc.files.location import Location, decoded
from lpc.games import HEAD_BYTES, recognise
from lpc.language.tags import closeness
from lpc.records import FileInfo, SourceRow
from lpc.sources.discovery.listing import Listing, info_of
from lpc.sources.discovery.logs import LOG_SUFFIXES
from lpc.sources.discovery.match_ids import match_id_in
from lpc.sources.file_names import (
    IMAGE_SUFFIXES,
    SUBTITLE_SUFFIXES,
    is_forced,
    is_unfinished,
    language_of,
)
from lpc.sources.subtitles import is_timed_text, tables
from lpc.storage.content import BLOCK_BYTES
from lpc.storage.file_index import FileIndex

TABLE_SUFFIXES = frozenset([".csv", ".tsv", ".aud"])
# Files with these names may be anything.
OPEN_SUFFIXES = LOG_SUFFIXES | TABLE_SUFFIXES | {".txt", ".xml"}
OUTRANKED = "subtitles, where another file of the same title is a better choice"

_DOWNLOADERS_OWN = re.compile(r"\.(?:(?:info|live_chat)\.json|description)$", re.I)


def roles_of(
    files: Iterable[Location], listing: Listing, index: FileIndex, known: Mapping[str, str]
) -> dict[Location, str | None]:
    """`known` has the role of each content that has been read before."""
    infos = {
        file: info_of(file, listing)
        for file in files
        if file.suffix in OPEN_SUFFIXES and not _DOWNLOADERS_OWN.search(file.name)
    }
    roles = {f: known.get(e.content) if (e := index.known(i)) else None for f, i in infos.items()}
    unknown = [file for file, role in roles.items() if role is None]
    with ThreadPoolExecutor(32) as pool:
        found = pool.map(lambda file: role_of(infos[file], index), unknown)
        return roles | dict(zip(unknown, found, strict=True))


def role_of(info: FileInfo, index: FileIndex) -> str | None:
    file = Location(info.path)
    may_be_log = file.suffix in LOG_SUFFIXES
    try:
        head = _head(info, index)
    except OSError:  # so that it fails with its cause, and is tried again
        return "events" if may_be_log else "subtitles"
    if may_be_log and (found := recognise(head)):
        return found[1]
    if tables.layout_of(head) if file.suffix in TABLE_SUFFIXES else is_timed_text(head):
        return "subtitles"
    # A file that is named like a log should fail with its cause, not be passed over.
    return "events" if may_be_log and re.search("timeline|events", file.name, re.I) else None


def _head(info: FileInfo, index: FileIndex) -> str:
    """A small file is hashed as well, which on S3 saves fetching it again."""
    file = Location(info.path)
    if info.size > BLOCK_BYTES or file.unpacked_name != file.name:
        return file.read_text(HEAD_BYTES)
    with index.open(info) as stream:
        data = stream.read()
    entry = index.hashed(info, pa.BufferReader(data))
    index.keep(entry._replace(match_id=match_id_in(decoded(data, is_cut=True))))
    return decoded(data[:HEAD_BYTES], is_cut=True)


def known_roles(held: Iterable[SourceRow]) -> dict[str, str]:
    """By content."""
    return {
        content: role
        for row in held
        if row.status == "ok" and row.kind != "images"
        for content, role in [
            (row.content, row.kind),
            (row.details_content, "details"),
            (row.subtitles_content, "subtitles"),
        ]
        if content
    }


def why_unused(file: Location, role: str | None, language: str) -> str:
    if role == "subtitles" or file.suffix in SUBTITLE_SUFFIXES:
        if is_forced(file):
            return "forced subtitles, which leave out the speech"
        if closeness(language_of(file), language) is None:
            return f"subtitles in another language than {language}; see --language"
        return OUTRANKED
    reasons = {
        "a match's details, with no log of the same name or id": role == "details",
        "Data Dragon, which is used only through --data-dragon": role == "names",
        "an unfinished download": is_unfinished(file),
        "a downloader's notes": _DOWNLOADERS_OWN.search(file.name),
        "a thumbnail": file.suffix in IMAGE_SUFFIXES,
        "neither subtitles nor an event log of a known game": file.suffix in OPEN_SUFFIXES,
    }
    return next(
        (why for why, holds in reasons.items() if holds), "not a kind of file that lpc reads"
    )
