"""Writes commentary as SRT, WebVTT and JSON Lines, and reads the last back."""

import hashlib
import html
import json
import os
import posixpath
import re
from collections import Counter
from collections.abc import Sequence

from pydantic import TypeAdapter, ValidationError

from lpc.errors import SourceError, UsageError
from lpc.files.location import Location
from lpc.files.text import json_lines, parse_file
from lpc.outputs import chapters
from lpc.records import Chapter, Comment, Source
from lpc.storage.receipts import (
    Subject,
    is_generated,
    require_replaceable,
    set_aside,
    was_made_by,
    write_receipt,
    write_with_receipt,
)

KEYS = ("start", "end", "text", "evidence", "by")


def _timing(comment: Comment, mark: str) -> str:
    def clock(seconds: float) -> str:
        whole, milliseconds = divmod(round(seconds * 1000), 1000)
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{mark}{milliseconds:03}"

    return f"{clock(comment.start)} --> {clock(comment.end)}"


def _one_row(text: str) -> str:
    return " ".join(text.split())


def inert(text: str) -> str:
    """SRT has no escapes. A zero-width space stops a player from seeing a tag or a timing."""
    return re.sub(r"<(?=[/a-zA-Z])|\{(?=\\)|--(?=>)", "\\g<0>\u200b", _one_row(text))


def to_srt(comments: list[Comment], before: int = 0) -> str:
    """In each format, `before` is how many lines the file already has."""
    return "".join(
        f"{n}\n{_timing(c, ',')}\n{f'{c.speaker}: ' * bool(c.speaker)}{inert(c.text)}\n\n"
        for n, c in enumerate(comments, before + 1)
    )


def to_vtt(comments: list[Comment], before: int = 0) -> str:
    return "WEBVTT\n\n" * (not before) + "".join(
        f"{_timing(c, '.')}\n{f'<v {c.speaker}>' * bool(c.speaker)}"
        f"{html.escape(_one_row(c.text), quote=False)}\n\n"
        for c in comments
    )


def to_json_lines(comments: list[Comment], before: int = 0) -> str:
    rows = (
        {key: getattr(c, key) for key in (*KEYS, *["speaker"] * bool(c.speaker))} for c in comments
    )
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


FORMATS = {".srt": to_srt, ".vtt": to_vtt, ".jsonl": to_json_lines}


def possible_stems(source: Source) -> list[str]:
    is_file = source.kind not in ("frames", "images")
    bare = re.sub(r"(?i)(?<=[^/])\.[^./]+(\.gz)?$", "", source.name) if is_file else source.name
    part = "" if source.period is None else f"-period{source.period}"
    names = [posixpath.basename(bare), bare, source.name, f"{bare}-{source.key}"]
    return [name + part for name in names]


def output_stems(sources: list[Source]) -> dict[str, str]:
    """Each source's stem, with as much more of its name as it takes to tell it from the others."""
    uses = Counter(
        name for source in sources for name in {c.lower() for c in possible_stems(source)}
    )
    return {
        s.key: next(name for name in possible_stems(s) if uses[name.lower()] == 1) for s in sources
    }


def read_comments(file: Location) -> list[Comment]:
    """From JSON Lines."""

    def parse(text: str) -> list[Comment]:
        rows = (row for _, row in json_lines(text))
        return sorted(TypeAdapter(list[Comment]).validate_python(list(rows)), key=lambda c: c.start)

    try:
        return parse_file(file, parse) if file.info().size else []
    except (SourceError, ValidationError) as error:
        raise UsageError(f"{file} is not commentary: {error}") from None


def output_files(folder: Location, stem: str, has_chapters: bool = False) -> list[Location]:
    return [folder / f"{stem}{suffix}" for suffix in (*FORMATS, *chapters.SUFFIXES * has_chapters)]


def write_commentary(
    folder: Location, stem: str, comments: list[Comment], subject: Subject
) -> None:
    for file, render in zip(output_files(folder, stem), FORMATS.values(), strict=True):
        write_with_receipt(file, render(comments, 0).encode(), subject)


def write_chapters(
    folder: Location, stem: str, marks: Sequence[Chapter], end: float, subject: Subject
) -> None:
    texts = chapters.to_list(marks), chapters.to_metadata(marks, end)
    for suffix, text in zip(chapters.SUFFIXES, texts, strict=True):
        write_with_receipt(folder / f"{stem}{suffix}", text.encode(), subject)


class GrowingCommentary:
    """Local files that gain each line as it is said, so that other programs can follow them."""

    def __init__(self, folder: Location, stem: str, subject: Subject) -> None:
        self.folder, self.stem, self.subject = folder, stem, subject
        self.formats = [
            (folder / f"{stem}{suffix}", render, hashlib.sha256())
            for suffix, render in FORMATS.items()
        ]
        self.comments: list[Comment] = []
        for file in output_files(folder, stem, has_chapters=True):
            require_replaceable(file, subject)

    def append(self, comment: Comment) -> None:
        if not (before := len(self.comments)):
            # Its log may have been used again, and then the earlier cast cannot be made anew.
            for file in filter(Location.exists, output_files(self.folder, self.stem, True)):
                set_aside(file)
            os.makedirs(self.folder.path, exist_ok=True)
        for file, render, hashed in self.formats:
            hashed.update(data := render([comment], before).encode())
            with open(file.path, "ab") as stream:
                stream.write(data)
            write_receipt(file, [hashed.hexdigest()], self.subject)
        self.comments.append(comment)

    def finish(self, marks: Sequence[Chapter]) -> None:
        if self.comments:
            write_chapters(self.folder, self.stem, marks, self.comments[-1].end, self.subject)


def finished_lines(
    folder: Location, stem: str, recipe: str | None, source: Source, is_voiced: bool
) -> int | None:
    """How many lines a source has, if all of its files are there and were made by this recipe."""
    files = output_files(folder, stem, has_chapters=source.kind == "events")
    if recipe is None or not all(was_made_by(file, recipe) for file in files):
        return None
    voiced = (folder / f"{stem}.voiced{suffix}" for suffix in (".mp4", ".mkv", ".m4a"))
    if is_voiced and not any(file.exists() and is_generated(file) for file in voiced):
        return None
    return (folder / f"{stem}.jsonl").read_bytes().count(b"\n")
