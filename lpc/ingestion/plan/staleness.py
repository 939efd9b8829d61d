"""Checks a finished source against its files as they are now."""

from dataclasses import replace

from lpc.errors import LpcError
from lpc.files.location import Location
from lpc.ingestion.plan.matching import covers
from lpc.records import Source, SourceRow, digest
from lpc.sources.discovery import in_folder
from lpc.sources.discovery.gathering import Hints
from lpc.sources.discovery.identity import identify
from lpc.storage.file_index import FileIndex


def as_it_is_now(row: SourceRow) -> Source | None:
    """The source at a row's path, with those of the row's companions that are still there."""
    place = Location(row.path)
    if row.kind in ("frames", "images"):
        found = in_folder(place, Hints()).sources if place.is_folder() else []
        return next((source for source in found if source.path == row.path), None)
    infos = (Location(path).info() for path in {row.path, row.subtitles, row.details} if path)
    files = {info.path: info for info in infos if info.kind == "file"}
    subtitles, details = (path if path in files else None for path in (row.subtitles, row.details))
    source = replace(row.source(), subtitles=subtitles, details=details, offset=None, video=None)
    return replace(source, files=files) if row.path in files else None


def version_in_format_1(source: Source) -> str:
    """That format knew a source by its files' names, sizes and times."""
    files = source.files.values()
    return digest(sorted((Location(info.path).name, *info.stamp) for info in files))


def staleness(row: SourceRow, index: FileIndex) -> str | None:
    """Why a finished source no longer matches its files, if it does not."""
    try:
        if (source := as_it_is_now(row)) is None:
            return "it is no longer there; its rows are kept"
        if row.content is None:
            is_same = row.version == version_in_format_1(source)
        else:
            is_same = covers(row, identify([source], index)[0])
    except (OSError, LpcError) as error:
        return f"it cannot be checked: {error}"
    return None if is_same else "it has changed; ingest again"
