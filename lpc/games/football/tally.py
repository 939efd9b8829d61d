"""The statistics of a match so far, for each player and each team."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from lpc.games.football import pitch
from lpc.games.football.terms import (
    SHOOT_OUT,
    is_complete_pass,
    is_goal,
    is_on_target,
    is_sending_off,
)
from lpc.records import Event

SAVES = ("Shot Saved", "Shot Saved to Post", "Penalty Saved", "Penalty Saved to Post")
WON = ("Won", "Success", "Success In Play", "Success Out")

type Rows = dict[str, dict[str, float]]


def wins_ball(event: Event) -> bool:
    is_tackle = event.type == "Duel" and event.attributes.get("kind") == "Tackle"
    return (is_tackle or event.type == "Interception") and event.subject in WON


class Tally:
    def __init__(self, rows: Rows | None = None) -> None:
        self.rows: Rows = defaultdict(dict, {name: {**row} for name, row in (rows or {}).items()})

    @classmethod
    def of(cls, events: Iterable[Event]) -> Tally:
        tally = cls()
        for event in events:
            tally.add(event)
        return tally

    def as_json(self) -> Rows:
        return dict(self.rows)

    def count(self, who: object, statistic: str) -> int:
        return int(self.amount(who, statistic))

    def amount(self, who: object, statistic: str) -> float:
        """`who` is a player or a team, or its name."""
        return self.rows.get(str(getattr(who, "name", who)), {}).get(statistic, 0)

    def add(self, event: Event) -> None:
        if event.attributes["period"] == SHOOT_OUT:
            return
        for statistic, amount in _deeds(event):
            self._add(event.actor, statistic, amount)
            self._add(event.team, statistic, amount)
        for provider in event.others:
            self._add(provider, "chances", 1)
        if event.type == "Substitution":
            self._add(event.target, "came on", 1)

    def _add(self, name: str | None, statistic: str, amount: float) -> None:
        if name:
            self.rows[name][statistic] = self.rows[name].get(statistic, 0) + amount


def _deeds(event: Event) -> Iterator[tuple[str, float]]:
    attributes, kind = event.attributes, event.type
    if kind == "Pass":
        is_complete, end = is_complete_pass(event), pitch.end_of(event)
        is_entry = is_complete and pitch.crosses_line(event, pitch.FINAL_THIRD)
        found = {
            "passes": True,
            "completed": is_complete,
            "corners": attributes.get("kind") == "Corner",
            "crosses": attributes.get("cross"),
            "entries": is_entry,
            f"entries {end and pitch.wing_of(end)}": is_entry,
        }
    elif kind == "Shot":
        yield "expected", attributes.get("statsbomb_xg", 0)
        found = {"shots": True, "on target": is_on_target(event), "goals": is_goal(event)}
    else:
        found = {
            "fouls": kind == "Foul Committed",
            "fouled": kind == "Foul Won",
            "dribbles": (kind, event.subject) == ("Dribble", "Complete"),
            "ball won": wins_ball(event),
            "clearances": kind == "Clearance",
            "saves": kind == "Goal Keeper" and attributes.get("kind") in SAVES,
            "went off": kind == "Substitution" or is_sending_off(event),
            "booked": attributes.get("card") == "Yellow Card",
        }
    yield from ((statistic, 1) for statistic, holds in found.items() if holds)
