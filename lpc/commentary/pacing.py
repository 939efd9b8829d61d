"""Fits lines into time, for every writer: one at a time, at a speaking pace, and nothing twice."""

import heapq
import math
import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from lpc.commentary.moments import ESSENTIAL, Increment
from lpc.commentary.writer import Candidate, Context
from lpc.games.narration import Weight
from lpc.language.sayable import word_count
from lpc.records import Comment
from lpc.settings import CommentateSettings

SHORTEST_LINE_SECONDS = 1.2
BREATH_SECONDS = 0.3
REPEAT_AFTER_SECONDS = 600
# Two lines that share this much of their words are the same line.
SAME_WORDS = 0.7


class Opportunity(NamedTuple):
    """A chance to speak."""

    time: float
    patience: float  # for how many seconds it stays worth taking. The most patient goes first.
    candidates: Iterable[Candidate]  # best first
    by: str = "model"
    clock: float | None = None  # the game time that it is about


class _Upcoming:
    """The opportunities that are not due yet. It reads the stream only when it is told to."""

    def __init__(self, stream: Iterable[Increment[Opportunity]]) -> None:
        self.stream, self.order = iter(stream), count()
        self.heap: list[tuple[float, int, Opportunity]] = []
        self.until = self.lasts_until = -math.inf

    def read(self) -> None:
        ended = Increment[Opportunity]([], math.inf, math.inf)
        items, self.until, self.lasts_until = next(self.stream, ended)
        for opportunity in items:
            heapq.heappush(self.heap, (opportunity.time, next(self.order), opportunity))

    @property
    def next_time(self) -> float:
        return self.heap[0][0] if self.heap else math.inf

    def due(self, now: float) -> Iterator[Opportunity]:
        while self.heap and self.next_time <= min(now, self.until):
            yield heapq.heappop(self.heap)[2]

    def has_room(self, end: float) -> bool:
        """Whether the recording lasts until `end`. Reads on until that is known."""
        while self.lasts_until < end and self.until < math.inf:
            self.read()
        return end <= self.lasts_until


def schedule(stream: Iterable[Increment[Opportunity]], context: Context) -> Iterator[Comment]:
    """Essential opportunities are all taken, in order. The rest fill the gaps, or lapse.

    Each comment is given as soon as nothing still to come could change it, so the result does not
    depend on how the stream is cut into increments.
    """
    upcoming = _Upcoming(stream)
    # Essential ones never lapse, so their backlog can be long. It is kept apart, and not searched.
    backlog: deque[Opportunity] = deque()
    waiting: list[Opportunity] = []
    # For each essential line that was said ahead of the stream: its start, and the end of the rest
    # that it cut short. An opportunity that arrives later may have lapsed in that rest.
    said_ahead: deque[tuple[float, float]] = deque()
    now, rested = 0.0, _rest_after(0, context.settings)
    while True:
        for arrived in upcoming.due(now):
            while said_ahead and said_ahead[0][0] < arrived.time:
                said_ahead.popleft()
            if arrived.patience == ESSENTIAL:
                backlog.append(arrived)
            elif all(end - arrived.time <= arrived.patience for _, end in said_ahead):
                waiting.append(arrived)
        waiting = [one for one in waiting if max(now, rested) - one.time <= one.patience]
        if backlog:
            chosen = backlog.popleft()
            # Said afterwards, an earlier remark would describe a state that has passed.
            # A summary looks back anyway.
            waiting = [w for w in waiting if w.time >= chosen.time or w.patience >= Weight.SUMMARY]
            if upcoming.until <= now:
                said_ahead.append((now, max(now, rested)))
        elif upcoming.until <= now:
            upcoming.read()
            continue
        elif waiting and now >= rested:
            chosen = waiting.pop(
                max(range(len(waiting)), key=lambda place: waiting[place].patience)
            )
        else:
            wake = min(upcoming.next_time, rested if waiting else math.inf)
            if wake > upcoming.until:
                upcoming.read()
            elif (now := wake) == math.inf:
                return
            continue
        if taken := _take(chosen, now, context, upcoming):
            comment, seconds = taken
            yield comment
            rested = now + seconds + _rest_after(seconds, context.settings)
            now += seconds + BREATH_SECONDS


def _take(
    chosen: Opportunity, now: float, context: Context, upcoming: _Upcoming
) -> tuple[Comment, float] | None:
    """Says the first candidate that is new and ends in time. Gives it with its length."""
    said, context.now = context.said, now
    while len(said) > 1 and now - said[0].start > REPEAT_AFTER_SECONDS:
        said.popleft()
    for candidate in chosen.candidates:
        text, evidence, by = candidate.text, candidate.evidence or [], candidate.by or chosen.by
        seconds = speaking_seconds(text, context.settings)
        is_new = chosen.patience >= Weight.SUMMARY or not _repeats(text, said)
        if is_new and upcoming.has_room(now + seconds):
            start, end = round(now, 3), round(now + seconds, 3)
            said.append(Comment(start, end, text, evidence, by, chosen.clock, candidate.speaker))
            return said[-1], seconds
    return None


def speaking_seconds(text: str, pace: CommentateSettings) -> float:
    return round(max(SHORTEST_LINE_SECONDS, word_count(text) * 60 / pace.words_per_minute), 3)


def _rest_after(seconds: float, pace: CommentateSettings) -> float:
    return seconds * (1 / pace.talkativeness - 1) if pace.talkativeness else math.inf


def _repeats(text: str, said: Iterable[Comment]) -> bool:
    words = _words(text)
    others = (_words(comment.text) for comment in said)
    return any(len(words & other) >= SAME_WORDS * len(words | other) for other in others)


@lru_cache(2**10)
def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.casefold()))
