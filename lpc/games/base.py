"""What a game provides: how to read its logs, what matters in them, and how to tell it."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from lpc.games.narration import Beat, Retelling, Story
from lpc.games.plays import Play, plain_play
from lpc.records import Event, Match

Role = Literal["events", "details", "names"]
PHASE_SECONDS = 300
MOST_OF_A_KEY_TYPE = 12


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

    # What the score of its plays counts.
    score_name: ClassVar[str] = ""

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

    def plays(self, match: Match) -> Iterator[Play]:
        """Each event that is not routine, for pages and search. `told_plays` adds their kinds."""
        names, sides = match.spoken_names(), {p.name: p.team for p in match.players}
        uses = Counter(event.type for event in match.events)
        for event in (event for event in match.events if event.type not in self.routine):
            facts = self.facts(event)
            period = event.attributes.get("period")
            yield plain_play(event, names, *facts, *self.remarks(event, sides))._replace(
                is_key=bool(facts) and uses[event.type] <= MOST_OF_A_KEY_TYPE,
                period=None if period is None else f"period {period}",
            )

    def told_plays(self, match: Match) -> list[Play]:
        return [p._replace(kind=next(iter(self.facts(p.event)), None)) for p in self.plays(match)]

    def map_of(self, match: Match) -> dict[str, str]:
        """SVG paths in a square of 100: any of `river`, `lanes`, and bases `first` and `second`."""
        return {}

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
