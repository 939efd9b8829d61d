"""What an analyst could say next, and the choice among it: new, telling, and not like the last."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from lpc.games.narration import Beat, Phrase, Weight, say
from lpc.records import ANALYST, Event

# A point's interest is about 1 for small talk, and at least this for one that must not be missed.
URGENT = 6
# Each use of a topic makes its next point this much less interesting, in proportion.
WEAR = 0.3
SAME_PLAYER_SECONDS = 25
# After a silence this long, a topic needs only a part of its rest.
LONG_SILENCE_SECONDS, PART_OF_REST = 14, 0.3


class Named:
    """A player or a team, which a wording calls by its spoken name."""

    def __init__(self, name: str, spoken: str) -> None:
        self.name, self.spoken = name, spoken

    def __str__(self) -> str:
        return self.spoken


class Point(NamedTuple):
    interest: float
    about: Hashable  # a topic makes no two points about the same thing
    phrase: Phrase


def point(interest: float, about: Hashable, wordings: str, **fields: Any) -> Point:
    """The fields `a`, `b` and `team` become the actor, target and team of its evidence."""
    return Point(interest, about, say(wordings, **fields))


class Topic[State](NamedTuple):
    points: Callable[[State], Iterable[Point]]
    rest: float  # seconds before it is taken up again
    most: int = 9  # times in a match of the usual length


def evidence_of(kind: str, phrase: Phrase, clock: float) -> Event:
    """The state of play that a remark reports, in the form of an event."""
    fields = dict(phrase.fields)
    actor, target, team = (
        getattr(fields.pop(key, None), "name", None) for key in ("a", "b", "team")
    )
    subject = ", ".join(f"{key}: {value}" for key, value in fields.items() if value != "")
    return Event(clock, kind.strip("_").upper(), actor, target, team, subject=subject or None)


class Agenda[State]:
    def __init__(self, topics: Sequence[Topic[State]], usual_seconds: float) -> None:
        self.topics, self.usual_seconds = topics, usual_seconds
        self.made: set[tuple[Topic[State], Hashable]] = set()
        self.uses = Counter[Topic[State]]()
        self.last: dict[object, float] = {}  # when each topic and player last came up

    def next(self, state: State, now: float, silence: float) -> Beat | None:
        part = PART_OF_REST if silence >= LONG_SILENCE_SECONDS else 1

        def since(subject: object) -> float:
            return now - self.last.get(subject, -math.inf)

        def worth(option: tuple[Topic[State], Point]) -> float:
            topic, found = option
            if found.interest >= URGENT:
                return found.interest
            is_same_player = since(found.phrase.fields.get("a", "nobody")) < SAME_PLAYER_SECONDS
            return found.interest / (1 + WEAR * self.uses[topic] + is_same_player)

        options = [
            (topic, found)
            for topic in self.topics
            if since(topic) >= part * topic.rest
            and self.uses[topic] < topic.most * max(1, now / self.usual_seconds)
            for found in topic.points(state)
            if (topic, found.about) not in self.made
        ]
        if not options:
            return None
        topic, best = max(options, key=worth)
        self.made.add((topic, best.about))
        self.uses[topic] += 1
        self.last[topic] = self.last[best.phrase.fields.get("a")] = now
        weight = Weight.COLOUR if best.interest >= URGENT else Weight.TIMELY
        evidence = evidence_of(topic.points.__name__, best.phrase, now)
        return Beat(now, weight, [best.phrase], [evidence], ANALYST)
