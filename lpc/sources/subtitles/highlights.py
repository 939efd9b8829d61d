"""Joins the cues that show one sentence again and again, each with the next word highlighted."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from lpc.sources.subtitles import scripts
from lpc.sources.subtitles.captions import TAG, WORD_TIME
from lpc.sources.subtitles.cues import TOUCH_SECONDS, Cue, with_word_times

# The longest silence between two words of a highlighted sentence.
GAP_SECONDS = 10
FASTEST_WORD_SECONDS = 0.12

_MARKUP = re.compile(f"({TAG.pattern})", re.I)


class Step(NamedTuple):
    cue: Cue
    place: int | None  # of the highlighted word's first letter, not counting spaces


def without_highlights(cues: list[Cue]) -> list[Cue]:
    """A highlight's times become word times."""
    if not any(TAG.search(row) for cue in cues for row in cue.rows):
        return list(_held(cues)) if _has_lost_its_tags(cues) else cues
    passes: list[list[Step]] = []
    for _, alike in groupby(cues, lambda cue: "".join(_plain(cue).split())):
        same = list(alike)
        passes += _passes(same) if len(same) > 1 else [[Step(same[0], None)]]
    moving = list(map(_moves, passes))
    # One marked word is stress, unless the file's other sentences are highlighted.
    is_highlighted = 2 * sum(moving) > sum(len(steps) > 1 for steps in passes)
    joined: list[Cue] = []
    for steps, moves in zip(passes, moving, strict=True):
        if moves or (is_highlighted and len(steps) > 1 and len(_marked(steps)) == 1):
            joined.append(_joined(steps))
        else:
            joined += [step.cue for step in steps]
    return joined


def _marked(steps: list[Step]) -> list[str]:
    return [text for step in steps if TAG.search(text := "\n".join(step.cue.rows))]


def _moves(steps: list[Step]) -> bool:
    return any(step.place is not None for step in steps) and len(set(_marked(steps))) > 1


def _has_lost_its_tags(cues: list[Cue]) -> bool:
    """Converters drop tags. What is left repeats each sentence faster than anyone can say it."""
    hasty = sum(
        after.start - before.start < FASTEST_WORD_SECONDS * (_size(after) - 1)
        for before, after in pairwise(cues)
        if before.rows == after.rows
    )
    return hasty >= max(3, len(cues) / 3)


def _size(cue: Cue) -> float:
    return sum(map(scripts.size, scripts.split(_plain(cue))))


def _held(cues: list[Cue]) -> Iterator[Cue]:
    """One cue for each stretch in which the screen does not change."""
    shown = cues[0]
    for before, cue in pairwise(cues):
        until = before.start + GAP_SECONDS if before.end is None else before.end + TOUCH_SECONDS
        if cue.rows == before.rows and cue.start <= until and _size(cue) > 1:
            shown = shown._replace(end=cue.end)
        else:
            yield shown
            shown = cue
    yield shown


def _plain(cue: Cue) -> str:
    return WORD_TIME.sub("", TAG.sub("", "\n".join(cue.rows)))


def _styles(cue: Cue) -> list[str]:
    """For each letter, the tags that came last before it."""
    styles, tags = list[str](), ""
    for index, part in enumerate(_MARKUP.split(WORD_TIME.sub("", "\n".join(cue.rows)))):
        if index % 2:
            tags += part
        elif letters := len("".join(part.split())):
            styles += [tags] * letters
            tags = ""
    return styles


def _passes(cues: list[Cue]) -> Iterator[list[Step]]:
    """Each pass of the highlight through the text. If it goes back, the text is said again."""
    steps: list[Step] = []
    first, latest, place, end = list[str](), list[str](), 0, cues[0].start
    for cue in cues:
        styles = _styles(cue)
        is_lit = len(set(styles)) > 1
        changed = [n for n, (a, b) in enumerate(zip(latest, styles, strict=False)) if a != b]
        goes_on = is_lit and bool(changed) and changed[0] >= place and styles != first
        gap = cue.start - end if cue.end is not None else 0
        if gap > (GAP_SECONDS if goes_on else TOUCH_SECONDS) or (is_lit and first and not goes_on):
            yield steps
            steps, first, latest, place = [], [], [], 0
        elif goes_on:
            place = changed[-1]
            while place > changed[0] and styles[place - 1] == styles[place]:
                place -= 1
        if is_lit:
            first, latest = first or styles, styles
        steps.append(Step(cue, place if is_lit else None))
        end = max(end, cue.end or cue.start)
    yield steps


def _joined(steps: list[Step]) -> Cue:
    text, start = scripts.closed_up(_plain(steps[0].cue)), steps[0].cue.start
    letters = [index for index, character in enumerate(text) if not character.isspace()]
    times = {letters[place]: cue.start for cue, place in reversed(steps) if place} | {0: start}
    places = sorted(times)
    words = [(times[a], text[a:b]) for a, b in zip(places, [*places[1:], None], strict=True)]
    ends = [cue.end for cue, _ in steps if cue.end is not None]
    return with_word_times(start, max(ends, default=None), words)
