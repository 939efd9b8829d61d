"""What a text says that a log can confirm: the players that it names and the events it reports."""

import re
from collections.abc import Iterable, Mapping

from lpc.games import game_named
from lpc.language.names import Mention, Names
from lpc.records import Entity, Event, Match

EVENT = "event:"  # sets a kind of event apart from a player's name


def patterns_of(words: Mapping[str, str]) -> dict[str, re.Pattern[str]]:
    return {
        EVENT + kind: re.compile(rf"\b(?:{pattern})(?!\w)", re.I) for kind, pattern in words.items()
    }


def index_people(people: Iterable[Entity]) -> Names:
    """The players of many matches. Index them once, and not for each match."""
    return Names(people, loose=False, keep_shared=True)


class Claims:
    """`strangers` are players of other matches. Naming one is a false claim."""

    def __init__(self, match: Match, strangers: Names | None = None) -> None:
        self.game = game_named(match.game)
        self.players = {player.name for player in match.players}
        self.names = Names([*match.players, *match.teams])
        self.strangers = strangers or index_people([])
        self.patterns = patterns_of(self.game.fact_patterns(match))

    def people(self, text: str, cased: bool = True) -> list[Mention]:
        """Teams and players, of this match or not, in order."""
        present = list(self.names.find(text, cased))
        others = (
            other
            for other in self.strangers.find(text, cased, ignored=self.players)
            # A stranger's name just before one of ours is that player's first name.
            if not any(
                other.start < mention.end and mention.start <= other.end + 1 for mention in present
            )
        )
        return sorted([*present, *others])

    def made_in(self, text: str, cased: bool = True) -> list[Mention]:
        """Players and events, in order. A team is always in the match, so it is no claim."""
        teams = self.names.known - self.players
        found = [mention for mention in self.people(text, cased) if mention.name not in teams]
        for kind, pattern in self.patterns.items():
            found += [Mention(*words.span(), kind) for words in pattern.finditer(text)]
        return sorted(found)

    def true_of(self, event: Event) -> list[str]:
        return [*event.players, *(EVENT + kind for kind in self.game.facts(event))]
