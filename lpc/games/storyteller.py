"""Follows a match event by event, calls the play, and fills the pauses with analysis."""

import heapq
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from itertools import count

from lpc.games.agenda import Agenda
from lpc.games.narration import Beat, Phrase, Weight
from lpc.records import ANALYST, CASTER, Event, Match

# Only to judge when there is room for more. Pacing has the real times.
SECONDS_A_WORD = 0.35
PAUSE_SHARE, LEAST_PAUSE_SECONDS = 0.45, 1.5
HEARTBEAT_SECONDS, RETRY_SECONDS = 1, 3


class Storyteller[State](ABC):
    """A `Story` that reads each event once, and knows nothing of those still to come."""

    def __init__(self, state: State, agenda: Agenda[State]) -> None:
        self.state, self.agenda = state, agenda
        self.now = -math.inf
        self.speaks_until = self.rests_until = 0.0
        self.is_over = False
        self._read, self._is_closed = 0, False
        self._beats: list[Beat] = []
        self._timers: list[tuple[float, int, Callable[[], None]]] = []
        self._order = count()
        self.at(0, self._heartbeat)

    @abstractmethod
    def follow(self, event: Event) -> None: ...

    @abstractmethod
    def has_time_for_analysis(self) -> bool: ...

    @abstractmethod
    def catch_up(self) -> None:
        """Brings the state to `now`."""

    @abstractmethod
    def close(self) -> None:
        """The log has ended."""

    def advance(self, match: Match, until: float) -> list[Beat]:
        events = match.events
        while self._read < len(events) and (event := events[self._read]).clock < until:
            self._run_until(event.clock)
            self._read += 1
            self.follow(event)
        if until < math.inf:
            self._run_until(until)
        elif not self._is_closed:
            self._run_until(max(match.end, self.now))
            self._is_closed = True
            self.close()
            self._run_until(math.inf)
        beats, self._beats = self._beats, []
        return beats

    def at(self, time: float, action: Callable[[], None]) -> None:
        """Runs the action once every event up to that time is known."""
        heapq.heappush(self._timers, (time, next(self._order), action))

    def call(self, weight: Weight, phrases: list[Phrase], evidence: list[Event]) -> None:
        self.tell(Beat(self.now, weight, phrases, evidence, CASTER))

    def explain(self, weight: Weight, phrases: list[Phrase], evidence: list[Event]) -> None:
        self.tell(Beat(self.now, weight, phrases, evidence, ANALYST))

    def tell(self, beat: Beat) -> None:
        self._beats.append(beat)
        seconds = SECONDS_A_WORD * _word_count(beat.phrases)
        self.speaks_until = max(self.speaks_until, self.now) + seconds
        self.rests_until = self.speaks_until + max(LEAST_PAUSE_SECONDS, PAUSE_SHARE * seconds)

    def analyse(self) -> None:
        if beat := self.agenda.next(self.state, self.now, self.now - self.speaks_until):
            self.tell(beat)
        else:
            self.rests_until = self.now + RETRY_SECONDS

    def _run_until(self, time: float) -> None:
        while self._timers and self._timers[0][0] < time:
            due, _, action = heapq.heappop(self._timers)
            self._move_to(due)
            action()
        if time < math.inf:
            self._move_to(time)

    def _move_to(self, time: float) -> None:
        self.now = max(self.now, time)
        self.catch_up()

    def _heartbeat(self) -> None:
        if self.is_over or self._is_closed:
            return
        if self.now >= self.rests_until and self.has_time_for_analysis():
            self.analyse()
        self.at(self.now + HEARTBEAT_SECONDS, self._heartbeat)


def _word_count(phrases: Iterable[Phrase]) -> int:
    return sum(len(phrase.worded(phrase.wordings[0]).split()) for phrase in phrases)
