"""Subtitle files to lines of commentary: cues, then timed words, then lines."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from statistics import median

from lpc.errors import SourceError
from lpc.files.location import Location
from lpc.files.text import parse_file, printable
from lpc.limits import RECORDING_SECONDS
from lpc.records import Line
from lpc.sources.subtitles import ass, cues, json_forms, tables, transcript, xml_forms
from lpc.sources.subtitles.cues import Cue
from lpc.sources.subtitles.lines import cut_lines
from lpc.sources.subtitles.words import spoken_words

CHAPTER_SECONDS = 45


def read_lines(file: Location) -> list[Line]:
    return parse_file(file, parse_lines)


def parse_lines(text: str) -> list[Line]:
    return lines_of(parse_timed_text(text))


def parse_timed_text(text: str) -> list[Cue]:
    # lpc's SRT has a zero-width space after a bracket that was typed as text, and opens no tag.
    text = text.replace("<\u200b", "&lt;").replace("{\u200b", "&#123;")
    parser = _parser(text := printable(text))
    found = (parser or transcript.parse_transcript)(text)
    if not found and not parser:
        raise SourceError("no timed text found; docs/data.md lists the forms of subtitles")
    return found


def lines_of(found: list[Cue]) -> list[Line]:
    times = (time for cue in found for time in (cue.start, cue.end or 0))
    if not all(-RECORDING_SECONDS < time < RECORDING_SECONDS for time in times):
        raise SourceError(f"a time is past the limit of {RECORDING_SECONDS // 3600} hours")
    return cut_lines(spoken_words(found))


def is_timed_text(head: str) -> bool:
    """Whether a file that starts like this holds subtitles."""
    if _parser(head):
        return True
    starts = [cue.start for cue in transcript.parse_transcript(head)]
    gaps = [after - before for before, after in pairwise(starts)]
    # A list of chapters has the same form, with minutes between its rows.
    return len(gaps) > 0 and median(gaps) < CHAPTER_SECONDS


def _parser(text: str) -> Callable[[str], list[Cue]] | None:
    """The form is told by the content, since files are often misnamed."""
    if json_forms.is_timed(text):
        return json_forms.parse
    if xml_forms.OPENING.match(text):
        return xml_forms.parse
    if cues.has_cues(text):
        return cues.parse_cues
    if ass.OPENING.search(text):
        return ass.parse
    if transcript.CONSOLE_ROW.search(text):
        return transcript.parse_console
    if layout := tables.layout_of(text):
        return partial(tables.parse, layout=layout)
    return transcript.parse_lrc if transcript.LRC_ROW.search(text) else None
