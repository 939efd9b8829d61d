"""What a game tells its story with: beats, and the phrases that they are made of."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from typing import Any, Protocol, runtime_checkable

from lpc.files.text import counted
from lpc.records import CASTER, Event, Match

NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
ORDINALS = (
    *("", "first", "second", "third", "fourth", "fifth"),
    *("sixth", "seventh", "eighth", "ninth", "tenth"),
)


class Weight(float, Enum):
    """How many seconds a beat stays worth saying."""

    PASSING = 4
    TIMELY = 8
    COLOUR = 20
    SUMMARY = 90
    ESSENTIAL = math.inf


@dataclass(frozen=True)
class Phrase:
    wordings: tuple[str, ...]  # format strings; `{Name}` is the field `name` with a capital
    fields: dict[str, Any] = field(default_factory=dict)
    optional: bool = False

    def worded(self, wording: str) -> str:
        fields = {name: str(value) for name, value in self.fields.items()}
        capitals = {name.capitalize(): capitalised(text) for name, text in fields.items()}
        return wording.format(**capitals, **fields)


@dataclass(frozen=True)
class Beat:
    time: float  # the earliest that it may be said
    weight: Weight
    phrases: list[Phrase]
    evidence: list[Event]
    speaker: str = CASTER  # if there are two


class Story(Protocol):
    def advance(self, match: Match, until: float) -> Iterable[Beat]:
        """The beats that are new since the last call, in order of time.

        `match` has every event before the game time `until`, and no beat is later than that.
        """


@runtime_checkable
class SumsUp(Protocol):
    """A game whose major events may come faster than they can be told."""

    def sum_up(self, events: list[Event], match: Match) -> list[Phrase]: ...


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
    return Phrase(_alternatives(wordings), fields)


def aside(wordings: str, **fields: Any) -> Phrase:
    """A phrase that is dropped when the narrator is behind."""
    return Phrase(_alternatives(wordings), fields, optional=True)


@cache
def _alternatives(wordings: str) -> tuple[str, ...]:
    return tuple(wording.strip() for wording in wordings.split("|"))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def number(value: int) -> str:
    return NUMBERS[value] if value < len(NUMBERS) else str(value)


def ordinal(value: int) -> str:
    if value < len(ORDINALS):
        return ORDINALS[value]
    ending = "th" if value % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(value % 10)
    return f"{value}{ending or 'th'}"


def minutes(seconds: float) -> str:
    return counted(int(seconds // 60), "minute")


def listed(items: Sequence[object]) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last
