"""Takes a writer's candidates through the guard, and hands pacing those that are left."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from lpc.commentary.guard import BEFORE_SECONDS, SENTENCE_END, Checked, Guard
from lpc.commentary.moments import (
    ESSENTIAL,
    WINDOW_LINE_PATIENCE,
    BeatFinder,
    Increment,
    Moment,
    WindowMoment,
)
from lpc.commentary.narrator import Narrator
from lpc.commentary.pacing import Opportunity
from lpc.commentary.writer import Candidate, Context, Writer
from lpc.games.narration import Beat
from lpc.language.names import Capitals
from lpc.language.sayable import spelling
from lpc.records import Event, Match, Window

# A window's lines that are this close together compete for one opportunity.
RIVAL_SECONDS = 5
LOOP_WORDS = 3


def _unrepeated(line: str) -> Iterator[str]:
    """Its sentences, but for those that are stuck in a loop."""
    seen: set[tuple[str, ...]] = set()
    for sentence in SENTENCE_END.split(line):
        words = spelling(sentence).split()
        runs = list(zip(*(words[skip:] for skip in range(LOOP_WORDS)), strict=False))
        if len(set(runs) - seen) == len(runs):
            seen.update(runs)
            yield sentence


class Selector:
    """Follows one commentary, and remembers which major events have been told."""

    def __init__(self, writer: Writer, context: Context) -> None:
        self.writer, self.context, self.timeline = writer, context, context.timeline
        self.told: set[int] = set()  # events, by their `id`
        self.capitals = Capitals()
        self._guard: Guard | None = None

    def select(
        self, moments: Increment[Any], candidates: Iterable[Iterable[Candidate]]
    ) -> Increment[Opportunity]:
        pairs = list(zip(moments.items, candidates, strict=True))
        if pairs and isinstance(pairs[0][0], WindowMoment):
            drafts = [(moment.window, list(lines)) for moment, lines in pairs]
            found = self._from_windows(drafts, is_last=moments.until == math.inf)
        else:
            found = [
                Opportunity(m.time, m.patience, self._supported(m, lines), self.writer.by, m.clock)
                for m, lines in pairs
            ]
        on_air = [opportunity for opportunity in found if opportunity.time >= 0]
        return Increment(on_air, moments.until, moments.lasts_until)

    @property
    def guard(self) -> Guard:
        guard = self._guard or Guard(
            self.timeline.log_with_roster(), self.writer.people, self.writer.ordinary_words
        )
        self._guard = None if self.timeline.roster_may_grow else guard
        return guard

    def _supported(self, moment: Moment, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
        """Lazily, so that a writer words nothing that pacing has no time for."""
        for candidate in candidates:
            match = self.timeline.match
            if candidate.evidence is not None:
                yield candidate
            elif match is None or not self.context.settings.guard:
                frames = [{"time": frame.time} for frame in moment.frames]
                yield Candidate(candidate.text, frames + self._evidence(moment.events))
            elif checked := self._check_now(match, moment, candidate.text):
                yield Candidate(checked.text, self._evidence(checked.evidence))

    def _check_now(self, match: Match, moment: Moment, text: str) -> Checked | None:
        """Against the events up to the moment, since its line will not wait for later ones."""
        clock = match.timing.clock(moment.time) if moment.clock is None else moment.clock
        if clock is None:  # the game is paused, so nothing that is claimed can be happening
            return self._check_sentences(0, text, [], True)
        recent = match.events_between(clock - BEFORE_SECONDS, math.nextafter(clock, math.inf))
        return self._check_sentences(clock, text, recent, True)

    def _check_sentences(
        self, clock: float, text: str, events: Sequence[Event], cased: bool
    ) -> Checked | None:
        """The line without the sentences that the log does not support, if any are left."""
        guard = self.guard
        sentences = [guard.check(clock, part, events, cased) for part in _unrepeated(text)]
        if not (kept := [sentence for sentence in sentences if sentence]):
            return None
        return Checked(
            max(sentence.clock for sentence in kept),
            " ".join(sentence.text for sentence in kept),
            list({id(event): event for sentence in kept for event in sentence.evidence}.values()),
            [event for sentence in kept for event in sentence.told],
            len(kept) == len(sentences),
        )

    def _from_windows(
        self, drafts: list[tuple[Window, list[Candidate]]], is_last: bool
    ) -> list[Opportunity]:
        if not self.context.settings.guard:
            return [found for window, lines in drafts for found in self._unguarded(window, lines)]
        cased = self.capitals.add(line.text for _, lines in drafts for line in lines)
        best = [found for window, lines in drafts for found in self._best(window, lines, cased)]
        until = math.inf if is_last else math.nextafter(drafts[-1][0].end, -math.inf)
        return best + self._narrated(until)

    def _unguarded(self, window: Window, lines: list[Candidate]) -> Iterator[Opportunity]:
        """The first draft as it is. The guard only finds its evidence."""
        for line in lines:
            if line.draft == 0:
                clock = window.start if line.clock is None else line.clock
                checked = self.guard.check(clock, line.text, window.events)
                as_written = Checked(clock, line.text, checked.evidence if checked else [], [])
                yield self._opportunity([as_written], WINDOW_LINE_PATIENCE)

    def _best(self, window: Window, lines: list[Candidate], cased: bool) -> Iterator[Opportunity]:
        """Of the drafts' lines for about the same time, those that report most come first."""
        rivals = defaultdict(list)
        for line in lines:
            clock = window.start if line.clock is None else line.clock
            if checked := self._check_sentences(clock, line.text, window.events, cased):
                rivals[clock // RIVAL_SECONDS].append(checked)
        for _, group in sorted(rivals.items()):
            # Sorting is stable, so the writer's order settles the rest.
            ranked = sorted(group, key=lambda c: (-len(c.told), not c.whole, not c.evidence))
            best = ranked[0]
            if news := {id(event) for event in best.told} - self.told:
                self.told |= news
                yield self._opportunity([best], ESSENTIAL)
            else:
                in_time = [line for line in ranked if line.clock <= best.clock]
                yield self._opportunity(in_time, WINDOW_LINE_PATIENCE)

    def _narrated(self, until: float) -> list[Opportunity]:
        """The narrator's lines for the major events that no draft has reported."""
        game = self.guard.claims.game

        def is_untold(beat: Beat) -> bool:
            untold = (event for event in beat.evidence if id(event) not in self.told)
            return beat.weight == ESSENTIAL and any(map(game.facts, untold))

        moments = list(self.context.keep(BeatFinder, self.timeline).advance(until, is_untold))
        return [
            Opportunity(moment.time, moment.patience, lines, Narrator.by, moment.clock)
            for moment, lines in zip(moments, Narrator().write(moments, self.context), strict=True)
        ]

    def _opportunity(self, lines: list[Checked], patience: float) -> Opportunity:
        candidates = [Candidate(line.text, self._evidence(line.evidence)) for line in lines]
        clock = lines[0].clock
        time = self.timeline.log.timing.recorded(clock)
        return Opportunity(time, patience, candidates, self.writer.by, clock)

    def _evidence(self, events: Iterable[Event]) -> list[dict[str, Any]]:
        return [event.as_evidence(self.timeline.log.timing) for event in events]
