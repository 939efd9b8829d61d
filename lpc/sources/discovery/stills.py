"""Works out which pictures of a listing make one source, and which file holds their words."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from lpc.errors import SourceError
from lpc.files.location import Location
from lpc.sources.file_names import (
    CAPTIONS,
    FRAMES_FOLDER,
    IMAGE_SUFFIXES,
    SUBTITLE_SUFFIXES,
    TRANSCRIPT,
    VIDEO_SUFFIXES,
)
from lpc.sources.images import captioned_images

Owner = tuple[Location, Location | None]  # a source's folder, and the file that holds its words


def picture_folders(files: Iterable[Location]) -> dict[Owner, list[Location]]:
    folders: defaultdict[Location, list[Location]] = defaultdict(list)
    for file in files:
        folders[file.parent].append(file)
    by_lower_name = {file.uri.lower(): file for group in folders.values() for file in group}
    listed = cache(_folders_listed)

    stills: defaultdict[Owner, list[Location]] = defaultdict(list)
    for folder, inside in folders.items():
        pictures = [file for file in inside if file.suffix in IMAGE_SUFFIXES]
        has_videos = folder.name.lower() in ("thumbnails", "thumbs") or any(
            file.suffix in (*VIDEO_SUFFIXES, *SUBTITLE_SUFFIXES, ".part") for file in inside
        )
        # Pictures beside videos are thumbnails, unless something says otherwise.
        if pictures and ((owner := _owner(folder, by_lower_name, listed)) or not has_videos):
            stills[owner or (folder, None)] += pictures
    for file in by_lower_name.values():
        if file.name.lower() == CAPTIONS:
            stills.setdefault((file.parent, file), [])
    return stills


def _owner(
    folder: Location, files: dict[str, Location], listed: Callable[[Location], set[str] | None]
) -> Owner | None:
    for candidate in (folder, folder.parent):
        if captions := files.get(f"{candidate.uri.lower()}/{CAPTIONS}"):
            return candidate, captions
        if transcript := _transcript_name(candidate):
            return candidate, files.get(transcript.uri.lower())
    # A captions file in a parent folder may list other pictures, so it is read to check.
    above = folder.parent
    while above != above.parent:
        above = above.parent
        if captions := files.get(f"{above.uri.lower()}/{CAPTIONS}"):
            named = listed(captions)
            if named is None or folder.path in named:
                return above, captions
    return None


def _folders_listed(captions: Location) -> set[str] | None:
    """None if it is unreadable. Its source then fails with the cause, and keeps its pictures."""
    try:
        return {posixpath.normpath(file.parent.path) for file, _ in captioned_images(captions)}
    except SourceError, OSError:
        return None


def _transcript_name(folder: Location) -> Location | None:
    """Where a folder of numbered frames has its words, but for the case of the name."""
    if not folder.name.lower().endswith(FRAMES_FOLDER):
        return None
    return Location(folder.uri[: -len(FRAMES_FOLDER)] + TRANSCRIPT)


def transcript_beside(folder: Location) -> Location | None:
    """For a folder of frames that is listed without its parent."""
    named = _transcript_name(folder)
    if named is None or named.exists():
        return named
    return next((f for f in folder.parent.files() if f.name.lower() == named.name.lower()), None)
