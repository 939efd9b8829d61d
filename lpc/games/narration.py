"""Turns a game's beats into cues to speak, in varied words."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from itertools import accumulate
from typing import Any

from lpc.analysis import pacing
from lpc.analysis.pacing import Cue, Offer
from lpc.records import Event, Match, digest

REACTION_SECONDS = 0.3
# Further behind the play than this, the narrator keeps to the facts.
HURRY_SECONDS = 6
REWORDINGS = 8
NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
ORDINALS = ("", "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


class Weight(float, Enum):
    """How many seconds a beat stays worth saying."""

    PASSING = 4
    COLOUR = 20
    ESSENTIAL = pacing.ESSENTIAL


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


class Voice:
    """Words a beat, using every wording of a phrase before it uses one again."""

    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self.unused: dict[tuple[str, ...], list[str]] = {}
        self.last: dict[tuple[str, ...], str] = {}
        self.said: set[str] = set()

    def line(self, beat: Beat, hurried: bool) -> str | None:
        phrases = [phrase for phrase in beat.phrases if not (hurried and phrase.optional)]
        for _ in range(REWORDINGS):
            text = " ".join(map(self._word, phrases))
            if text not in self.said:
                break
        else:
            if beat.weight < Weight.ESSENTIAL:
                return None
            minutes, seconds = divmod(int(beat.time), 60)
            text += f" That's at {minutes}:{seconds:02}."
            while text in self.said:
                text += " And again."
        self.said.add(text)
        return text

    def _word(self, phrase: Phrase) -> str:
        key = phrase.wordings
        if not self.unused.get(key):
            shuffled = self.random.sample(key, len(key))
            self.unused[key] = sorted(shuffled, key=lambda wording: wording != self.last.get(key))
        self.last[key] = self.unused[key].pop()
        fields = {name: str(value) for name, value in phrase.fields.items()}
        capitals = {name.capitalize(): text[:1].upper() + text[1:] for name, text in fields.items()}
        return self.last[key].format(**capitals, **fields)


def cues_of(beats: Iterable[Beat], match: Match) -> list[tuple[Beat, Cue]]:
    ordered = sorted(beats, key=lambda beat: beat.time)
    # A cut in the recording must not put later play before earlier.
    times = accumulate((match.timing.recorded(beat.time) for beat in ordered), max)
    voice = Voice(digest([player.name for player in match.players], match.events[0].clock))

    def cue(due: float, beat: Beat) -> Cue:
        def offers(now: float, _: object) -> Iterator[Offer]:
            if text := voice.line(beat, hurried=now - due > HURRY_SECONDS):
                yield text, [event.as_evidence(match.timing) for event in beat.evidence]

        return Cue(due + REACTION_SECONDS, beat.weight, offers, "narrator")

    return [(beat, cue(due, beat)) for due, beat in zip(times, ordered, strict=True) if due >= 0]
