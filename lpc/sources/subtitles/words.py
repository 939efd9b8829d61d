"""Cues to the words that were spoken: each once, in order, at its own time."""

import html
import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from lpc.sources.subtitles.cues import CLOCK, Cue
from lpc.storage.text import parse_seconds, printable

# Rolling captions repeat each finished row in a cue of about 10 ms.
FLASH_SECONDS = 0.05
SLOW_SPEECH = 1.5

_WORD_TIME = re.compile(rf"<({CLOCK})>")
_TAG = re.compile(r"</?(?:[biusc]|v|em|strong|font|span|lang|ruby|rt)(?:[\s.][^<>]{0,200})?>", re.I)
_STYLE = re.compile(r"\{\\[^{}]{0,200}\}|<br\s?/?>")
_LABEL = re.compile(r"\[[^\[\]]{0,300}\]|\([^()]{0,100}\)")
_SOUNDS = "music|applause|laugh|sigh|cheer|inaudible|silence|cough|gasp|scream|chuckl|groan"
_NOT_SPEECH = re.compile(
    rf"\[[^\[\]]{{0,80}}\]|\((?:\w+ ){{0,2}}(?:{_SOUNDS})\w*(?: \w+)?\)|>>+|[♪♫]"
    r"|(?:^|(?<=\n))-(?= )",
    re.I,
)


class Word(NamedTuple):
    start: float
    end: float
    text: str
    opens_cue: bool


def spoken_words(cues: list[Cue]) -> list[Word]:
    cues = _without_repeats(sorted(cues, key=lambda cue: cue.start))
    words: list[Word] = []
    for cue, following in pairwise([*cues, Cue(float("inf"), None, [])]):
        end = following.start if cue.end is None else min(cue.end, following.start)
        words += _timed_words(cue, end)
    return [word._replace(start=max(0, word.start)) for word in words if word.end >= 0]


def _plain(text: str) -> list[str]:
    text = _STYLE.sub(" ", _TAG.sub("", _WORD_TIME.sub("", text)))
    # Twice, because YouTube escapes some forms twice.
    return _NOT_SPEECH.sub(" ", printable(html.unescape(html.unescape(text)))).split()


def _without_repeats(cues: list[Cue]) -> list[Cue]:
    """Drops the rows that rolling captions show again, and joins cues that start together."""
    plain = cache(_plain)  # each row is looked at several times
    filled = [rows for cue in cues if (rows := [row for row in cue.rows if plain(row)])]
    carried = [
        len(after) > 1 and plain(after[0]) == plain(before[-1])
        for before, after in pairwise(filled)
    ]
    flashes = sum(map(_is_flash, cues))
    has_word_times = any(_WORD_TIME.search(row) for rows in filled for row in rows)
    rolling = (
        4 * flashes >= len(cues)
        or (has_word_times and any(carried))
        or 2 * sum(carried) > max(len(carried), 2)
    )

    kept: list[Cue] = []
    last_row: list[str] = []
    for cue in cues:
        rows = cue.rows
        first = next((index for index, row in enumerate(rows) if plain(row)), None)
        if rolling and first is not None:
            # New words are always on the bottom row, so a real repetition survives.
            is_old = first + 1 < len(rows) or _is_flash(cue)
            if is_old and not _WORD_TIME.search(rows[first]) and plain(rows[first]) == last_row:
                rows = rows[first + 1 :]
        last_row = next((words for words in map(plain, reversed(rows)) if words), last_row)
        if kept and kept[-1].start == cue.start:
            earlier = kept.pop()
            ends = [end for end in (earlier.end, cue.end) if end is not None]
            earlier.rows.extend(rows)
            kept.append(Cue(cue.start, max(ends, default=None), earlier.rows))
        elif rows:
            kept.append(cue._replace(rows=list(rows)))
    return kept


def _is_flash(cue: Cue) -> bool:
    return cue.end is not None and cue.end - cue.start <= FLASH_SECONDS


def _timed_words(cue: Cue, end: float) -> Iterator[Word]:
    # A label can have word times inside it, which would cut it in two.
    pieces = _WORD_TIME.split(
        _LABEL.sub(lambda own: _WORD_TIME.sub("", own[0]), "\n".join(cue.rows))
    )
    starts = [cue.start]
    for clock in pieces[1::2]:
        starts.append(min(max(parse_seconds(clock), starts[-1]), end))
    # A subtitle's own end is trusted. A word's is only the next one's start, so pauses hide in it.
    end_is_known = cue.end is not None and len(pieces) == 1
    opens_cue = True
    for piece, (start, stop) in zip(pieces[::2], pairwise([*starts, end]), strict=True):
        texts = _plain(piece)
        lengths = [0.15 + 0.06 * len(text) for text in texts]
        available = stop - start if end_is_known else min(stop - start, SLOW_SPEECH * sum(lengths))
        pace = available / sum(lengths) if texts else 0
        for text, length in zip(texts, lengths, strict=True):
            yield Word(round(start, 3), round(start + length * pace, 3), text, opens_cue)
            start += length * pace
            opens_cue = False
