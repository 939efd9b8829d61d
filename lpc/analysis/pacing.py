"""When to speak, for every model: one line at a time, at a speaking pace, and nothing twice."""

import math
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from lpc.analysis.sayable import word_count
from lpc.records import Comment
from lpc.settings import CommentateSettings

SHORTEST_LINE_SECONDS = 1.2
BREATH_SECONDS = 0.3
REPEAT_AFTER_SECONDS = 600
# Two lines that share this much of their words are the same line.
SAME_WORDS = 0.7
ESSENTIAL = math.inf

Offer = tuple[str, list[dict[str, Any]]]  # a line and its evidence


class Cue(NamedTuple):
    """A chance to speak."""

    time: float
    patience: float  # how long it stays worth saying. The most patient goes first.
    # Given the time and the latest comments: what could be said, best first. Maybe nothing.
    offers: Callable[[float, Sequence[Comment]], Iterable[Offer]]
    by: str = "model"


def schedule(cues: Iterable[Cue], pace: CommentateSettings) -> Iterator[tuple[Cue, Comment]]:
    """Essential cues are all said, in order. The rest fill the gaps, or lapse."""
    upcoming = deque(sorted(cues, key=lambda cue: cue.time))
    # Essential cues never lapse, so their backlog can be long. It is kept apart, and not searched.
    backlog: deque[Cue] = deque()
    waiting: list[Cue] = []
    said: deque[Comment] = deque()
    now, rested = 0.0, _rest_after(0, pace)
    while upcoming or backlog or waiting:
        while upcoming and upcoming[0].time <= now:
            (backlog if upcoming[0].patience == ESSENTIAL else waiting).append(upcoming.popleft())
        waiting = [cue for cue in waiting if max(now, rested) - cue.time <= cue.patience]
        if essential := bool(backlog):
            cue = backlog.popleft()
            # Said afterwards, an earlier remark would describe a state that has passed.
            waiting = [own for own in waiting if own.time >= cue.time]
        elif waiting and now >= rested:
            cue = max(waiting, key=lambda own: own.patience)
            waiting.remove(cue)
        else:
            now = min(upcoming[0].time if upcoming else math.inf, rested if waiting else math.inf)
            continue
        while len(said) > 1 and now - said[0].start > REPEAT_AFTER_SECONDS:
            said.popleft()
        for text, evidence in cue.offers(now, said):
            if essential or not _repeats(text, said):
                seconds = speaking_seconds(text, pace)
                said.append(Comment(round(now, 3), round(now + seconds, 3), text, evidence, cue.by))
                yield cue, said[-1]
                rested = now + seconds + _rest_after(seconds, pace)
                now += seconds + BREATH_SECONDS
                break


def speaking_seconds(text: str, pace: CommentateSettings) -> float:
    return round(max(SHORTEST_LINE_SECONDS, word_count(text) * 60 / pace.words_per_minute), 3)


def _rest_after(seconds: float, pace: CommentateSettings) -> float:
    return seconds * (1 / pace.talkativeness - 1) if pace.talkativeness else math.inf


def _repeats(text: str, said: Iterable[Comment]) -> bool:
    own = _words(text)
    others = (_words(comment.text) for comment in said)
    return any(len(own & other) >= SAME_WORDS * len(own | other) for other in others)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
