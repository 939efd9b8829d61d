"""The fact guard: whether the log supports a sentence, and which events are its evidence."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lpc.games.mentions import EVENT, Claims, patterns_of
from lpc.language.names import Names
from lpc.records import Event, Match

# How far from a line's time the events that support it may be. It waits for a later one.
BEFORE_SECONDS, AFTER_SECONDS = 15, 5
MOST_WORDS = 50_000
# A shorter sentence that names nothing is only a noise, such as "Oh, yes."
LEAST_FILLER_WORDS = 4

SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_WORD = re.compile(r"(?<![\w'\u2019])[^\W\d_]{2,}")
# Who did what in a denial or a passive is too hard to tell, so the narrator reports those events.
_TURNS_IT_ROUND = re.compile(
    r"n['\u2019]t\b|\b(?:no|not|never|fail\w*|almost|nearly|dies|(?:goes|went) down|slain)\b"
    r"|(?:\b(?:is|was|gets|got|been)|['\u2019]s) (?:\w+ed|taken|shut|cut)\b",
    re.I,
)


class Checked(NamedTuple):
    clock: float
    text: str
    evidence: list[Event]
    told: list[Event]  # the major events that it reports, with who did them
    whole: bool = True  # whether nothing was struck out of it


def ordinary_words(lines: Iterable[str]) -> list[str]:
    """Those that are not names, going by how commentators capitalise them."""
    openers, others = Counter[str](), Counter[str]()
    for sentence in (part for line in lines for part in SENTENCE_END.split(line)):
        words = _WORD.findall(sentence)
        openers.update(word.lower() for word in words[:1])
        others.update(words[1:])
    known = (word for word, _ in (others + openers).most_common(MOST_WORDS) if word.islower())
    # A word that is only seen opening sentences needs a few of those to be trusted.
    return sorted(w for w in known if others[w] + (openers[w] > 2) / 2 > others[w.title()])


class Guard:
    def __init__(
        self, match: Match, strangers: Names | None, ordinary: Iterable[str] | None
    ) -> None:
        """`ordinary` are the words that may open a sentence without being a name. None: any."""
        self.match, self.ordinary = match, None if ordinary is None else frozenset(ordinary)
        self.claims = Claims(match, strangers)
        self.hints = patterns_of(self.claims.game.hint_words)

    def check(
        self, clock: float, text: str, events: Sequence[Event], cased: bool = True
    ) -> Checked | None:
        """None unless every player and event in a sentence is in the log at about that time."""
        people = self.claims.people(text, cased)
        for word in _WORD.finditer(text) if cased else ():
            is_known = any(name.start <= word.start() < name.end for name in people)
            opens = not any(map(str.isalnum, text[: word.start()]))
            may_open = self.ordinary is None or word[0].lower() in self.ordinary
            is_ordinary = word[0].islower() or (opens and may_open)
            if not is_known and not is_ordinary:
                return None
        near = [e for e in events if -BEFORE_SECONDS <= e.clock - clock <= AFTER_SECONDS]
        near.sort(key=lambda event: abs(event.clock - clock))
        named = [mention.name for mention in people]
        claimed = dict.fromkeys(mention.name for mention in self.claims.made_in(text, cased))
        hinted = [kind for kind, words in self.hints.items() if words.search(text)]
        if not claimed and len(text.split()) < LEAST_FILLER_WORDS:
            return None
        evidence, told = {}, []
        for claim in [*claimed, *hinted]:
            support = (event for event in near if claim in self.claims.true_of(event))
            if claim.startswith(EVENT):
                if _TURNS_IT_ROUND.search(text):
                    return None
                support = (event for event in support if self._is_theirs(event, named))
            if (event := next(support, None)) is None:
                return None
            evidence[id(event)] = event
            if claim in claimed and event.actor in named and [claim] == self._headline(event):
                told.append(event)
        found = list(evidence.values())
        return Checked(max([clock, *(event.clock for event in found)]), text, found, told)

    def _headline(self, event: Event) -> list[str]:
        return [EVENT + kind for kind in self.claims.game.facts(event)[:1]]

    def _is_theirs(self, event: Event, named: list[str]) -> bool:
        """A report of an event names who did it first, and nobody who had no part in it."""
        players = [name for name in named if name in self.claims.players]
        return players[:1] in ([], [event.actor]) and set(named) <= {*event.players, event.team}
