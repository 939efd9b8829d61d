"""Works out from file names alone which files of a folder are sources, and what goes with what."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import NamedTuple

from lpc.records import SourceKind
from lpc.sources.images import CAPTIONS, IMAGE_SUFFIXES
from lpc.sources.languages import closeness, code_of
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
# Best first: the early ones carry the times of single words.
SUBTITLE_SUFFIXES = (
    *(".json3", ".srv3", ".vtt"),
    *(".srt", ".ass", ".ssa", ".ttml", ".dfxp", ".sbv", ".srv2", ".srv1", ".lrc"),
)
# Such folders sort a parent's files by kind.
KIND_FOLDERS = ("subs", "subtitles", "captions", "transcripts", "videos", "video")
FRAMES_FOLDER = "_frames"
TRANSCRIPT = "_commentary.txt"

_LANGUAGE = re.compile(r"[a-z]{2,3}(?:[-_][a-z0-9]{2,8})*")
_QUALIFIER = re.compile(r"\.(?:sdh|cc|auto|default)$")
_UNFINISHED = re.compile(r"\.(?:part(?:-frag\d+)?|ytdl|crdownload|temp\.\w+)$", re.I)

Timed = Collection[Location]  # files that their content shows to be subtitles


class Bundle(NamedTuple):
    kind: SourceKind
    path: Location
    subtitles: Location | None
    members: list[Location]  # every file that it is made of
    details: Location | None = None
    video: Location | None = None  # of a log
    log: Location | None = None  # of a video


def stem(file: Location) -> str:
    return file.unpacked_name.rpartition(".")[0] or file.name


def bundle_files(files: Iterable[Location], timed: Timed, language: str) -> Iterator[Bundle]:
    folders: defaultdict[Location, list[Location]] = defaultdict(list)
    for file in files:
        folders[file.parent].append(file)
    by_lower_name = {file.uri.lower(): file for group in folders.values() for file in group}

    stills: defaultdict[tuple[Location, Location | None], list[Location]] = defaultdict(list)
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

    for (folder, text), pictures in stills.items():
        captioned = text is not None and text.name.lower() == CAPTIONS
        numbered = folder.name.lower().endswith(FRAMES_FOLDER) and not captioned
        members = pictures + ([text] if text else [])
        yield Bundle("frames" if numbered else "images", folder, text, members)
    taken = {text for _, text in stills}
    rest = [file for inside in folders.values() for file in inside if file not in taken]
    yield from _videos_and_subtitles(rest, timed, language)


def _owner(folder: Location, files: dict[str, Location]) -> tuple[Location, Location | None] | None:
    """The folder that these pictures belong to, and the file that holds their words."""
    for candidate in (folder, folder.parent):
        uri = candidate.uri.lower()
        if captions := files.get(f"{uri}/{CAPTIONS}"):
            return candidate, captions
        if uri.endswith(FRAMES_FOLDER):
            return candidate, files.get(uri.removesuffix(FRAMES_FOLDER) + TRANSCRIPT)
    return None


def _videos_and_subtitles(files: list[Location], timed: Timed, language: str) -> Iterator[Bundle]:
    videos = [file for file in files if file.suffix in VIDEO_SUFFIXES and not is_unfinished(file)]
    titles = {name for video in videos for name in _titles(video)}
    texts = [
        file
        for file in files
        if file.suffix in SUBTITLE_SUFFIXES
        or file in timed
        or file.name.lower().endswith(TRANSCRIPT)
    ]
    named = {file: _title_and_language(file, titles) for file in texts}
    owners: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
    for video in videos:
        for key in _keys(video, _titles(video)):
            owners[key].append(video)

    # By the video that they belong to, or else by their own title.
    candidates: defaultdict[Hashable, list[tuple[int, int, int, Location]]] = defaultdict(list)
    for file, (title, tag) in named.items():
        if (rank := closeness(tag, language)) is None:
            continue
        form = (*SUBTITLE_SUFFIXES, file.suffix).index(file.suffix)
        found = (
            (far, owners[key]) for far, key in enumerate(_keys(file, [title])) if key in owners
        )
        far, own = next(found, (0, []))
        for owner in own or [(file.parent, title)]:
            candidates[owner].append((rank, far, form, file))

    for video in videos:
        subtitles = min(candidates.pop(video))[-1] if video in candidates else None
        yield Bundle("video", video, subtitles, [video, *([subtitles] if subtitles else [])])
    for *_, best in map(min, candidates.values()):
        yield Bundle("subtitles", best, best, [best])


def is_unfinished(file: Location) -> bool:
    return bool(_UNFINISHED.search(file.name))


def video_id(file: Location) -> str | None:
    """YouTube's, as yt-dlp writes it. It stays the same when a video's title changes."""
    found = re.search(r"\[([\w-]{11})\]\.", file.name, re.A)
    # Not a word in brackets, such as [Walkthrough].
    return found[1] if found and not re.fullmatch(r"[A-Z]?[a-z_-]+|[A-Z_-]+", found[1]) else None


def _titles(video: Location) -> list[str]:
    """yt-dlp adds a format's number, as in `.f137`, to a picture that it has not merged."""
    title = folded(stem(video))
    return list({title, re.sub(r"\.f\d+$", "", title), folded(video.name)})


def _keys(file: Location, titles: list[str]) -> Iterator[Hashable]:
    """The ways in which a video and its subtitles can be found to go together, surest first."""
    folder = file.parent
    yield from ((folder, title) for title in titles)
    home = folder.parent if folder.name.lower() in KIND_FOLDERS else folder
    yield from ((home, title, "nearby") for title in titles)
    if found := video_id(file):
        yield found


def folded(name: str) -> str:
    """macOS spells an accent in a file's name as two characters."""
    return unicodedata.normalize("NFC", name.lower())


def _title_and_language(file: Location, titles: Collection[str] = ()) -> tuple[str, str]:
    if file.name.lower().endswith(TRANSCRIPT):
        return folded(file.name).removesuffix(TRANSCRIPT), ""
    name = folded(stem(file))
    title, _, tag = _QUALIFIER.sub("", name).rpartition(".")
    if name in titles or not title:
        return name, ""
    # With no video to go by, only a two-letter code is safely a language: "part.one" is a title.
    is_short = len(re.split("[-_]", tag)[0]) == 2
    if _LANGUAGE.fullmatch(tag) and (title in titles or (is_short and code_of(tag))):
        return title, tag
    return (title, tag) if title in titles and code_of(tag) else (name, "")


def title_of(subtitles: Location) -> str:
    return _title_and_language(subtitles)[0]


def language_of(subtitles: Location) -> str:
    return _title_and_language(subtitles, [folded(stem(subtitles)).rpartition(".")[0]])[1]
