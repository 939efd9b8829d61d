"""Finds the id that a log shares with its details file, for pairs whose names differ."""

import re
from contextlib import suppress

from lpc.errors import SourceError
from lpc.files.location import Location
from lpc.records import FileInfo
from lpc.storage.file_index import FileIndex

# Riot writes 123 in one file and "NA1_123" in the other.
_MATCH_ID = re.compile(r'"(?:matchId|gameId)"\s*:\s*"?(?:[A-Z0-9]+_)?0*([1-9]\d*)')


def match_id_in(text: str) -> str:
    return found[1] if (found := _MATCH_ID.search(text)) else ""


def match_id(info: FileInfo, index: FileIndex) -> str:
    """Empty if the file has none."""
    with suppress(OSError, SourceError, UnicodeError):
        entry = index.entry(info)
        if entry.match_id is None:
            entry = index.keep(
                entry._replace(match_id=match_id_in(Location(info.path).read_text()))
            )
        return entry.match_id or ""
    return ""
