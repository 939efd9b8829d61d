"""The phrases that report each kind of event, as learned from commentary or given by a user."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from lpc.games.base import Game
from lpc.language.sayable import SPACELESS
from lpc.records import Event

WORD = re.compile(rf"[{SPACELESS}]|[^\W_{SPACELESS}]+(?:['\u2019][^\W_]+)?")

Phrases = Mapping[str, Sequence[str]]  # by the fact that they report


def words_of(text: str) -> list[str]:
    return [word.casefold().replace("\u2019", "'") for word in WORD.findall(text)]


def facts_of(game: Game, event: Event) -> list[str]:
    """All that a phrase may report of an event: its kinds, and each detail as `key=value`."""
    details = {"subject": event.subject, **game.features(event)}
    kinds = dict.fromkeys((*game.facts(event), event.type))
    pairs = (f"{key}={value}" for key, value in details.items() if value)
    return list(dict.fromkeys(fact.casefold() for fact in (*kinds, *pairs)))


class Lexicon:
    def __init__(self, *sources: Phrases, misleading: Collection[str] = ()) -> None:
        """`misleading` are kinds whose own name mostly means something else in commentary."""
        self.sources, self.misleading = sources, frozenset(misleading)
        self.facts: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
        for fact, phrases in (item for source in sources for item in source.items()):
            for words in filter(None, map(words_of, phrases)):
                self.facts[tuple(words)].append(fact.casefold())
        self.known = {fact for facts in self.facts.values() for fact in facts}
        self.longest = max(map(len, self.facts), default=0)

    def extended(self, phrases: Phrases) -> Lexicon:
        return Lexicon(*self.sources, phrases, misleading=self.misleading) if phrases else self

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Where each phrase starts and ends in the text, with each fact that it reports."""
        spans = [word.span() for word in WORD.finditer(text)] if self.facts else []
        words = words_of(text) if spans else []
        for first, stop in word_runs(len(words), self.longest):
            for fact in self.facts.get(tuple(words[first:stop]), ()):
                yield spans[first][0], spans[stop - 1][1], fact


def word_runs(length: int, longest: int) -> Iterator[tuple[int, int]]:
    """Where each run of up to `longest` words starts and stops, in a text of `length` words."""
    for first in range(length):
        for stop in range(first + 1, min(first + longest, length) + 1):
            yield first, stop
