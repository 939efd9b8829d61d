"""Cues to the words that were spoken: each once, in order, with its time."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from lpc.sources.subtitles import scripts
from lpc.sources.subtitles.captions import Caption, caption_of, stack
from lpc.sources.subtitles.cues import Cue
from lpc.sources.subtitles.emphasis import with_tags
from lpc.sources.subtitles.highlights import without_highlights
from lpc.sources.subtitles.labels import without_labels
from lpc.sources.subtitles.rolling import FLASH_SECONDS, without_repeats

SLOW_SPEECH = 1.5


class Word(NamedTuple):
    """In a script without spaces, it is one character."""

    start: float
    end: float
    text: str
    opens_cue: bool
    space: str = " "  # what is written before it
    size: float = 1
    is_inside_word: bool = False


def spoken_words(cues: list[Cue]) -> list[Word]:
    cues = _whole_words(sorted(cues, key=lambda cue: cue.start))
    cues = without_highlights(list(with_tags(cues)))
    captions = _stacked(_each_once([caption_of(cue) for cue in cues if cue.rows]), _share_screen)
    captions = list(without_labels(without_repeats(captions)))
    is_unspaced = scripts.is_unspaced("".join(caption.text.strip() for caption in captions))
    captions = _stacked(captions, lambda a, b: a.start == b.start)
    words: list[Word] = []
    before = ""
    for caption, following in pairwise([*captions, Caption(float("inf"), None, "", [])]):
        end = following.start if caption.end is None else min(caption.end, following.start)
        if is_unspaced or scripts.is_unspaced(caption.text):
            words += _characters(caption, end, before)
            before = words[-1].text if words else ""
        else:
            words += _timed_words(caption, end, str.split)
            before = ""
    return [w if w.start >= 0 else w._replace(start=0) for w in words if w.end >= 0]


def _whole_words(cues: list[Cue]) -> list[Cue]:
    """whisper.cpp can give each token a cue. Only a token that starts a word has a space."""
    tokens = [row for cue in cues for row in cue.rows if row]
    openers = sum(row[0] == " " and row[1:2].isalnum() for row in tokens)
    if 2 * openers < len(tokens) or any(" " in row.strip() for row in tokens):
        return cues
    whole: list[Cue] = []
    for cue in cues:
        text = "".join(cue.rows)
        if whole and text and not text[0].isspace():
            whole[-1] = Cue(whole[-1].start, cue.end, [whole[-1].rows[0] + text])
        elif text:
            whole.append(cue._replace(rows=[text]))
    return whole


def _each_once(captions: list[Caption]) -> list[Caption]:
    return captions[:1] + [b for a, b in pairwise(captions) if a != b or not _share_screen(a, b)]


def _share_screen(above: Caption, below: Caption) -> bool:
    """Some files give each row a cue."""
    lasts = above.end is not None and above.end - above.start > FLASH_SECONDS
    return lasts and (above.start, above.end) == (below.start, below.end)


def _stacked(
    captions: list[Caption], belong_together: Callable[[Caption, Caption], bool]
) -> list[Caption]:
    groups: list[list[Caption]] = []
    for caption in captions:
        if groups and belong_together(groups[-1][0], caption):
            groups[-1].append(caption)
        else:
            groups.append([caption])
    return list(map(stack, groups))


def _pieces(caption: Caption, end: float) -> Iterator[tuple[float, float, str]]:
    """Its text, cut at its word times, with each piece's start and the next one's."""
    text, place, start = caption.text, 0, caption.start
    for at, time in caption.times:
        # A time within a word, as karaoke has, would split it.
        if not 0 < at < len(text) or scripts.can_part(text[at - 1], text[at]):
            stop = min(max(time, start), end)
            yield start, stop, text[place:at]
            place, start = at, stop
    yield start, end, text[place:]


def _timed_words(caption: Caption, end: float, split: Callable[[str], list[str]]) -> Iterator[Word]:
    # A subtitle's end is trusted. A word's is only the next one's start, so pauses hide in it.
    end_is_known = caption.end is not None and not caption.times and not caption.is_continued
    opens_cue = not caption.is_continued
    for start, stop, piece in _pieces(caption, end):
        texts = split(piece)
        lengths = [0.15 + 0.06 * len(text) for text in texts]
        available = stop - start if end_is_known else min(stop - start, SLOW_SPEECH * sum(lengths))
        pace = available / sum(lengths) if texts else 0
        for text, length in zip(texts, lengths, strict=True):
            yield Word(round(start, 3), round(start + length * pace, 3), text, opens_cue)
            start += length * pace
            opens_cue = False


def _characters(caption: Caption, end: float, before: str) -> Iterator[Word]:
    """The words of a script without spaces, each with the space that it was written with."""
    place, timed = 0, {at for at, _ in caption.times}
    for word in _timed_words(caption, end, scripts.split):
        at = caption.text.index(word.text, place)
        gap = caption.text[place:at]
        if word.opens_cue or "\n" in gap:
            is_spaced, is_inside = not (before and scripts.touch(before, word.text)), False
        else:
            is_spaced = bool(gap)
            is_inside = not (gap or at in timed or scripts.starts_word(before or " ", word.text))
        size = scripts.size(word.text)
        yield word._replace(space=" " * is_spaced, size=size, is_inside_word=is_inside)
        place, before = at + len(word.text), word.text
