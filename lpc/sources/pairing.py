"""Works out from file names alone which files of a folder are sources, and what goes with what."""

import re
import unicodedata
from collections import Counter, defaultdict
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


class Contents(NamedTuple):
    """What is known of files beyond their names."""

    timed: Collection[Location]  # subtitles, whatever they are called
    empty: Collection[Location]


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


def bundle_files(files: Iterable[Location], contents: Contents, language: str) -> Iterator[Bundle]:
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
    yield from _videos_and_subtitles(rest, contents, language)


def _owner(folder: Location, files: dict[str, Location]) -> tuple[Location, Location | None] | None:
    """The folder that these pictures belong to, and the file that holds their words."""
    for candidate in (folder, folder.parent):
        uri = candidate.uri.lower()
        if captions := files.get(f"{uri}/{CAPTIONS}"):
            return candidate, captions
        if uri.endswith(FRAMES_FOLDER):
            return candidate, files.get(uri.removesuffix(FRAMES_FOLDER) + TRANSCRIPT)
    return None


def _videos_and_subtitles(
    files: list[Location], contents: Contents, language: str
) -> Iterator[Bundle]:
    videos = [file for file in files if file.suffix in VIDEO_SUFFIXES and not is_unfinished(file)]
    titles = {name for video in videos for name in _titles(video)}
    texts = [
        file
        for file in files
        if file.suffix in SUBTITLE_SUFFIXES
        or file in contents.timed
        or file.name.lower().endswith(TRANSCRIPT)
    ]
    sharers = Counter((file.parent, _before_tag(file)) for file in texts)
    named = {
        f: _title_and_language(f, titles, sharers[f.parent, _before_tag(f)] > 1) for f in texts
    }
    owners: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
    for video in videos:
        for key in _keys(video, _titles(video)):
            owners[key].append(video)
    # What looks like an id, and is on several titles, is a series' tag.
    for titled in ({video: _titles(video)[0] for video in videos}, {f: named[f][0] for f in texts}):
        ids = Counter(own for own, _ in {(video_id(file), title) for file, title in titled.items()})
        for own in (own for own, count in ids.items() if count > 1):
            owners.pop(own, None)

    # By the video that they belong to, or else by their own title.
    candidates: defaultdict[Hashable, list[tuple[tuple[int, ...], Location]]] = defaultdict(list)
    for file, (title, tag) in named.items():
        if (rank := closeness(tag, language)) is None or is_forced(file):
            continue
        form = (*SUBTITLE_SUFFIXES, file.suffix).index(file.suffix)
        found = (
            (far, owners[key]) for far, key in enumerate(_keys(file, [title])) if key in owners
        )
        far, own_videos = next(found, (0, []))
        for owner in own_videos or [(file.parent, title)]:
            candidates[owner].append(
                ((file in contents.empty, file.suffix == ".txt", rank, far, form), file)
            )

    for video in videos:
        subtitles = min(candidates.pop(video))[-1] if video in candidates else None
        yield Bundle("video", video, subtitles, [video, *([subtitles] if subtitles else [])])
    for *_, best in map(min, candidates.values()):
        yield Bundle("subtitles", best, best, [best])


def is_unfinished(file: Location) -> bool:
    return bool(_UNFINISHED.search(file.name))


def is_forced(file: Location) -> bool:
    """Such subtitles have only the odd sign or foreign phrase."""
    return stem(file).lower().endswith(".forced")


def video_id(file: Location) -> str | None:
    """YouTube's, as yt-dlp writes it. It stays the same when a video's title changes."""
    found = re.search(r"\[([\w-]{10}[AEIMQUYcgkosw048])\]\.", file.name, re.A)
    # Not words in brackets, such as [SkyFactory4] or [1080p-60fps].
    return found[1] if found and not re.search(r"[a-z]{5}|[A-Z]{6}|\d{3}p", found[1]) else None


def _titles(video: Location) -> list[str]:
    """yt-dlp adds a format's number, as in `.f137`, to a picture that it has not merged."""
    title = folded(stem(video))
    return list(dict.fromkeys([re.sub(r"\.f\d+$", "", title), title, folded(video.name)]))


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


def _before_tag(file: Location) -> str:
    return _QUALIFIER.sub("", folded(stem(file))).rpartition(".")[0]


def _title_and_language(
    file: Location, titles: Collection[str] = (), has_siblings: bool = False
) -> tuple[str, str]:
    if file.name.lower().endswith(TRANSCRIPT):
        return folded(file.name).removesuffix(TRANSCRIPT), ""
    if (name := folded(stem(file))) in titles:
        return name, ""
    for separator in "._ -":
        title, _, tag = _QUALIFIER.sub("", name).rpartition(separator)
        if title in titles and (code_of(tag) or (separator == "." and _LANGUAGE.fullmatch(tag))):
            return title, tag
    title, _, tag = _QUALIFIER.sub("", name).rpartition(".")
    # With nothing else to go by, three letters are as likely a word: "the.cat" is a title.
    is_safe = has_siblings or len(re.split("[-_]", tag)[0]) != 3
    return (title, tag) if title and is_safe and code_of(tag) else (name, "")


def title_of(subtitles: Location) -> str:
    return _title_and_language(subtitles)[0]


def language_of(subtitles: Location) -> str:
    return _title_and_language(subtitles, [_before_tag(subtitles)])[1]
