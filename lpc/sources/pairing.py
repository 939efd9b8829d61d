"""Works out from file names alone which files of a folder are sources, and what goes with what."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lpc.records import SourceKind
from lpc.sources.images import CAPTIONS, IMAGE_SUFFIXES
from lpc.storage.location import Location

VIDEO_SUFFIXES = frozenset(
    [
        ".3gp",
        ".avi",
        ".flv",
        ".m2ts",
        ".m4v",
        ".mkv",
        ".mov",
        ".mp4",
        ".mpeg",
        ".mpg",
        ".mts",
        ".ogv",
        ".ts",
        ".webm",
        ".wmv",
    ]
)
# Best first: only WebVTT carries the times of single words.
SUBTITLE_SUFFIXES = (".vtt", ".srt")
FRAMES_FOLDER = "_frames"
TRANSCRIPT = "_commentary.txt"

_LANGUAGE = re.compile(r"[a-z]{2,3}(?:[-_][a-z0-9]{2,8})*|english")


class Bundle(NamedTuple):
    kind: SourceKind
    path: Location
    subtitles: Location | None
    members: list[Location]  # every file that it is made of
    details: Location | None = None
    video: Location | None = None  # of a log
    log: Location | None = None  # of a video


def stem(file: Location) -> str:
    return file.name.rpartition(".")[0] or file.name


def title_of(subtitles: Location) -> str:
    return _title_and_language(stem(subtitles).lower(), set())[0]


def bundle_files(files: Iterable[Location], language: str) -> Iterator[Bundle]:
    folders: defaultdict[Location, list[Location]] = defaultdict(list)
    for file in files:
        folders[file.parent].append(file)
    by_lower_name = {file.uri.lower(): file for group in folders.values() for file in group}

    stills: defaultdict[tuple[Location, Location | None], list[Location]] = defaultdict(list)
    for folder, inside in folders.items():
        pictures = [file for file in inside if file.suffix in IMAGE_SUFFIXES]
        has_videos = any(file.suffix in VIDEO_SUFFIXES for file in inside)
        # Pictures beside videos are thumbnails, unless something says otherwise.
        if pictures and ((owner := _owner(folder, by_lower_name)) or not has_videos):
            stills[owner or (folder, None)] += pictures
    for file in by_lower_name.values():
        if file.name.lower() == CAPTIONS:
            stills.setdefault((file.parent, file), [])

    for (folder, text), pictures in stills.items():
        captioned = text is not None and text.name.lower() == CAPTIONS
        numbered = folder.name.lower().endswith(FRAMES_FOLDER) and not captioned
        members = pictures + ([text] if text else [])
        yield Bundle("frames" if numbered else "images", folder, text, members)
    taken = {text for _, text in stills}
    for inside in folders.values():
        yield from _videos_and_subtitles([f for f in inside if f not in taken], language)


def _owner(folder: Location, files: dict[str, Location]) -> tuple[Location, Location | None] | None:
    """The folder that these pictures belong to, and the file that holds their words."""
    for candidate in (folder, folder.parent):
        uri = candidate.uri.lower()
        if captions := files.get(f"{uri}/{CAPTIONS}"):
            return candidate, captions
        if uri.endswith(FRAMES_FOLDER):
            return candidate, files.get(uri.removesuffix(FRAMES_FOLDER) + TRANSCRIPT)
    return None


def _videos_and_subtitles(files: list[Location], language: str) -> Iterator[Bundle]:
    videos = [file for file in files if file.suffix in VIDEO_SUFFIXES]
    titles = {name.lower() for video in videos for name in (stem(video), video.name)}
    candidates: defaultdict[str, list[tuple[tuple[int, ...], Location]]] = defaultdict(list)
    for file in files:
        if file.name.lower().endswith(TRANSCRIPT):
            title = file.name.lower().removesuffix(TRANSCRIPT)
            candidates[title].append(((1, len(SUBTITLE_SUFFIXES)), file))
        elif file.suffix in SUBTITLE_SUFFIXES:
            title, tag = _title_and_language(stem(file).lower(), titles)
            rank = _language_rank(tag, language.lower()), SUBTITLE_SUFFIXES.index(file.suffix)
            candidates[title].append((rank, file))

    for video in videos:
        own = candidates.get(stem(video).lower(), []) + candidates.get(video.name.lower(), [])
        subtitles = min(own)[1] if own else None
        yield Bundle("video", video, subtitles, [video, *([subtitles] if subtitles else [])])
    for title, own in candidates.items():
        if title not in titles:
            best = min(own)[1]
            yield Bundle("subtitles", best, best, [best])


def _title_and_language(name: str, titles: set[str]) -> tuple[str, str]:
    title, _, tag = name.rpartition(".")
    if name in titles or not title:
        return name, ""
    # With no video to go by, only a two-letter code is safely a language: "part.one" is a title.
    if _LANGUAGE.fullmatch(tag) and (title in titles or len(re.split("[-_]", tag)[0]) == 2):
        return title, tag
    return name, ""


def _language_rank(tag: str, language: str) -> int:
    if tag == language:
        return 0
    if not tag:
        return 1
    return 2 if tag.startswith(language) else 3
