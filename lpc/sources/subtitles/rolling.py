"""Drops the words that captions show again as their rows roll up, grow or slide along.

A speaker repeats words too, so each kind of repeat is dropped only from a file that is full of it.
"""

from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, islice, pairwise
from typing import NamedTuple

from lpc.sources.subtitles import scripts
from lpc.sources.subtitles.captions import Caption
from lpc.sources.subtitles.cues import TOUCH_SECONDS

# Rolling captions repeat each finished row in a cue of about 10 ms.
FLASH_SECONDS = 0.05
# A cue that is replaced this soon was not there to be read whole.
QUICK_SECONDS = 1
LEAST_REPEATS = 3
# More than fit on a screen. They bound the work on a cue of any length.
MAX_ROWS, MAX_WORDS = 8, 200


class Screen(NamedTuple):
    """A caption's words, without case and punctuation, which live captions add late."""

    caption: Caption
    rows: list[list[str]]
    words: list[str]

    def row_starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.rows[:-1]))]


def without_repeats(captions: list[Caption]) -> list[Caption]:
    """A caption that adds nothing is left out. One that was empty stays, to end the one before."""
    screens = list(map(_screen, captions))
    shown = [screen for screen in screens if screen.words]
    repeats = _repeats(shown)
    kept = []
    for screen in screens:
        count = next(repeats, 0) if screen.words else 0
        if not count:
            kept.append(screen.caption)
        elif count < len(screen.words):
            word = next(islice(scripts.WORD.finditer(screen.caption.text), count - 1, None))
            rest = screen.caption.after(word.end())
            kept.append(rest._replace(is_continued=count not in screen.row_starts()))
    return kept


def _screen(caption: Caption) -> Screen:
    rows = [
        [word.strip(scripts.PUNCTUATION) for word in words]
        for row in caption.text.lower().split("\n")
        if (words := scripts.split(row))
    ]
    return Screen(caption, rows, rows[0] if len(rows) == 1 else list(chain(*rows)))


def _repeats(screens: list[Screen]) -> Iterator[int]:
    """How many of each screen's first words are old."""
    pairs = list(pairwise(screens))
    grown, slid = [], 0
    for before, after in pairs:
        if after.words[0] not in before.words or after.words == before.words:
            continue
        count = _overlap(before, after, before.row_starts())
        if count in (0, len(after.words)):
            count = _slid(before, after)
            slid += count not in after.row_starts() and _variety(after.words[:count]) >= 2
        elif count not in after.row_starts():
            variety = _variety(after.words[:count])
            if variety >= 3 or after.caption.start - before.caption.start < QUICK_SECONDS:
                grown.append(variety)
    if slid >= LEAST_REPEATS and 3 * slid > len(pairs) and 2 * (slid + len(grown)) > len(pairs):
        return chain([0], (_slid(*pair) for pair in pairs))
    mostly_grows = len(grown) >= max(LEAST_REPEATS, len(pairs) / 3) or len(grown) == len(pairs) > 1
    if mostly_grows and max(grown) > 1:
        return chain([0], (_grown(*pair) for pair in pairs))
    return _rolled(screens) if _rolls(screens) else iter([])


def _variety(words: list[str]) -> float:
    return sum(map(scripts.size, set(words)))


def _overlap(before: Screen, after: Screen, starts: Iterable[int]) -> int:
    """The longest ending of one screen, from any of these places, that opens the next."""
    for start in starts:
        count = len(before.words) - start
        if count <= MAX_WORDS and before.words[start:] == after.words[:count]:
            return count
    return 0


def _slid(before: Screen, after: Screen) -> int:
    earliest = max(0, len(before.words) - len(after.words) + 1)
    return _overlap(before, after, range(earliest, len(before.words)))


def _grown(before: Screen, after: Screen) -> int:
    count = _overlap(before, after, before.row_starts())
    # Every row starts as one word, so a lone word that comes twice was spoken twice.
    is_held = _touch(before, after) and sum(map(scripts.size, after.words)) >= 2
    return count if count < len(after.words) or is_held else 0


def _touch(before: Screen, after: Screen) -> bool:
    end = before.caption.end
    return end is not None and after.caption.start - end <= TOUCH_SECONDS


def _rolls(screens: list[Screen]) -> bool:
    carried = flashes = 0
    for before, after in pairwise(screens):
        counts = range(1, min(len(after.rows), MAX_ROWS))
        carried += any(after.rows[:count] == before.rows[-count:] for count in counts)
        flashes += _is_flash(after.caption) and after.rows[-1] == before.rows[-1]
    return (
        4 * flashes >= len(screens)
        or 2 * carried > max(len(screens) - 1, 2)
        or (carried > 0 and any(screen.caption.times for screen in screens))
    )


def _rolled(screens: list[Screen]) -> Iterator[int]:
    said: list[list[str]] = []
    for before, screen in zip([*screens[:1], *screens], screens, strict=False):
        caption, rows = screen.caption, screen.rows
        # New words are always on the bottom row, so a real repetition survives.
        may_be_old = len(rows) - bool(caption.text.rpartition("\n")[2].strip())
        if _is_flash(caption) or (len(rows) < len(before.rows) and _touch(before, screen)):
            may_be_old = len(rows)
        if caption.times:  # and a row with word times is new
            above = caption.text[: caption.times[0][0]].split("\n")[:-1]
            may_be_old = sum(bool(row.strip()) for row in above)
        counts = range(min(may_be_old, MAX_ROWS), 0, -1)
        old = next((count for count in counts if rows[:count] == said[-count:]), 0)
        said += rows[old:]
        yield sum(map(len, rows[:old]))


def _is_flash(caption: Caption) -> bool:
    return caption.end is not None and caption.end - caption.start <= FLASH_SECONDS
