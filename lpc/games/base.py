"""What a game provides: how to read its logs, what matters in them, and how to tell it."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from lpc.games.narration import Beat, Retelling, Story
from lpc.records import Event, Match

Role = Literal["events", "details", "names"]
PHASE_SECONDS = 300


@dataclass(frozen=True)
class LogFiles:
    """What a game reads a match from."""

    text: str
    details: Any = None  # parsed JSON
    period: int | None = None
    names: str | None = None  # a file or folder that turns the log's ids into names


class Game(ABC):
    # For each kind of major event, a regular expression for the words that report it.
    fact_words: ClassVar[dict[str, str]] = {}
    # Words that only hint at such an event. The fact guard wants one for them too.
    hint_words: ClassVar[dict[str, str]] = {}
    # Types too frequent to comment on. The default event models leave them out.
    routine: ClassVar[frozenset[str]] = frozenset()
    # For how many seconds a line may still speak of an event and be scored as true.
    news_seconds: ClassVar[float] = 60

    # Whether a log names its players before play starts. Otherwise they appear with the events.
    has_roster: ClassVar[bool] = True

    @abstractmethod
    def role_of(self, head: str) -> Role | None:
        """What a file is to this game, judging by its first few thousand characters."""

    @abstractmethod
    def read(self, files: LogFiles) -> Match: ...

    @abstractmethod
    def facts(self, event: Event) -> tuple[str, ...]:
        """The kinds of major event that this one is, most telling first."""

    @abstractmethod
    def beats(self, match: Match) -> Iterator[Beat]:
        """What the narrator could say. A beat may use nothing that happens after its time."""

    def story(self, match: Match) -> Story:
        """Gives the beats of a log that is growing. Override it if `beats` is too slow to rerun."""
        return Retelling(self.beats)

    def highlights(self, match: Match) -> Iterator[tuple[float, str]]:
        """The game time and a title for each moment that deserves a chapter, best first."""
        major = [event for event in match.events if self.facts(event)]
        names, uses = match.spoken_names(), Counter(event.type for event in major)
        for event in sorted(major, key=lambda event: uses[event.type]):
            what, who = event.type.replace("_", " ").capitalize(), event.actor or event.team
            yield event.clock, f"{what}: {names.get(who, who)}" if who else what

    def fact_patterns(self, match: Match) -> Mapping[str, str]:
        return self.fact_words

    def is_anchor(self, event: Event) -> bool:
        """Whether commentators tend to name its players as it happens."""
        return bool(self.facts(event))

    def features(self, event: Event) -> dict[str, str]:
        """Inputs for the event models, beyond type, players and subject. Few values each."""
        return {}

    def remarks(self, event: Event, sides: Mapping[str, str | None]) -> list[str]:
        """What someone might search an event by, beyond its type, players and subject."""
        return []

    def descriptions(self, match: Match) -> Iterator[str | None]:
        """Each event in a few words, unless it is routine. A major one opens with `kind:`."""
        names = match.spoken_names()
        names |= {p.name: f"{p.spoken} ({p.character})" for p in match.players if p.character}
        sides = {player.name: player.team for player in match.players}
        for event in match.events:
            if event.type in self.routine:
                yield None
                continue
            facts = self.facts(event)
            who = (
                names.get(name, name) for name in (event.actor, event.target, event.team) if name
            )
            what = facts[1:] if facts else [event.type.replace("_", " ").lower()]
            subject = None if event.subject in facts else event.subject
            words = ", ".join(filter(None, [*what, *who, subject, *self.remarks(event, sides)]))
            yield f"{facts[0]}: {words}" if facts else words

    def curve(self, match: Match) -> tuple[str, list[tuple[float, float]]]:
        """What the first team's lead is measured in, and that lead over the game's time."""
        return "", []

    def states(self, match: Match, clocks: list[float]) -> Iterator[dict[str, Any]]:
        """The state of play before each of these times, in coarse values."""
        return ({"phase": int(clock // PHASE_SECONDS)} for clock in clocks)


def stretches(events: list[Event], clocks: list[float]) -> Iterator[tuple[float, list[Event]]]:
    """Each time, with the events between the time before and it."""
    done = 0
    for clock in clocks:
        reached = bisect_left(events, clock, done, key=lambda event: event.clock)
        yield clock, events[done:reached]
        done = reached
