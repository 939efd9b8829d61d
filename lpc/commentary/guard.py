"""The fact guard: whether the log supports a sentence, and which events are its evidence."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from lpc.games.mentions import EVENT, Claims, Glossary, patterns_of
from lpc.language.capitals import SENTENCE_END, likely_names
from lpc.language.names import Mention
from lpc.language.sayable import spelling
from lpc.records import Event, Match

# How far from a line's time the events that support it may be. It waits for a later one.
BEFORE_SECONDS, AFTER_SECONDS = 15, 5
# A shorter sentence that names nothing is only a noise, such as "Oh, yes."
LEAST_FILLER_WORDS = 4
LOOP_WORDS = 3

# Who did what in a denial or a passive is too hard to tell, so the narrator reports those events.
TURNS_IT_ROUND = re.compile(
    r"n['\u2019]t\b|\b(?:no|not|never|fail\w*|almost|nearly|dies|(?:goes|went) down|slain)\b"
    r"|(?:\b(?:is|was|gets|got|been)|['\u2019]s) (?:\w+ed|taken|shut|cut)\b",
    re.I,
)
_DENIES_WHAT_FOLLOWS = re.compile(
    r"(?:n['\u2019]t|\b(?:no|not|never|fail\w*|almost|nearly))(?: \w+)?\s*$", re.I
)
_DENIES_NEXT_WORD = re.compile(r"\b(?:no|not an?) $", re.I)
_CLAUSE_END = re.compile(r"[,;:.!?]| - ")
_FOR_TEAM = re.compile(r"\b(?:for|of) (?:the )?$", re.I)
_POSSESSIVE = re.compile(r"['\u2019]s? ")


class Checked(NamedTuple):
    clock: float
    text: str
    evidence: list[Event]
    told: list[Event]  # the major events that it reports, with who did them
    reported: list[Event]  # the major events that it reports, with or without that
    whole: bool = True  # whether nothing was struck out of it


def _unrepeated(line: str) -> Iterator[str]:
    """Its sentences, but for those that are stuck in a loop."""
    seen: set[tuple[str, ...]] = set()
    for sentence in SENTENCE_END.split(line):
        words = spelling(sentence).split()
        runs = list(zip(*(words[skip:] for skip in range(LOOP_WORDS)), strict=False))
        if len(set(runs) - seen) == len(runs):
            seen.update(runs)
            yield sentence


class Guard:
    def __init__(self, match: Match, glossary: Glossary) -> None:
        self.ordinary = glossary.ordinary
        self.claims = Claims(match, glossary)
        self.hints = patterns_of(self.claims.game.hint_words)
        self.sides = {player.name: player.team for player in match.players}

    def check_line(
        self,
        clock: float,
        text: str,
        events: Sequence[Event],
        cased: bool,
        about: Event | None = None,
    ) -> Checked | None:
        """The line without the sentences that the log does not support, if any are left."""
        sentences = (self.check(clock, part, events, cased, about) for part in _unrepeated(text))
        if not (kept := [sentence for sentence in sentences if sentence]):
            return None
        return Checked(
            max(sentence.clock for sentence in kept),
            " ".join(sentence.text for sentence in kept),
            list({id(event): event for sentence in kept for event in sentence.evidence}.values()),
            [event for sentence in kept for event in sentence.told],
            [event for sentence in kept for event in sentence.reported],
            len(kept) == len(SENTENCE_END.split(text)),
        )

    def check_remark(
        self, clock: float, text: str, events: Sequence[Event], cased: bool
    ) -> list[Event] | None:
        """The evidence for a line about a picture. None if any of its claims is false."""
        sentences = SENTENCE_END.split(text)
        checked = [self.check(clock, part, events, cased, may_be_short=True) for part in sentences]
        if not all(checked):
            return None
        return list({id(e): e for part in checked if part for e in part.evidence}.values())

    def check(
        self,
        clock: float,
        text: str,
        events: Sequence[Event],
        cased: bool = True,
        about: Event | None = None,
        may_be_short: bool = False,
    ) -> Checked | None:
        """None unless every player and event in a sentence is in the log at about that time.

        A sentence that is part of a line `about` one event may report no other.
        """
        people = self.claims.people(text, cased)
        for word in likely_names(text, self.ordinary) if cased else ():
            if not any(name.start <= word.start() < name.end for name in people):
                return None
        if self._has_wrong_team(text, people):
            return None
        near = [e for e in events if -BEFORE_SECONDS <= e.clock - clock <= AFTER_SECONDS]
        near.sort(key=lambda event: abs(event.clock - clock))
        claimed = self.claims.made_about(people, text)
        hinted = [Mention(0, 0, kind) for kind, words in self.hints.items() if words.search(text)]
        if not (claimed or about or may_be_short) and len(text.split()) < LEAST_FILLER_WORDS:
            return None
        evidence, reported = {}, {}
        for claim in [*claimed, *hinted]:
            is_report = claim.name.startswith(EVENT)
            support = (
                event
                for event in ([about] if about and is_report else near)
                if claim.name in self.claims.true_of(event)
                and (not is_report or self._fits(event, claim, text, people))
            )
            if (event := next(support, None)) is None:
                return None
            evidence[id(event)] = event
            if claim in claimed and claim.name == self.claims.headline(event):
                reported[id(event)] = event
        found, named = list(evidence.values()), {mention.name for mention in people}
        told = [event for event in reported.values() if event.actor in named]
        latest = max([clock, *(event.clock for event in found)])
        return Checked(latest, text, found, told, list(reported.values()))

    def _fits(self, event: Event, report: Mention, text: str, people: list[Mention]) -> bool:
        """A report of an event names who did it first, and nobody who had no part in it."""
        ends = [0, *(end.end() for end in _CLAUSE_END.finditer(text)), len(text)]
        start, end = next((a, b) for a, b in pairwise(ends) if a <= report.start < b)
        in_clause = [mention for mention in people if start <= mention.start < end]
        before = [mention for mention in in_clause if mention.start < report.start]
        if report.name.removeprefix(EVENT) in self.claims.lexicon.known:
            if report.name != self.claims.headline(event):
                return not _DENIES_NEXT_WORD.search(text[start : report.start])
            # A learned phrase may itself be a denial or a passive, so only its clause is read.
            listed = self.claims.patterns.get(report.name)
            is_listed = listed and listed.fullmatch(text, report.start, report.end)
            if _DENIES_WHAT_FOLLOWS.search(text[start : report.start]) or (
                is_listed and TURNS_IT_ROUND.search(text[start:end])
            ):
                return False
            doers, people = before, in_clause
        elif TURNS_IT_ROUND.search(text):
            return False
        else:
            doers = before or people
        players = [mention.name for mention in doers if mention.name in self.claims.players]
        involved = {*event.players, event.team}
        return players[:1] in ([], [event.actor]) and all(m.name in involved for m in people)

    def _has_wrong_team(self, text: str, people: list[Mention]) -> bool:
        """As in "Ada scores for the Owls" or "the Owls' Ada", where Ada is a Fox."""
        for first, second in pairwise(people):
            between = text[first.end : second.start]
            if self.claims.is_team(second.name) and _FOR_TEAM.search(between):
                player, team = first.name, second.name
            elif self.claims.is_team(first.name) and _POSSESSIVE.fullmatch(between):
                player, team = second.name, first.name
            else:
                continue
            if self.sides.get(player) not in (None, team):
                return True
        return False
