"""Reads ASS and SSA files, with their styles as tags and their karaoke as word times."""

import re
import warnings

from lpc.errors import SourceError
from lpc.sources.subtitles.cues import Cue, style_tag, with_word_times

OPENING = re.compile(r"^\[(?:Script Info|Events|V4\+? Styles)\]", re.I | re.M)

_BLOCK = re.compile(r"\{([^{}]*)\}")
_KARAOKE = re.compile(r"\\(?:k[fo]?|K)(\d{1,6})")


def parse(text: str) -> list[Cue]:
    from pysubs2 import Pysubs2Error, SSAFile

    try:
        with warnings.catch_warnings(action="error"):  # it warns of what it cannot read
            events = SSAFile.from_string("\n".join(text.splitlines()), "ass").get_text_events()
    except (Pysubs2Error, ValueError, LookupError, Warning) as error:
        raise SourceError(f"it is not valid ASS ({error})") from error
    # A line is often drawn twice, on two layers, for an outline.
    spoken = {(event.start, event.end, event.plaintext): event.text for event in events}
    return [_cue(a / 1000, max(a, b) / 1000, written) for (a, b, _), written in spoken.items()]


def _cue(start: float, end: float, written: str) -> Cue:
    first, *rest = _BLOCK.split(re.sub(r"\\[nN]", "\n", written).replace(r"\h", " "))
    words, time, following = [(start, first)], start, start
    for block, text in zip(rest[::2], rest[1::2], strict=True):
        for hundredths in _KARAOKE.findall(block):
            time, following = following, following + int(hundredths) / 100
        style = _KARAOKE.sub("", block)
        words += [(start, style_tag(style) if style else ""), (time, text)]
    return with_word_times(start, end, words)
