"""What a text says that a log can confirm: the players that it names and the events it reports."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from lpc.games import game_named
from lpc.games.lexicon import Lexicon, Phrases, facts_of, word_runs
from lpc.language.names import Mention, Names
from lpc.records import Entity, Event, Match

EVENT = "event:"  # sets a kind of event apart from a player's name
LEAST_NAME_LETTERS, MOST_NAME_WORDS = 3, 6


def claim_of(kind: str) -> str:
    return EVENT + kind.casefold()


def patterns_of(words: Mapping[str, str]) -> dict[str, re.Pattern[str]]:
    return {
        claim_of(kind): re.compile(rf"\b(?:{pattern})(?!\w)", re.I)
        for kind, pattern in words.items()
    }


def index_people(people: Iterable[Entity]) -> Names:
    """The players of many matches. Index them once, and not for each match."""
    return Names(people, loose=False, keep_shared=True)


class Glossary(NamedTuple):
    """What is known of a game's commentary beyond one match."""

    strangers: Names | None = None  # people of other matches. Naming one is a false claim.
    ordinary: Collection[str] | None = None  # words that are no one's name. None: not known.
    lexicon: Lexicon = Lexicon()

    def with_phrases(self, phrases: Phrases) -> Glossary:
        return self._replace(lexicon=self.lexicon.extended(phrases))


def _with_short_names(entity: Entity, ordinary: Collection[str]) -> Entity:
    """People say "Villiers" or "de Villiers" for a log's "AB de Villiers"."""

    def is_distinctive(word: str) -> bool:
        is_long = len(word) >= LEAST_NAME_LETTERS
        return is_long and word[0].isupper() and word.lower() not in ordinary

    words = entity.name.split()[-MOST_NAME_WORDS:]
    parts = (words[first:stop] for first, stop in word_runs(len(words), len(words)))
    short = [" ".join(part) for part in parts if any(map(is_distinctive, part))]
    return replace(entity, aliases=[*entity.aliases, *short])


class Claims:
    def __init__(self, match: Match, glossary: Glossary | None = None) -> None:
        strangers, ordinary, self.lexicon = glossary or Glossary()
        self.game = game_named(match.game)
        self.players = {player.name for player in match.players}
        entities = [*match.players, *match.teams]
        if not self.game.has_roster:  # a roster says what its players are called
            entities = [_with_short_names(entity, ordinary or ()) for entity in entities]
        self.names = Names(entities)
        self.strangers = strangers or index_people([])
        patterns = self.game.fact_patterns(match).items()
        self.patterns = patterns_of(
            {k: words for k, words in patterns if k.casefold() not in self.lexicon.misleading}
        )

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

    def reports(self, text: str) -> list[Mention]:
        """The events that a text reports, and their details."""
        found = [
            Mention(start, end, claim_of(fact)) for start, end, fact in self.lexicon.find(text)
        ]
        for kind, pattern in self.patterns.items():
            found += [Mention(*words.span(), kind) for words in pattern.finditer(text)]
        return sorted(found)

    def made_in(self, text: str, cased: bool = True) -> list[Mention]:
        """Players and events, in order. A team is always in the match, so it is no claim."""
        return self.made_about(self.people(text, cased), text)

    def made_about(self, people: list[Mention], text: str) -> list[Mention]:
        """The same, for a caller that has already found the text's `people`."""
        return sorted([*(m for m in people if not self.is_team(m.name)), *self.reports(text)])

    def is_team(self, name: str) -> bool:
        return name in self.names.known and name not in self.players

    def true_of(self, event: Event) -> list[str]:
        # A game's list of words is for major events only, even where a minor one has their type.
        major = map(claim_of, self.game.facts(event))
        known = (fact for fact in facts_of(self.game, event) if fact in self.lexicon.known)
        return [*event.players, *major, *map(claim_of, known)]

    def headline(self, event: Event) -> str | None:
        """The claim that tells a major event."""
        return next(map(claim_of, self.game.facts(event)), None)
