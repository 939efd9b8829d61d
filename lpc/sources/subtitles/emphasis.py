"""Turns a highlight in plain text, such as capitals, stars or brackets, into a tag."""

import re
from collections.abc import Iterator
from itertools import groupby

from lpc.sources.subtitles.cues import Cue

_MARKS = "*_[]"
_MARK = re.compile(f"[{re.escape(_MARKS)}]")


def with_tags(cues: list[Cue]) -> Iterator[Cue]:
    for _, alike in groupby(cues, lambda cue: _MARK.sub("", " ".join(cue.rows)).lower()):
        same = list(alike)
        yield from _tagged(same) if len(same) > 1 else same


def _tagged(cues: list[Cue]) -> list[Cue]:
    """Cues with the same words. Only a mark that moves from word to word is a highlight."""
    texts = [" ".join(cue.rows).split() for cue in cues]
    if len(set(map(len, texts))) > 1:
        return cues
    plain = [min(forms, key=_emphasis) for forms in zip(*texts, strict=True)]
    marked = [
        [place for place, word in enumerate(words) if _is_marked(word, plain[place])]
        for words in texts
    ]
    if any(len(places) > 1 for places in marked) or len({*map(tuple, marked)} - {()}) < 2:
        return cues
    return [
        cue._replace(rows=[" ".join(f"<u>{w}</u>" if n in lit else w for n, w in enumerate(plain))])
        for cue, lit in zip(cues, marked, strict=True)
    ]


def _emphasis(word: str) -> tuple[int, int]:
    return len(word), sum(map(str.isupper, word))


def _is_marked(word: str, plain: str) -> bool:
    return word != plain and (word.isupper() or word[0] in _MARKS)
