"""Cuts timed words into lines of sentence size, and finds the line being spoken at a time."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, chain, pairwise

from lpc.records import Line
from lpc.sources.subtitles.words import Word

PAUSE_SECONDS = 0.8
# A sentence that its punctuation marks may run longer than a stretch of bare words.
MAX_WORDS, MAX_SENTENCE_WORDS = 16, 30
MIN_WORDS = 4
MIN_SECONDS = 0.001
MAX_UNSPACED_SECONDS = 10
CUES_PER_STRAY_MARK = 20

_SENTENCE_END = re.compile(
    r"[.!?…\u3002\uff01\uff1f\u061f\u0964\u104b\u17d4][\"'\u201d\u2019)」』\uff09]*$"
)
_COMMAS = (",", ";", ":", "、", "\uff0c", "\uff1a", "\uff1b")
_ABBREVIATION = re.compile(r"(?:mrs?|ms|dr|st|vs|lvl|e\.g|i\.e)\.", re.I)
_CLAUSE_STARTS = frozenset(["and", "but", "so", "because", "okay", "oh", "now", "then", "alright"])


def cut_lines(words: list[Word]) -> list[Line]:
    lines: list[Line] = []
    for sentence in _sentences(words):
        limit = MAX_SENTENCE_WORDS if _ends_sentence(sentence[-1]) else MAX_WORDS
        for piece in chain.from_iterable(map(_cut_at_cues, _pieces(sentence, limit))):
            text = "".join([word.space + word.text for word in piece]).lstrip()
            if not any(map(str.isalnum, text)):  # Whisper writes "..." for silence
                continue
            start = max(piece[0].start, lines[-1].end if lines else 0.0)
            end = max(piece[-1].end, round(start + MIN_SECONDS, 3))
            lines.append(Line(start, end, text))
    return lines


def line_at(lines: list[Line], time: float) -> int | None:
    index = bisect_right(lines, time, key=lambda line: line.start) - 1
    return index if index >= 0 and time < lines[index].end else None


def _ends_sentence(word: Word) -> bool:
    return bool(_SENTENCE_END.search(word.text)) and not _ABBREVIATION.fullmatch(word.text)


def _is_unspaced(words: list[Word]) -> bool:
    return 2 * sum(word.size < 1 for word in words) > len(words)


def _cues_are_sentences(words: list[Word]) -> bool:
    """Subtitles that leave out full stops mark their sentences with cues instead."""
    openers = [word.text for word in words if word.opens_cue]
    if _is_unspaced(words):
        # Scripts without spaces often keep only their question and exclamation marks.
        stops = sum(word.text.endswith(("。", ".")) for word in words)
        return 4 * stops < len(openers) <= sum(word.size for word in words) / 2
    if any(text[0].islower() for text in openers):
        return False
    return CUES_PER_STRAY_MARK * sum(map(_ends_sentence, words)) <= len(openers)


def _sentences(words: list[Word]) -> Iterator[list[Word]]:
    cues_are_sentences = _cues_are_sentences(words)
    sentence: list[Word] = []
    for word in words:
        if sentence and (
            _ends_sentence(sentence[-1])
            or word.start - sentence[-1].end >= PAUSE_SECONDS
            or (word.opens_cue and cues_are_sentences)
        ):
            yield sentence
            sentence = []
        sentence.append(word)
    if sentence:
        yield sentence


def _pieces(words: list[Word], limit: int) -> Iterator[list[Word]]:
    start = 0
    sizes = [0, *accumulate(word.size for word in words)]  # of all before each place
    while sizes[-1] - sizes[start] > limit:
        longest = min(sizes[start] + limit, sizes[-1] - MIN_WORDS)
        places = range(bisect_left(sizes, sizes[start] + MIN_WORDS), bisect_right(sizes, longest))
        cut = max(places, key=lambda place: (_break_strength(words, place), place))
        yield words[start:cut]
        start = cut
    yield words[start:]


def _cut_at_cues(words: list[Word]) -> Iterator[list[Word]]:
    """Without spaces the count of words is a guess, so time bounds a line too."""
    start = 0
    if words[-1].end - words[0].start > MAX_UNSPACED_SECONDS and _is_unspaced(words):
        openings = [place for place, word in enumerate(words) if place and word.opens_cue]
        for place, following in pairwise([*openings, len(words)]):
            if words[following - 1].end - words[start].start > MAX_UNSPACED_SECONDS:
                yield words[start:place]
                start = place
    yield words[start:]


def _break_strength(words: list[Word], place: int) -> float:
    """How natural a cut before this word is, in seconds of pause."""
    before, after = words[place - 1], words[place]
    return (
        round(after.start - before.end, 2)
        + 0.5 * before.text.endswith(_COMMAS)
        + 0.2 * (after.text.lower() in _CLAUSE_STARTS)
        + 0.15 * after.opens_cue
        - 0.1 * (not after.space)
        - after.is_inside_word
    )
