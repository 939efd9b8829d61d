"""Blanks what captions say besides speech: sounds, speakers' names and marks of a new turn."""

import re
from collections.abc import Iterable, Iterator

from lpc.sources.subtitles.captions import Caption
from lpc.sources.subtitles.cues import CUE_BREAK
from lpc.sources.subtitles.sounds import bare_labels, sound_labels
from lpc.sources.subtitles.speakers import speaker_tags

_LEFT_OVER = re.compile(
    rf">>+|[\n{CUE_BREAK}] {{0,40}}[-\u2013\u2014](?=\s|[A-Z])"  # a new turn
    r"|(?<=[.!?] )-(?= ?[A-Z])"  # and one in the same row
    r"|[♪♫♬♩🎵🎶¶][\ufe0f~\u301c\uff5e]?"
    rf"|{CUE_BREAK}[ *#~]{{1,40}}(?={CUE_BREAK}|$)"  # other marks of music, alone in a cue
    rf"|\n[:\uff1a]|{CUE_BREAK} ?\n+[.,!。]"  # the punctuation that followed a label
)
_STRANDED = re.compile(r"(?<=\w)( \n{3,})([.,!?])(?!\S)")


def without_labels(captions: list[Caption]) -> Iterator[Caption]:
    """A label gives way to as many row ends, so that every word keeps its place and its time."""
    text = "".join(("\t" if c.is_continued else CUE_BREAK) + c.text for c in captions)
    text = _blanked(text, sound_labels(text))
    text = _blanked(text, bare_labels(text))
    text = _blanked(text, speaker_tags(text))
    text = _blanked(text, (found.span() for found in _LEFT_OVER.finditer(text)))
    if " \n" in text:  # "Done (laughs)." keeps its full stop
        text = _STRANDED.sub(r"\2\1", text)
    place = 1
    for caption in captions:
        spoken = text[place : place + len(caption.text)]
        yield caption if spoken == caption.text else caption._replace(text=spoken)
        place += len(spoken) + 1


def _blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    parts, place = [], 0
    for start, end in sorted(spans):
        parts += [text[place:start], "\n" * (end - start)]
        place = end
    return "".join([*parts, text[place:]])
