"""A cue without its markup: plain text, and the places in it that have times."""

import html
import re
from typing import NamedTuple

from lpc.files.text import parse_seconds, printable
from lpc.sources.subtitles import scripts
from lpc.sources.subtitles.cues import CLOCK, Cue

WORD_TIME = re.compile(rf"<({CLOCK})>")
TAG = re.compile(
    r"<r[tp]>[^<>]{0,100}</r[tp]>"  # a reading printed above a word
    r"|</?(?:[biusc]|v|em|strong|mark|font|span|lang|ruby|rt)(?:[\s.][^<>]{0,200})?>"
    r"|&lt;/?[biu]&gt;|\{/?[biu]\}|\{\\[^{}]{0,200}\}",
    re.I,
)
_BREAK = re.compile(r"<br\s?/?>|[\r\x1c-\x1e]", re.I)


class Caption(NamedTuple):
    start: float
    end: float | None
    text: str
    times: list[tuple[int, float]]  # each place in the text that has a time
    is_continued: bool = False  # it adds words to a row that was already shown

    def after(self, place: int) -> Caption:
        times = [(at - place, time) for at, time in self.times if at >= place]
        return self._replace(text=self.text[place:], times=times)


def stack(captions: list[Caption]) -> Caption:
    """One caption, with the rows of them all."""
    if len(captions) == 1:
        return captions[0]
    times, place = list[tuple[int, float]](), 0
    for caption in captions:
        times += [(place + at, time) for at, time in caption.times]
        place += len(caption.text) + 1
    return captions[0]._replace(
        end=max((caption.end for caption in captions if caption.end is not None), default=None),
        text="\n".join(caption.text for caption in captions),
        times=times,
    )


def caption_of(cue: Cue) -> Caption:
    first, *rest = WORD_TIME.split(_BREAK.sub("\n", TAG.sub("", "\n".join(cue.rows))))
    parts, times = [_decoded(first)], list[tuple[int, float]]()
    place = len(parts[0])
    for clock, piece in zip(rest[::2], rest[1::2], strict=True):
        times.append((place, parse_seconds(clock)))
        parts.append(_decoded(piece))
        place += len(parts[-1])
    return Caption(cue.start, cue.end, "".join(parts), times)


def _decoded(text: str) -> str:
    # Twice, because YouTube escapes some forms twice.
    return scripts.closed_up(printable(html.unescape(html.unescape(text))))
