"""What a page tells of a match: its teams, its score over time, and its events as sentences."""

from functools import cached_property
from itertools import groupby
from typing import Any

from lpc.games import game_named
from lpc.games.plays import Play, plain_play
from lpc.records import Event, Match

# A line may speak of what happened this long before its passage.
LEAD_IN_SECONDS = 10


class MatchView:
    def __init__(self, match: Match) -> None:
        self.match, self.game = match, game_named(match.game)
        self.recorded, self.names = match.timing.recorded, match.spoken_names()
        self.plays = self.game.told_plays(match)
        self.sides = {team.name: n for n, team in enumerate(match.teams[:2])}
        self.sentences = {
            (p.event.clock, p.event.type, p.event.actor, p.event.target): p.sentence
            for p in self.plays
        }
        self.start = max(0, self.recorded(min(0, match.events[0].clock)))
        self.end = self.recorded(match.end)
        periods = {play.period for play in self.plays}
        self.period = periods.pop() if len(periods) == 1 else None  # if it is all there is

    def sentence_for(self, evidence: dict[str, Any]) -> str:
        keys = "clock", "type", "actor", "target"
        told = self.sentences.get(tuple(map(evidence.get, keys)))  # type: ignore[arg-type]
        who = {key: evidence.get(key) for key in ("actor", "target", "team", "subject")}
        return told or plain_play(Event(0, str(evidence["type"]), **who), self.names).sentence  # type: ignore[arg-type]

    @cached_property
    def states(self) -> list[tuple[float, Any, str | None]]:
        """Each time at which the score or the period changes, with both."""
        changes = [next(run) for _, run in groupby(self.plays, lambda p: (p.score, p.period))]
        states = [(self.recorded(p.event.clock), p.score, p.period) for p in changes]
        return [(0, self._score_before(first), first.period) for first in changes[:1]] + states

    def _score_before(self, play: Play) -> tuple[int, ...] | None:
        scorer = (
            self.sides.get(play.team or "") if f"{play.kind}s" == self.game.score_name else None
        )
        return play.score and tuple(n - (side == scorer) for side, n in enumerate(play.score))

    def as_json(self) -> dict[str, Any]:
        label, points = self.game.curve(self.match)
        major = [play for play in self.plays if play.is_major]
        return {
            "sides": [team.spoken for team in self.match.teams]
            if len(self.match.teams) == 2
            else [],
            "scoreName": self.game.score_name,
            "start": self.start,
            "states": self.states,
            "curve": {"label": label, "points": [(self.recorded(t), lead) for t, lead in points]},
            "map": self.game.map_of(self.match) if any(play.position for play in major) else {},
            "plays": [
                (
                    self.recorded(play.event.clock),
                    play.sentence,
                    self.sides.get(play.team or ""),
                    play.kind,
                    play.is_key,
                    play.position and [round(part, 1) for part in play.position],
                )
                for play in major
            ],
        }

    def around(self, start: float, end: float, evidence: list[Any]) -> dict[str, Any]:
        """For a rater: the score, what happened, and anything else that a system speaks of."""
        events = {(time, words): True for time, words in evidence if time is not None}
        for play in self.plays:
            if start - LEAD_IN_SECONDS <= (time := self.recorded(play.event.clock)) < end:
                events.setdefault((time, play.sentence), play.is_major)
        scores = [score for time, score, _ in self.states if time <= start]
        return {
            "events": [(*event, stands_out) for event, stands_out in sorted(events.items())],
            "score": scores[-1] if scores else None,
        }
