"""Subtitle files to lines of commentary: cues, then timed words, then lines."""

from lpc.errors import SourceError
from lpc.records import Line
from lpc.sources.subtitles.cues import has_cues, parse_cues
from lpc.sources.subtitles.lines import cut_lines
from lpc.sources.subtitles.transcript import parse_transcript
from lpc.sources.subtitles.words import spoken_words
from lpc.storage.location import Location
from lpc.storage.text import parse_file


def read_lines(file: Location) -> list[Line]:
    return parse_file(file, parse_lines)


def parse_lines(text: str) -> list[Line]:
    """The form is told by the content, since files are often misnamed."""
    if has_cues(text):
        cues = parse_cues(text)
    elif not (cues := parse_transcript(text)):
        raise SourceError("no timed text found; expected SRT, WebVTT or a transcript with times")
    return cut_lines(spoken_words(cues))
