"""The state of a match so far: the score, the statistics, and the move that is under way."""

import math
from collections import Counter
from typing import Any, NamedTuple

from lpc.games.agenda import Named
from lpc.games.football.tally import Tally
from lpc.games.football.terms import goal_credit, is_complete_pass, is_goal
from lpc.games.narration import Phrase, number, say
from lpc.records import Entity, Event, Match

TOUCHES = ("Pass", "Carry", "Shot", "Clearance", "Interception", "Block", "Ball Recovery")


class Side(Named):
    rivals: Side

    def __init__(self, team: Entity) -> None:
        super().__init__(team.name, team.spoken)
        self.goals = 0
        self.players: list[Named] = []
        self.formation: str | None = None
        self.reshaped_at = -math.inf
        self.keeper: Named | None = None


class Change(NamedTuple):
    event: Event
    shots: int  # the team's, before it
    conceded: int


class Board:
    def __init__(self, match: Match) -> None:
        self.sides = {team.name: Side(team) for team in match.teams}
        self.home, self.away = self.sides.values()
        self.home.rivals, self.away.rivals = self.away, self.home
        self.players: dict[str | None, Named] = {}
        self.starters: dict[str, str | None] = match.context.get("starters", {})
        for entity in match.players:
            self.players[entity.name] = player = Named(entity.name, entity.spoken)
            side = self.sides[entity.team or ""]
            side.players.append(player)
            if self.starters.get(entity.name) == "Goalkeeper" and not match.context["tally"]:
                side.keeper = player
        self.scorers = Counter[str | None]()
        for team, scorer in match.context["goals"]:
            self._score(team, scorer)
        self.tally = Tally(match.context.get("tally"))
        self.has_earlier_periods = bool(match.context.get("tally"))
        self.saw_kick_off = False
        self.lost_at: float = match.context.get("lost_at", math.inf)
        self.now = 0.0
        self.latest: Event | None = None
        self.move: list[Event] = []  # what the team in possession has done with the ball
        self.shots: list[Event] = []
        self.changes: list[Change] = []
        self.pairs = Counter[tuple[str | None, str | None]]()  # completed passes

    def record(self, event: Event) -> None:
        attributes, side = event.attributes, self.sides[event.team or ""]
        self.now = max(self.now, event.clock)
        before, self.latest = self.latest, event
        is_new = before and before.attributes.get("possession") != attributes.get("possession")
        # StatsBomb's possessions go on through a touch by the other team, or a shot,
        # and a move does not.
        last = self.move[-1] if self.move and event.type in TOUCHES else None
        if is_new or (last and (last.team != event.team or last.type == "Shot" or last.subject)):
            self.move = []
        if event.type in TOUCHES and "possession" in attributes:
            self.move.append(event)
        self.tally.add(event)
        self.saw_kick_off |= attributes["period"] == 1
        if is_goal(event):
            self._score(*goal_credit(event, list(self.sides)))
        if event.type == "Shot":
            self.shots.append(event)
        elif is_complete_pass(event) and event.target:
            self.pairs[event.actor, event.target] += 1
        elif event.type == "Substitution":
            shots = (self.tally.count(team, "shots") for team in (side, side.rivals))
            self.changes.append(Change(event, *shots))
        if "formation" in attributes:
            shape = "-".join(str(attributes["formation"]).removesuffix(".0"))
            if side.formation not in (None, shape):
                side.reshaped_at = event.clock
            side.formation = shape
        if attributes.get("position") == "Goalkeeper":
            side.keeper = self.players.get(event.actor) if self.is_on(event.actor) else None

    def _score(self, team: str | None, scorer: str | None) -> None:
        self.sides[team or ""].goals += 1
        self.scorers[scorer] += 1

    @property
    def period(self) -> int:
        return int(self.latest.attributes["period"]) if self.latest else 1

    @property
    def minute(self) -> int:
        """On the match's clock, which runs on between events."""
        if self.latest is None:
            return 0
        stated = self.latest.attributes["minute"] * 60 + self.latest.attributes["second"]
        return int(stated + self.now - self.latest.clock) // 60

    @property
    def has_totals(self) -> bool:
        """Not for a later period that was stored without the tally of those before it."""
        return self.knows_score and (self.has_earlier_periods or self.saw_kick_off)

    @property
    def knows_score(self) -> bool:
        """Not once the log has lost a stretch of play."""
        return self.now < self.lost_at

    def with_score(self, wordings: str, otherwise: str) -> Phrase:
        fields = {"score": self.score, "one": self.home, "other": self.away}
        return say(wordings if self.knows_score else otherwise, **fields)

    def is_on(self, player: str | None) -> bool:
        """Whether the log shows the player to be on the pitch."""
        has_played = player in self.starters or any(
            self.tally.count(player, statistic) for statistic in ("came on", "passes", "fouls")
        )
        return has_played and not self.tally.count(player, "went off")

    def on_pitch(self, side: Side) -> list[Named]:
        return [player for player in side.players if self.is_on(player.name)]

    @property
    def leader(self) -> Side:
        return max(self.sides.values(), key=lambda side: side.goals)

    @property
    def score(self) -> str:
        """Such as "two-one to Owls" or "one-all"."""
        leader = self.leader
        high, low = (number(s.goals) if s.goals else "nil" for s in (leader, leader.rivals))
        if high != low:
            return f"{high}-{low} to {leader}"
        return f"{high}-{'nil' if low == 'nil' else 'all'}"

    def cast_of(self, event: Event) -> dict[str, Any]:
        """The fields that most wordings need."""
        side = self.sides[event.team or ""]
        a, b = (self.players.get(name, name) for name in (event.actor, event.target))
        return {"a": a, "b": b, "team": side, "rivals": side.rivals}
