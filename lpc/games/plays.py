"""A match's events as people read them on a page, and as they search for them."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lpc.games.narration import capitalised
from lpc.records import Event, Match


class Play(NamedTuple):
    event: Event
    sentence: str
    team: str | None  # the side that it counts for, which for an own goal is not the one that acted
    # Each is one way to ask for it, as a bag of words. A name of two words that means something
    # else than its parts is written as one, such as "goalkick".
    keywords: tuple[str, ...]
    related: str = ""  # words that also find it, but after the plays that they describe
    kind: str | None = None  # of a major event
    is_key: bool = False  # one of the few that tell the match
    score: tuple[int, int] | None = None  # of the first two teams after it, if that is known
    period: str | None = None  # such as "first half"
    position: tuple[float, float] | None = None  # on the game's map, from 0 to 100

    @property
    def is_major(self) -> bool:
        return bool(self.kind or self.is_key)


def joined(*words: object) -> str:
    return " ".join(str(word) for word in words if word)


def plain_play(event: Event, names: Mapping[str, str], *remarks: str) -> Play:
    """In the log's words, such as "Pit stop by Ada for Owls: tyres." """
    what = event.type.replace("_", " ").lower()
    actor, target, team = (n and names.get(n, n) for n in (event.actor, event.target, event.team))
    links = {"by": actor, "on": target, "for": team}
    said = joined(what, *(f"{link} {name}" for link, name in links.items() if name))
    sentence = capitalised(said + f": {event.subject}" * bool(event.subject)) + "."
    keywords = joined(what, actor, team, event.subject, *remarks)
    return Play(event, sentence, event.team, (keywords,), joined(target))


def descriptions(match: Match, plays: Iterable[Play]) -> list[str | None]:
    """For each event that is a play, its sentence. A major one's opens with `kind:`."""
    told = {id(p.event): f"{p.kind}: " * bool(p.kind) + p.sentence for p in plays}
    return [told.get(id(event)) for event in match.events]


def title_of(match: Match) -> str | None:
    """Such as "Owls v Foxes", for a match between two teams."""
    return " v ".join(team.spoken for team in match.teams) if len(match.teams) == 2 else None
