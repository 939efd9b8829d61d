"""The narrator's story of a match: the ball, the incidents, and analysis when play allows."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from lpc.games.agenda import Agenda, evidence_of
from lpc.games.football import incidents, pitch
from lpc.games.football.board import Board
from lpc.games.football.open_play import Call, call_of
from lpc.games.football.shoot_out import ShootOut
from lpc.games.football.terms import SHOOT_OUT, is_goal
from lpc.games.football.topics import SUMMARY, TOPICS
from lpc.games.narration import Beat, Phrase, Weight, say
from lpc.games.storyteller import Storyteller
from lpc.records import ANALYST, Event, Match

ANALYSIS_EVERY_SECONDS = 24
# With no event for this long, the ball is out of play. After much longer, the log has a gap.
DEAD_BALL_SECONDS, GAP_SECONDS = 6, 240
BREATH_SECONDS, LONGEST_WAIT_SECONDS = 1, 2  # before a call of open play
# The next period starts at the same game time. This puts its line after the interval.
AFTER_INTERVAL_SECONDS = 0.01
KICK_OFFS = {
    1: "We're under way: {one} against {other}. | {one} and {other} get us started.",
    2: "We're into the second half, and it's {score}. | Back under way, and it's {score}.",
    3: "Extra time is under way, {score}. | On we go into extra time, {score}.",
    4: "It's the second half of extra time, and it's {score}.",
    SHOOT_OUT: "It comes down to a shoot-out.",
}
# Just after the whistle, which has given the score.
RESTARTS = {
    2: "We're into the second half. | And we're back under way.",
    3: "We're into extra time.",
    4: "We're into the second half of extra time.",
    SHOOT_OUT: KICK_OFFS[SHOOT_OUT],
}
WHISTLES = {
    1: "Half time, and it's {score}. | That's the break, at {score}.",
    2: "That's the end of normal time, and it's {score}.",
    3: "It's half time in extra time, at {score}.",
    4: "That's the end of extra time, and it's {score}.",
}


class FootballStory(Storyteller[Board]):
    def __init__(self, match: Match) -> None:
        self.board = Board(match)
        super().__init__(self.board, Agenda(TOPICS, usual_seconds=95 * 60))
        self.shoot_out = ShootOut(self.board)
        self.last_period = match.context.get("last_period")
        self.whistles: set[tuple[str, int]] = set()
        self.is_playing = True
        self.ball_lands = 0.0  # when the last incident is called
        self.analysed_at = -ANALYSIS_EVERY_SECONDS / 2
        self.last_call: tuple[str, str | None] | None = None

    def catch_up(self) -> None:
        self.board.now = max(self.board.now, self.now)

    def close(self) -> None:
        """The log's whistle ends a match."""

    def has_time_for_analysis(self) -> bool:
        latest = self.board.latest
        if not (latest and self.is_playing and self.board.has_totals):
            return False
        is_dead = DEAD_BALL_SECONDS < self.now - latest.clock < GAP_SECONDS
        is_due = self.now - self.analysed_at >= ANALYSIS_EVERY_SECONDS * (0.5 if is_dead else 2)
        spot = pitch.start_of(latest)
        is_calm = spot is not None and pitch.DEFENSIVE_THIRD <= spot[0] < pitch.FINAL_THIRD
        return is_due and (is_dead or (is_calm and self.now - latest.clock < GAP_SECONDS))

    def analyse(self) -> None:
        """Finding nothing to say also counts, or the ball would go uncalled meanwhile."""
        self.analysed_at = self.now
        super().analyse()

    def follow(self, event: Event) -> None:
        board, attributes = self.board, event.attributes
        was_playing = (
            "card" in attributes
            and self.is_playing
            and (event.type == "Foul Committed" or board.is_on(event.actor))
        )
        board.record(event)
        if event.type in ("Half Start", "Half End"):
            if (key := (event.type, attributes["period"])) not in self.whistles:
                self.whistles.add(key)  # each team logs it
                (self._kick_off if event.type == "Half Start" else self._whistle)(event)
            return
        phrases, review = self._incident(event)
        if "card" in attributes:
            phrases.append(incidents.card(event, board, was_playing))
        # What came of a pass or a shot is known only once the ball has arrived.
        flight = (
            float(attributes.get("duration", 0)) if event.type in ("Shot", "Pass", "Carry") else 0
        )
        if phrases:
            self.ball_lands = max(self.ball_lands, self.now + flight)
            self.rests_until = max(self.rests_until, self.now + flight + 1)
            self.at(self.now + flight, partial(self._call_incident, event, phrases, review))
        elif attributes["period"] != SHOOT_OUT and (call := call_of(event, board)):
            self.at(self.now + flight, partial(self._call_play, event, call))

    def _incident(self, event: Event) -> tuple[list[Phrase], list[Phrase]]:
        """Its call, and the analyst's words on it."""
        board = self.board
        if event.type == "Shot" and event.attributes["period"] == SHOOT_OUT:
            return self.shoot_out.kick(event), []
        if is_goal(event) or event.type == "Shot":
            call = incidents.goal if is_goal(event) else incidents.miss
            return call(event, board), incidents.review_of_shot(event, board)
        if event.type == "Substitution":
            return incidents.substitution(event, board), incidents.review_of_change(event, board)
        if event.type == "Foul Committed" and event.attributes.get("penalty"):
            wordings = "Penalty to {rivals}! {a} gives it away. | {a} concedes a penalty!"
            return [say(wordings, **board.cast_of(event))], []
        return [], []

    def _call_incident(self, event: Event, phrases: list[Phrase], review: list[Phrase]) -> None:
        self.call(Weight.ESSENTIAL, phrases, [event])
        if review:
            self.explain(Weight.COLOUR, review, [event])

    def _call_play(self, event: Event, call: Call) -> None:
        if call.is_routine:
            has_room = (
                self.now >= self.speaks_until + BREATH_SECONDS and not self.has_time_for_analysis()
            )
        else:
            has_room = self.now >= self.speaks_until - LONGEST_WAIT_SECONDS
        # One run past three defenders is one remark.
        if has_room and self.is_playing and self.last_call != (event.type, event.actor):
            self.last_call = event.type, event.actor
            self.call(Weight.PASSING, [call.phrase], [event])

    def _kick_off(self, event: Event) -> None:
        period = event.attributes["period"]
        self.is_playing = period != SHOOT_OUT
        if ("Half End", period - 1) in self.whistles:  # it waits for the summary
            tell = partial(self.call, Weight.SUMMARY, [say(RESTARTS[period])], [event])
            self.at(max(self.now, self.ball_lands) + AFTER_INTERVAL_SECONDS, tell)
        else:
            plain = RESTARTS.get(period, KICK_OFFS[1])
            self.call(Weight.ESSENTIAL, [self.board.with_score(KICK_OFFS[period], plain)], [event])

    def _whistle(self, event: Event) -> None:
        """Its words are chosen at once, and said after those of a shot that is still in the air."""
        self.is_playing = False
        for beat in self._period_end(event):
            self.at(max(self.now, self.ball_lands), partial(self._tell_now, beat))

    def _tell_now(self, beat: Beat) -> None:
        self.tell(replace(beat, time=self.now))

    def _period_end(self, event: Event) -> Iterator[Beat]:
        period, board = event.attributes["period"], self.board
        if period == SHOOT_OUT:
            yield Beat(self.now, Weight.ESSENTIAL, [self.shoot_out.result()], [event])
            return
        is_final = period == self.last_period and period % 2 == 0
        # A match that is abandoned has a final whistle too, but no full time.
        end = "Full time" if event.attributes["minute"] >= 90 else "That's the final whistle"
        wordings = f"{end}, and it's {{score}}." if is_final else WHISTLES[period]
        whistle = board.with_score(wordings, f"{end}." if is_final else "There's the whistle.")
        yield Beat(self.now, Weight.ESSENTIAL, [whistle], [event])
        topics = SUMMARY if board.has_totals and (is_final or period == 1) else []
        points = [(topic.__name__, found.phrase) for topic in topics for found in topic(board)]
        for kind, phrase in points:
            evidence = evidence_of(kind, phrase, self.now)
            yield Beat(self.now, Weight.SUMMARY, [phrase], [evidence], ANALYST)
        if is_final and points:
            sign_off = say("So, at the final whistle, it's {score}.", score=board.score)
            yield Beat(self.now, Weight.SUMMARY, [sign_off], [event])
