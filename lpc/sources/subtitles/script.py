"""Reads subtitles as a script to speak: cue by cue, with who says each."""

import math
import re
from statistics import median

from lpc.files.location import Location
from lpc.files.text import parse_file
from lpc.records import ANALYST, CASTER, Comment, Line
from lpc.sources.subtitles import lines_of, parse_timed_text
from lpc.sources.subtitles.captions import WORD_TIME, caption_of
from lpc.sources.subtitles.cues import Cue

_LABEL = re.compile(rf"^\s*(?:{ANALYST}|{CASTER})\s?:", re.I)
_ANALYSTS = re.compile(rf"\s*(?:<v(?:\.\S+)? {ANALYST}>|{ANALYST}\s?:)", re.I)
# A sound such as [applause], or a sign of music or of a new turn. [TSM] before a name is a tag.
_NOT_SPEECH = re.compile(r"^\s*[\[(][^\])]*[\])]\s*$|\[[^\]]*[a-z][^\]]*\]|>>+|[♪♫]|^\s*- ", re.M)
# In rolling or highlighted captions, under this share of the written words are new.
LEAST_NEW_WORDS = 0.7
LAST_CUE_SECONDS, LEAST_WORD_CUES = 5, 20


def read_script(file: Location, with_sounds: bool = False) -> list[Comment]:
    return parse_file(file, lambda text: _script(text, with_sounds))


def _script(text: str, with_sounds: bool) -> list[Comment]:
    cues = sorted(parse_timed_text(text), key=lambda cue: cue.start)
    lines = lines_of(cues)
    if _are_fragments(cues, lines):
        return [Comment(*line) for line in lines]
    script = []
    next_starts = [*(cue.start for cue in cues[1:]), math.inf]
    for cue, next_start in zip(cues, next_starts, strict=False):
        typed = _LABEL.sub("", caption_of(cue).text)
        words = " ".join((typed if with_sounds else _NOT_SPEECH.sub(" ", typed)).split())
        end = cue.end or min(next_start, cue.start + LAST_CUE_SECONDS)
        speaker = ANALYST if _ANALYSTS.match("".join(cue.rows)) else None
        if any(map(str.isalnum, words)) and end > 0:
            script.append(Comment(max(0, cue.start), end, words, speaker=speaker))
    return script


def _are_fragments(cues: list[Cue], lines: list[Line]) -> bool:
    """Automatic captions repeat their words or time each one, so they are spoken by sentence."""
    sizes = [len(caption_of(cue).text.split()) for cue in cues]
    has_word_times = any(WORD_TIME.search(row) for cue in cues for row in cue.rows)
    if len(cues) < LEAST_WORD_CUES:
        return has_word_times
    new_words = sum(len(line.text.split()) for line in lines)
    return has_word_times or median(sizes) <= 1 or new_words < LEAST_NEW_WORDS * sum(sizes)
