"""Learns a glossary from paired matches: which words are names, and which report which event."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from lpc.games import game_named
from lpc.games.lexicon import Lexicon, facts_of, word_runs, words_of
from lpc.games.mentions import EVENT, Glossary, index_people, patterns_of
from lpc.games.remarks import remarks_in
from lpc.language.capitals import ordinary_words, words_with_capitals
from lpc.records import Entity, Match, Window

MOST_REMARKS, LONGEST_PHRASE, LEAST_USES = 60_000, 3, 8
# A phrase reports a fact if at least this share of its uses follow an event with that fact.
PRECISION = 0.7
STANDARD_ERRORS = 2
# A word with a capital that this share of matches use is a term of the game, such as "Baron".
TERM_SHARE, LEAST_MATCHES = 0.6, 3


def learn_glossary(matches: Iterable[tuple[Match, list[Window]]]) -> dict[str, Any]:
    """As JSON, for `glossary_in`. Phrases are learned from the first matches, up to a limit."""
    people: dict[str, Entity] = {}
    games, capitals, evidence = Counter[str](), Counter[str](), _Evidence()

    def lines() -> Iterator[str]:
        for match, windows in matches:
            games[match.game] += 1
            people.update({entity.name: entity for entity in (*match.teams, *match.players)})
            evidence.add(match, windows)
            texts = [line.text for window in windows for line in window.lines or []]
            capitals.update(words_with_capitals(texts))
            yield from texts

    ordinary = ordinary_words(lines())
    names = {word for name in people for word in re.findall(r"\w+", name)}
    names |= {word for person in people.values() for word in (person.spoken, *person.aliases)}
    least = max(LEAST_MATCHES, TERM_SHARE * games.total())
    terms = sorted(word for word, count in capitals.items() if count >= least and word not in names)
    return {
        "ordinary_words": ordinary + terms,
        # Their names are never learned as words, or they would be said in other matches.
        "people": list(map(asdict, people.values())),
        "games": sorted(games),
        "phrases": evidence.phrases({word.casefold() for word in names} - set(ordinary)),
        "misleading": evidence.misleading(),
    }


def glossary_in(learned: dict[str, Any]) -> Glossary:
    return Glossary(
        index_people(Entity(**person) for person in learned["people"]),
        frozenset(learned["ordinary_words"]),
        # A run of format 1 has no phrases.
        Lexicon(learned.get("phrases", {}), misleading=learned.get("misleading", ())),
    )


class _Evidence:
    """Remarks with the facts of their events, for the games that have no list of words."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.facts: list[list[str]] = []
        self.named, self.rightly_named = Counter[str](), Counter[str]()

    def add(self, match: Match, windows: list[Window]) -> None:
        game = game_named(match.game)
        if game.fact_words or len(self.texts) >= MOST_REMARKS:
            return
        patterns = patterns_of(game.fact_patterns(match))
        for remark in remarks_in(match, windows):
            facts = facts_of(game, remark.event) if remark.event else []
            self.texts.append(remark.text)
            self.facts.append(facts)
            named = [k.removeprefix(EVENT) for k, p in patterns.items() if p.search(remark.text)]
            self.named.update(named)
            self.rightly_named.update(kind for kind in named if kind in facts)

    def misleading(self) -> list[str]:
        often = (kind for kind, uses in self.named.items() if uses >= LEAST_USES)
        return sorted(kind for kind in often if self.rightly_named[kind] < self.named[kind] / 2)

    def phrases(self, names: set[str]) -> dict[str, list[str]]:
        def runs(text: str) -> set[str]:
            words = words_of(text)
            found = (words[first:stop] for first, stop in word_runs(len(words), LONGEST_PHRASE))
            return {" ".join(run) for run in found if names.isdisjoint(run)}

        in_texts = CountVectorizer(analyzer=runs, min_df=LEAST_USES)
        in_events = CountVectorizer(analyzer=list, min_df=LEAST_USES)
        try:
            used, true = in_texts.fit_transform(self.texts), in_events.fit_transform(self.facts)
        except ValueError:  # nothing is frequent enough to learn from
            return {}
        together = (used.T @ true).tocoo()
        uses, chance = np.ravel(used.sum(0))[together.row], np.ravel(true.mean(0))[together.col]
        # It must also be halfway from chance to certainty, or any word would report a common fact.
        is_report = _least_share(together.data, uses) >= np.maximum(PRECISION, (1 + chance) / 2)
        phrases = in_texts.get_feature_names_out()[together.row[is_report]]
        facts = in_events.get_feature_names_out()[together.col[is_report]]
        reports = set(zip(facts, phrases, strict=True))
        learned: dict[str, list[str]] = {}
        for fact, phrase in sorted(reports):
            if not any((fact, part) in reports for part in _parts(phrase)):
                learned.setdefault(fact, []).append(phrase)
        return learned


def _least_share(hits: Any, uses: Any) -> Any:
    """The lower end of Wilson's interval, so that a rare phrase needs a better record."""
    spread = STANDARD_ERRORS * np.sqrt(hits * (1 - hits / uses) + STANDARD_ERRORS**2 / 4)
    return (hits + STANDARD_ERRORS**2 / 2 - spread) / (uses + STANDARD_ERRORS**2)


def _parts(phrase: str) -> Iterator[str]:
    words = phrase.split()
    return (" ".join(words[first:stop]) for first, stop in word_runs(len(words), len(words) - 1))
