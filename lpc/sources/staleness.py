"""Checks a finished source against its files as they are now."""

from lpc.errors import LpcError
from lpc.records import SourceRow
from lpc.sources.discovery import in_folder
from lpc.sources.gathering import Hints
from lpc.sources.listing import version_of
from lpc.storage.location import Location


def staleness(row: SourceRow) -> str | None:
    """Why a finished source no longer matches its files, if it does not."""
    place = Location(row.path)
    try:
        if place.is_folder():
            versions = [source.version for source in in_folder(place, Hints()).sources]
        elif place.exists():
            files = map(Location, {path for path in (row.path, row.subtitles, row.details) if path})
            versions = [version_of((file, file.info()) for file in files)]
        else:
            return "it is no longer there; its rows are kept"
    except (OSError, LpcError) as error:
        return f"it cannot be checked: {error}"
    return None if row.version in versions else "it has changed; ingest again"
