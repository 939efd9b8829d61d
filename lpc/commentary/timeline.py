"""Frames, events and people's lines on one clock: all that a writer or an evaluation is given."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from lpc.errors import UsageError
from lpc.records import Event, Frame, Line, Match


@dataclass
class Timeline:
    """Its frames are read once, when they are needed. Its log may still be growing."""

    frames: Iterable[Frame] = ()  # in order of time
    match: Match | None = None  # with the events that have arrived
    lines: Sequence[Line] = ()  # what people said
    game: str | None = None  # a label for the frames
    title: str | None = None
    is_stills: bool = False  # each picture stands alone
    # How many frames to read before writing for any. More is faster, and fewer is sooner.
    frames_at_once: int = 512
    # Both are final once the frames have been read.
    duration: float = math.inf
    damage: str | None = None  # why part of the source could not be read
    # The game time before which every event has arrived.
    complete_until: float = math.inf
    _is_live: bool = False
    _arriving: Iterator[Event | float] | None = None
    _with_roster: Callable[[list[Event]], Match] | None = None

    @classmethod
    def growing(
        cls,
        match: Match,
        arriving: Iterable[Event | float],
        with_roster: Callable[[list[Event]], Match] | None = None,
        is_live: bool = False,
    ) -> Timeline:
        """A log that arrives event by event. A number says that the game's clock has reached it.

        `match` has what is known before play starts. For a log that names its players only in its
        events, `with_roster` makes a match of the events so far. Where it `is_live`, the clock is
        an estimate, and an event may be earlier than the last number.
        """
        return cls(
            match=replace(match, events=[]),
            complete_until=-math.inf,
            _is_live=is_live,
            _arriving=iter(arriving),
            _with_roster=with_roster,
        )

    @property
    def log(self) -> Match:
        if self.match is None:
            raise UsageError("this model commentates events, and was given none")
        return self.match

    @property
    def roster_may_grow(self) -> bool:
        return self._with_roster is not None

    def rename(self, rename: Callable[[Match], Match]) -> None:
        """Applies to the match as it is, and to any that is made of its later events."""
        self.match = self.match and rename(self.match)
        if with_roster := self._with_roster:
            self._with_roster = lambda events: rename(with_roster(events))

    def log_with_roster(self) -> Match:
        """The match with every player named so far, which can cost a pass over its events."""
        return self._with_roster(self.log.events) if self._with_roster else self.log

    def read_event(self) -> bool:
        """Waits for the log's next entry. False if the log had already ended."""
        if self._arriving is None:
            return False
        entry = next(self._arriving, None)
        if entry is None:
            self.match, self.complete_until = self.log_with_roster(), math.inf
            self._arriving = self._with_roster = None
        elif isinstance(entry, Event):
            if entry.clock < self.complete_until and not self._is_live:
                raise UsageError(
                    f"an event at {entry.clock:g} s came after the log had reached "
                    f"{self.complete_until:g} s; a stream of events must be in order of time"
                )
            self.log.events.append(entry)
            self.match = replace(self.log, end=max(self.log.end, entry.clock))
            self.complete_until = max(self.complete_until, entry.clock)
        else:
            self.complete_until = max(self.complete_until, entry)
        return True

    def follow(self) -> Iterator[float]:
        """Reads the log to its end. Yields `complete_until` whenever there is more to work on."""
        given = None
        while True:  # `events_during` may have read on meanwhile, even to the end
            if self.log.events and given != (given := (self.complete_until, len(self.log.events))):
                yield self.complete_until
            elif not self.read_event():
                return

    def events_during(self, start: float, end: float) -> list[Event]:
        """Between two times of the recording. Waits for them if the log is growing."""
        if self.match is None or (clock := self.match.timing.clock(start)) is None:
            return []
        while self.complete_until < clock + end - start:
            self.read_event()
        return self.log.events_between(clock, clock + end - start)
