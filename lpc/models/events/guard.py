"""The fact guard: keeps the sentences that the log supports, and the narrator tells the rest."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lpc.analysis.names import is_cased
from lpc.analysis.pacing import ESSENTIAL, Cue
from lpc.analysis.sayable import spelling
from lpc.games.mentions import EVENT, Claims, patterns_of
from lpc.games.narration import Weight, cues_of
from lpc.records import Entity, Event, Match, Window

# How far from a line's moment the events that support it may be. It waits for a later one.
BEFORE_SECONDS, AFTER_SECONDS = 15, 5
# A line that cannot start within this long of its moment is no longer about the play.
LATEST_SECONDS = 10
MOMENT_SECONDS = 5
LOOP_WORDS = 3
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

Draft = list[tuple[float, str]]  # one candidate for a window: lines, with their game times


class Checked(NamedTuple):
    clock: float
    text: str
    evidence: list[Event]
    told: list[Event]  # the major events that it reports, with who did them
    whole: bool = True  # whether nothing was struck out of it


def ordinary_words(lines: Iterable[str]) -> list[str]:
    """Those that are not names, going by how commentators capitalise them."""
    openers, others = Counter[str](), Counter[str]()
    for sentence in (own for line in lines for own in SENTENCE_END.split(line)):
        words = _WORD.findall(sentence)
        openers.update(word.lower() for word in words[:1])
        others.update(words[1:])
    known = (word for word, _ in (others + openers).most_common(MOST_WORDS) if word.islower())
    # A word that is only seen opening sentences needs a few of those to be trusted.
    return sorted(w for w in known if others[w] + (openers[w] > 2) / 2 > others[w.title()])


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
    def __init__(self, match: Match, strangers: Iterable[Entity], ordinary: Iterable[str]) -> None:
        self.match, self.ordinary = match, frozenset(ordinary)
        self.claims = Claims(match, strangers)
        self.hints = patterns_of(self.claims.game.hint_words)

    def cues(self, windows: list[Window], drafts: list[list[Draft]]) -> list[tuple[float, Cue]]:
        """Each with its game time. `drafts` has the candidates for each window, best first."""
        cased = is_cased(text for own in drafts for draft in own for _, text in draft)
        cues, told = [], set[int]()
        for window, own in zip(windows, drafts, strict=True):
            for lines in self._by_moment(window, own, cased):
                # Sorting is stable, so the model's own order settles the rest.
                ranked = sorted(lines, key=lambda c: (-len(c.told), not c.whole, not c.evidence))
                best = ranked[0]
                news = {id(event) for event in best.told} - told
                told |= news
                offered = [best] if news else [line for line in ranked if line.clock <= best.clock]
                cues.append((best.clock, self.cue(offered, ESSENTIAL if news else LATEST_SECONDS)))
        return cues + self._untold(told)

    def cue(self, lines: list[Checked], patience: float) -> Cue:
        timing = self.match.timing
        offers = [(c.text, [event.as_evidence(timing) for event in c.evidence]) for c in lines]
        return Cue(timing.recorded(lines[0].clock), patience, lambda *_: offers)

    def _untold(self, told: set[int]) -> list[tuple[float, Cue]]:
        game = self.claims.game
        beats = [
            beat
            for beat in game.beats(self.match)
            if beat.weight == Weight.ESSENTIAL
            and any(game.facts(event) and id(event) not in told for event in beat.evidence)
        ]
        found = cues_of(beats, self.match)
        return [(max(event.clock for event in beat.evidence), cue) for beat, cue in found]

    def _by_moment(
        self, window: Window, drafts: list[Draft], cased: bool
    ) -> Iterator[list[Checked]]:
        moments = defaultdict(list)
        for clock, text in (line for draft in drafts for line in draft):
            sentences = [self.check(clock, own, window, cased) for own in _unrepeated(text)]
            if kept := [sentence for sentence in sentences if sentence]:
                line = Checked(
                    max(own.clock for own in kept),
                    " ".join(own.text for own in kept),
                    list({id(e): e for own in kept for e in own.evidence}.values()),
                    [event for own in kept for event in own.told],
                    len(kept) == len(sentences),
                )
                moments[clock // MOMENT_SECONDS].append(line)
        return (moments[moment] for moment in sorted(moments))

    def check(self, clock: float, text: str, window: Window, cased: bool = True) -> Checked | None:
        """None unless every player and event in a sentence is in the log at about that time."""
        people = self.claims.people(text, cased)
        for word in _WORD.finditer(text) if cased else ():
            is_known = any(own.start <= word.start() < own.end for own in people)
            opens = not any(map(str.isalnum, text[: word.start()]))
            is_ordinary = word[0].islower() or (opens and word[0].lower() in self.ordinary)
            if not is_known and not is_ordinary:
                return None
        near = [e for e in window.events if -BEFORE_SECONDS <= e.clock - clock <= AFTER_SECONDS]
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
