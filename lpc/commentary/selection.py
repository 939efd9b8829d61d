"""Takes a writer's candidates through the guard, and hands pacing those that are left."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from lpc.commentary.guard import BEFORE_SECONDS, Checked, Guard
from lpc.commentary.moments import (
    ESSENTIAL,
    WINDOW_LINE_PATIENCE,
    BeatFinder,
    BeatMoment,
    EventMoment,
    Increment,
    Moment,
    SceneMoment,
    WindowMoment,
)
from lpc.commentary.narrator import Narrator
from lpc.commentary.pacing import Opportunity
from lpc.commentary.writer import Candidate, Context, Writer
from lpc.games import game_named
from lpc.games.narration import Beat
from lpc.language.names import Capitals
from lpc.records import Event, Match, Window

# A window's lines that are this close together compete for one opportunity.
RIVAL_SECONDS = 5
# A major event that the model cannot get to within this long is left to the narrator.
LATE_SECONDS = 10


def _ids(events: Iterable[Event]) -> set[int]:
    return set(map(id, events))


def _up_to(match: Match, moment: Moment) -> tuple[float, list[Event]]:
    """A moment's game time and recent events. Its line will not wait for later ones."""
    clock = match.timing.clock(moment.time) if moment.clock is None else moment.clock
    if clock is None:  # the game is paused, so nothing that is claimed can be happening
        return 0, []
    return clock, match.events_between(clock - BEFORE_SECONDS, math.nextafter(clock, math.inf))


class Selector:
    """Follows one commentary. Each major event is told once, by the writer or the narrator."""

    def __init__(self, writer: Writer, context: Context) -> None:
        self.writer, self.context, self.timeline = writer, context, context.timeline
        self.glossary = writer.glossary.with_phrases(context.settings.words)
        self.follows_events = False
        self.capitals = Capitals()
        self._guard: Guard | None = None

    def select(
        self, moments: Increment[Any], candidates: Iterable[Iterable[Candidate]]
    ) -> Increment[Opportunity]:
        censor = self.context.settings.censor
        allowed = ((line for line in lines if censor.allows(line.text)) for lines in candidates)
        pairs = list(zip(moments.items, allowed, strict=True))
        if pairs and isinstance(pairs[0][0], WindowMoment):
            drafts = [(moment.window, list(lines)) for moment, lines in pairs]
            found = self._from_windows(drafts, is_last=moments.until == math.inf)
        elif self.follows_events or (pairs and isinstance(pairs[0][0], EventMoment)):
            self.follows_events = True
            found = [
                Opportunity(m.time, m.patience, self._about(m, lines), self.writer.by, m.clock)
                for m, lines in pairs
            ]
            if self.context.settings.guard:
                found += self._narrated(self.timeline.complete_until)
        else:
            found = [
                Opportunity(m.time, m.patience, self._supported(m, lines), self.writer.by, m.clock)
                for m, lines in pairs
            ]
        on_air = [opportunity for opportunity in found if opportunity.time >= 0]
        return Increment(on_air, moments.until, moments.lasts_until)

    @property
    def guard(self) -> Guard:
        guard = self._guard or Guard(self.timeline.log_with_roster(), self.glossary)
        self._guard = None if self.timeline.roster_may_grow else guard
        return guard

    def _supported(self, moment: Moment, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
        """Lazily, so that a writer words nothing that pacing has no time for."""
        for candidate in candidates:
            match = self.timeline.match
            is_guarded = match is not None and self.context.settings.guard
            if match and is_guarded and isinstance(moment, SceneMoment):
                # A picture cannot show that a name is right, but a log can.
                clock, recent = _up_to(match, moment)
                cased = self.context.settings.is_english
                found = self.guard.check_remark(clock, candidate.text, recent, cased)
                if found is not None:
                    evidence = [*(candidate.evidence or ()), *self._evidence(found)]
                    yield candidate._replace(evidence=evidence)
            elif candidate.evidence is not None:
                yield candidate
            elif match and is_guarded:
                clock, recent = _up_to(match, moment)
                if checked := self.guard.check_line(clock, candidate.text, recent, True):
                    yield Candidate(checked.text, self._evidence(checked.evidence))
            else:
                frames = [{"time": frame.time} for frame in moment.frames]
                yield Candidate(candidate.text, frames + self._evidence(moment.events))

    def _about(self, moment: EventMoment, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
        """The lines that are true throughout. That of a major event must also report it."""
        event, context = moment.event, self.context
        is_major = moment.patience == ESSENTIAL
        if id(event) in context.told or (is_major and context.now - moment.time > LATE_SECONDS):
            return
        for candidate in candidates:
            if context.settings.guard:
                cased = self.writer.writes_capitals
                checked = self.guard.check_line(
                    event.clock, candidate.text, moment.events, cased, about=event
                )
                if not (checked and checked.whole):
                    continue
                if is_major:
                    # A game's own list of words is complete, and a learned one is not.
                    is_vouched = candidate.tells_event and not self.guard.claims.game.fact_words
                    if not (checked.reported or is_vouched):
                        continue
                    context.told.add(id(event))  # pacing takes an essential line's first candidate
            yield Candidate(candidate.text, self._evidence([event]))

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
                as_written = Checked(clock, line.text, checked.evidence if checked else [], [], [])
                yield self._opportunity([as_written], WINDOW_LINE_PATIENCE)

    def _best(self, window: Window, lines: list[Candidate], cased: bool) -> Iterator[Opportunity]:
        """Of the drafts' lines for about the same time, those that report most come first."""
        rivals = defaultdict(list)
        for line in lines:
            clock = window.start if line.clock is None else line.clock
            if checked := self.guard.check_line(clock, line.text, window.events, cased):
                rivals[clock // RIVAL_SECONDS].append(checked)
        for _, group in sorted(rivals.items()):
            # Sorting is stable, so the writer's order settles the rest.
            ranked = sorted(group, key=lambda c: (-len(c.told), not c.whole, not c.evidence))
            # Any other report of a major event would be a second account of it.
            told = self.context.told
            fresh = [c for c in ranked if _ids(c.reported) <= _ids(c.told) - told]
            if fresh and fresh[0].told:
                told |= _ids(fresh[0].told)
                yield self._opportunity(fresh[:1], ESSENTIAL)
            elif fresh:
                in_time = [line for line in fresh if line.clock <= fresh[0].clock]
                yield self._opportunity(in_time, WINDOW_LINE_PATIENCE)

    def _narrated(self, until: float) -> list[Opportunity]:
        """The narrator's lines for the major events that the writer has not reported."""
        game = game_named(self.timeline.log.game)

        def is_untold(beat: Beat) -> bool:
            untold = (event for event in beat.evidence if id(event) not in self.context.told)
            return beat.weight == ESSENTIAL and any(map(game.facts, untold))

        def if_still_untold(moment: BeatMoment, lines: Iterable[Candidate]) -> Iterator[Candidate]:
            yield from lines if is_untold(moment.beat) else ()

        moments = list(self.context.keep(BeatFinder, self.timeline).advance(until, is_untold))
        return [
            Opportunity(m.time, m.patience, if_still_untold(m, lines), Narrator.by, m.clock)
            for m, lines in zip(moments, Narrator().write(moments, self.context), strict=True)
        ]

    def _opportunity(self, lines: list[Checked], patience: float) -> Opportunity:
        candidates = [Candidate(line.text, self._evidence(line.evidence)) for line in lines]
        clock = lines[0].clock
        time = self.timeline.log.timing.recorded(clock)
        return Opportunity(time, patience, candidates, self.writer.by, clock)

    def _evidence(self, events: Iterable[Event]) -> list[dict[str, Any]]:
        return [event.as_evidence(self.timeline.log.timing) for event in events]
