"""Works out which pictures of a listing make one source, and which file holds their words."""

from collections import defaultdict
from collections.abc import Iterable

from lpc.sources.names import (
    CAPTIONS,
    FRAMES_FOLDER,
    IMAGE_SUFFIXES,
    SUBTITLE_SUFFIXES,
    TRANSCRIPT,
    VIDEO_SUFFIXES,
)
from lpc.storage.location import Location

Owner = tuple[Location, Location | None]  # a source's folder, and the file that holds its words


def picture_folders(files: Iterable[Location]) -> dict[Owner, list[Location]]:
    folders: defaultdict[Location, list[Location]] = defaultdict(list)
    for file in files:
        folders[file.parent].append(file)
    by_lower_name = {file.uri.lower(): file for group in folders.values() for file in group}

    stills: defaultdict[Owner, list[Location]] = defaultdict(list)
    for folder, inside in folders.items():
        pictures = [file for file in inside if file.suffix in IMAGE_SUFFIXES]
        has_videos = folder.name.lower() in ("thumbnails", "thumbs") or any(
            file.suffix in (*VIDEO_SUFFIXES, *SUBTITLE_SUFFIXES, ".part") for file in inside
        )
        # Pictures beside videos are thumbnails, unless something says otherwise.
        if pictures and ((owner := _owner(folder, by_lower_name)) or not has_videos):
            stills[owner or (folder, None)] += pictures
    for file in by_lower_name.values():
        if file.name.lower() == CAPTIONS:
            stills.setdefault((file.parent, file), [])
    return stills


def _owner(folder: Location, files: dict[str, Location]) -> Owner | None:
    for candidate in (folder, folder.parent):
        uri = candidate.uri.lower()
        if captions := files.get(f"{uri}/{CAPTIONS}"):
            return candidate, captions
        if uri.endswith(FRAMES_FOLDER):
            return candidate, files.get(uri.removesuffix(FRAMES_FOLDER) + TRANSCRIPT)
    return None
