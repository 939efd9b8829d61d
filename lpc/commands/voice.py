"""`lpc voice`: speaks any subtitle file, over a video or as audio alone."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from lpc.errors import SourceError, UsageError
from lpc.files.location import Location, PathLike
from lpc.files.text import clock, counted
from lpc.outputs import chapters
from lpc.outputs.commentary import read_comments
from lpc.outputs.remux import AUDIO, FORMATS, suffix_for
from lpc.outputs.summary import Result
from lpc.outputs.voice import Speakers, require_voices, write_voiced
from lpc.progress import progress
from lpc.records import ANALYST
from lpc.settings import CommentateSettings, VoiceSettings, resolve, validate
from lpc.sources.file_names import VIDEO_SUFFIXES, stem
from lpc.sources.names import pronunciations, read_names
from lpc.sources.subtitles.script import read_script
from lpc.sources.video.container import length_of
from lpc.storage.receipts import Subject, receipt_for, require_replaceable, subject_of


@dataclass(frozen=True)
class Spoken(Result):
    file: str
    lines: int
    too_late: int  # lines that start after the video has ended
    overruns: list[float]  # the starts of lines that are too long for their time

    def rows(self) -> Iterator[str]:
        yield f"Spoke {counted(self.lines, 'line')} into {self.file}"
        if self.too_late:
            yield f"  Left out {counted(self.too_late, 'line')} after the end of the video."
        if self.overruns:
            times = ", ".join(map(clock, self.overruns[:10]))
            yield (
                f"  {counted(len(self.overruns), 'line')} ran into the next or past the end, even "
                f"at speed. Shorten what starts at {times}."
            )


def voice(
    video: PathLike | None,
    subtitles: PathLike,
    out: PathLike,
    *,
    config: PathLike | None = None,
    **settings: Any,
) -> Spoken:
    """`out` is a file or a folder. With no `video`, it gets the speech alone."""
    validate(VoiceSettings, settings)
    # A config file serves `commentate` too, so it may have that command's other settings.
    chosen = resolve(CommentateSettings, None, config, settings)
    text, picture = Location.of(subtitles), None if video is None else Location.of(video)
    for file in filter(None, (picture, text)):
        if file.info().kind != "file":
            raise UsageError(f"{file} is not a file")
    if text.suffix in VIDEO_SUFFIXES:
        raise UsageError(f"{text} is a video; the order is VIDEO SUBTITLES OUT")
    is_lpcs = text.suffix == ".jsonl" and receipt_for(text).exists()
    script = read_comments(text) if is_lpcs else read_script(text)
    try:
        length = length_of(picture) if picture else math.inf
    except SourceError as error:
        raise SourceError(f"{picture}: {error}") from error
    lines = [replace(line, end=min(line.end, length)) for line in script if line.start < length]
    if not lines:
        raise SourceError(f"{text} has nothing to say{' within the video' * bool(script)}")
    target = _target(Location.of(out), text, picture)
    if target == picture:
        raise UsageError(f"{target} is the video itself; give another OUT")
    # In a folder, two games' subtitles of one name must not replace each other's voice-over.
    named_by = target if target == Location.of(out) else text
    subject = subject_of(named_by) if receipt_for(named_by).exists() else Subject(text.uri)
    require_replaceable(target, subject)
    target.parent.require_writable()
    listed = text.parent / f"{stem(text)}{chapters.LIST_SUFFIX}"
    marks = chapters.read_chapters(listed) if listed.exists() else []
    sounds = pronunciations(read_names(chosen.names))
    require_voices(chosen, has_analyst=any(line.speaker == ANALYST for line in lines))
    with progress("voice") as update:
        speech = Speakers(chosen).voice_over(lines, sounds, may_overrun=True)
        speech.limit = length
        speech.on_line = lambda line: update(line.start / speech.end, line.text[:40])
        write_voiced(picture, target, speech, marks, subject)
    return Spoken(target.uri, len(lines), len(script) - len(lines), speech.overruns)


def _target(out: Location, text: Location, picture: Location | None) -> Location:
    usual = suffix_for(picture) if picture else next(iter(AUDIO))
    if out.is_folder() or not out.suffix:
        return out / f"{stem(text)}.voiced{usual}"
    allowed = sorted({usual, ".mkv"} & FORMATS.keys()) if picture else list(AUDIO)
    if out.suffix not in allowed:
        raise UsageError(f"{out} must be a folder, or end in {' or '.join(allowed)}")
    return out
