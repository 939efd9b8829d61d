"""What a game tells its story with: beats, and the phrases that they are made of."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Protocol, runtime_checkable

from lpc.records import Event, Match

NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
ORDINALS = ("", "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


class Weight(float, Enum):
    """How many seconds a beat stays worth saying."""

    PASSING = 4
    COLOUR = 20
    ESSENTIAL = math.inf


@dataclass(frozen=True)
class Phrase:
    wordings: tuple[str, ...]  # format strings; `{Name}` is the field `name` with a capital
    fields: dict[str, Any] = field(default_factory=dict)
    optional: bool = False


@dataclass(frozen=True)
class Beat:
    time: float  # the earliest that it may be said
    weight: Weight
    phrases: list[Phrase]
    evidence: list[Event]


class Story(Protocol):
    def advance(self, match: Match, until: float) -> Iterable[Beat]:
        """The beats that are new since the last call, in order of time.

        `match` has every event before the game time `until`, and no beat is later than that.
        """


@runtime_checkable
class SumsUp(Protocol):
    """A game whose major events may come faster than they can be told."""

    def sum_up(self, events: list[Event]) -> list[Phrase]: ...


class Retelling:
    """Tells the match so far from its start, and gives the beats that it has not given before."""

    def __init__(self, beats: Callable[[Match], Iterable[Beat]]) -> None:
        self.beats, self.given = beats, 0

    def advance(self, match: Match, until: float) -> list[Beat]:
        settled = (beat for beat in self.beats(match) if beat.time < until)
        new = sorted(settled, key=lambda beat: beat.time)[self.given :]
        self.given += len(new)
        return new


def say(wordings: str, **fields: Any) -> Phrase:
    """`wordings` are alternatives, separated by `|`."""
    return Phrase(tuple(wording.strip() for wording in wordings.split("|")), fields)


def aside(wordings: str, **fields: Any) -> Phrase:
    """A phrase that is dropped when the narrator is behind."""
    return Phrase(say(wordings).wordings, fields, optional=True)


def number(value: int) -> str:
    return NUMBERS[value] if value < len(NUMBERS) else str(value)


def ordinal(value: int) -> str:
    return ORDINALS[value] if value < len(ORDINALS) else "latest"


def listed(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def bursts(events: list[Event], gap: float, longest: float) -> Iterator[tuple[float, list[Event]]]:
    """Groups events that come close together, each with the time when it is known to be over."""
    burst: list[Event] = []
    closes = 0.0
    for event in events:
        if burst and event.clock > closes:
            yield closes, burst
            burst = []
        burst.append(event)
        closes = min(event.clock + gap, burst[0].clock + longest)
    if burst:
        yield closes, burst
