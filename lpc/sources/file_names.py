"""What a file's name says: its kind, its title, its language and its video's id."""

import re
import unicodedata
from collections.abc import Collection

from lpc.files.location import Location
from lpc.language.tags import code_of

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
IMAGE_SUFFIXES = frozenset([".bmp", ".jpeg", ".jpg", ".png", ".webp"])
CAPTIONS = "metadata.jsonl"
# Such folders sort a parent's files by kind.
KIND_FOLDERS = ("subs", "subtitles", "captions", "transcripts", "videos", "video")
FRAMES_FOLDER = "_frames"
TRANSCRIPT = "_commentary.txt"

_HIDDEN = re.compile(r"/(\._|~\$|(\.[^/]*|__MACOSX|@eaDir|\$RECYCLE\.BIN)/)")
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:[-_][a-z0-9]{2,8})*")
_QUALIFIER = re.compile(r"\.(?:sdh|cc|auto|default)$")
# What transcribers add to a title: whisper.cpp keeps the sound's suffix, whisper-timestamped
# writes a second set of files with single words, and Buzz adds the date.
_SOUND = re.compile(r"\.(?:wav|mp3|m4a|aac|flac|ogg|opus)$")
_RUN = re.compile(r"(?: \(transcribed on [^()]+\))?(?:\.words)?$")
_UNFINISHED = re.compile(r"\.(?:part(?:-frag\d+)?|ytdl|crdownload|temp\.\w+)$", re.I)


def stem(file: Location) -> str:
    return file.unpacked_name.rpartition(".")[0] or file.name


def is_hidden(file: Location, folder: Location) -> bool:
    """Whether a system or a tool left it there. A video's title can start with a dot."""
    return bool(_HIDDEN.search(file.uri.removeprefix(folder.uri))) or (
        file.name[0] == "." and file.suffix not in (*VIDEO_SUFFIXES, *SUBTITLE_SUFFIXES)
    )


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


def titles_of(video: Location) -> list[str]:
    """yt-dlp adds a format's number, as in `.f137`, to a picture that it has not merged."""
    title = folded(stem(video))
    return list(dict.fromkeys([re.sub(r"\.f\d+$", "", title), title, folded(video.name)]))


def folded(name: str) -> str:
    """macOS spells an accent in a file's name as two characters."""
    return unicodedata.normalize("NFC", name.lower())


def _as_recorded(file: Location) -> str:
    return _SOUND.sub("", _RUN.sub("", folded(stem(file))))


def before_tag(file: Location) -> str:
    return _QUALIFIER.sub("", _as_recorded(file)).rpartition(".")[0]


def title_and_language(
    file: Location, titles: Collection[str] = (), has_siblings: bool = False
) -> tuple[str, str]:
    if file.name.lower().endswith(TRANSCRIPT):
        return folded(file.name).removesuffix(TRANSCRIPT), ""
    name = _as_recorded(file)
    for title in (folded(stem(file)), name):
        if title in titles:
            return title, ""
    for separator in "._ -":
        title, _, tag = _QUALIFIER.sub("", name).rpartition(separator)
        if title in titles and (code_of(tag) or (separator == "." and _LANGUAGE.fullmatch(tag))):
            return title, tag
    title, _, tag = _QUALIFIER.sub("", name).rpartition(".")
    # With nothing else to go by, three letters are as likely a word: "the.cat" is a title.
    is_safe = has_siblings or len(re.split("[-_]", tag)[0]) != 3
    return (title, tag) if title and is_safe and code_of(tag) else (name, "")


def title_of(subtitles: Location) -> str:
    return title_and_language(subtitles)[0]


def language_of(subtitles: Location) -> str:
    return title_and_language(subtitles, [before_tag(subtitles)])[1]
