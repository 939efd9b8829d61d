"""The state of a game so far: what a caster reads off the scoreboard and the map."""

import math
from typing import NamedTuple

from lpc.games.agenda import Named
from lpc.games.league import terms
from lpc.games.league.places import Place, Position, place_of
from lpc.games.league.rules import BARON_BUFF_SECONDS, Rules
from lpc.games.league.statistics import Snapshot, kill_key
from lpc.games.league.terms import BLUE, BUILDING, KILL, MONSTER, RED
from lpc.records import Entity, Event, Match

FRAME_SECONDS = 60
# A timeline whose next frame is this late has lost a stretch of the game.
LATE_FRAME_SECONDS = 15
# Traps and other things that the log also calls wards are left out.
CONTROL_WARDS = ("CONTROL_WARD", "VISION_WARD")
WARDS = (*CONTROL_WARDS, "SIGHT_WARD", "YELLOW_TRINKET", "YELLOW_TRINKET_UPGRADE", "BLUE_TRINKET")
ULTIMATE_SLOT = 4


class Side(Named):
    rivals: Side

    def __init__(self, team: Entity) -> None:
        super().__init__(team.name, team.spoken)
        self.players: list[Player] = []
        self.roles: dict[str, Player] = {}  # empty until they are known
        self.taken: list[Event] = []  # buildings and monsters
        self.plates = 0

    @property
    def kills(self) -> int:
        return sum(player.kills for player in self.players)

    def took(self, word: str) -> list[Event]:
        return [event for event in self.taken if word in (event.subject or "").lower()]

    @property
    def towers(self) -> int:
        return len(self.took("tower"))

    @property
    def dragons(self) -> int:
        return len(self.took("dragon")) - len(self.took("elder"))


class Player(Named):
    def __init__(self, entity: Entity, side: Side, spells: list[str]) -> None:
        super().__init__(entity.name, entity.spoken)
        self.side, self.champion, self.spells = side, entity.character, spells
        self.kills = self.deaths = self.assists = self.streak = self.level = 0
        self.wards = self.cleared = 0
        self.latest: dict[str, float] = {}  # when the player last did each kind of thing
        self.items: dict[str, float] = {}  # when each completed item was bought
        self.has_unknown_item = False  # which may be a completed one

    def since(self, deed: str, now: float) -> float:
        return now - self.latest.get(deed, -math.inf)

    @property
    def billed(self) -> str:
        """With the champion, where that says more."""
        is_known = self.champion and self.champion != self.spoken
        return f"{self.spoken} on {self.champion}" if is_known else self.spoken

    @property
    def record(self) -> str:
        return f"{self.kills}/{self.deaths}/{self.assists}"


class Kill(NamedTuple):
    event: Event
    killer: Player | None
    victim: Player
    helpers: list[Player]
    position: Position | None
    ended_streak: int
    damage: dict[str, int]


class Frame(NamedTuple):
    time: float
    of: dict[Player, Snapshot]


class Lead(NamedTuple):
    time: float
    gold: float  # Blue's, less Red's

    def of(self, side: Side) -> float:
        return self.gold if side.name == BLUE else -self.gold


class Board:
    def __init__(self, match: Match) -> None:
        self.context, self.rules = match.context, Rules.of(match)
        self.sides = {team.name: Side(team) for team in match.teams}
        self.blue, self.red = self.sides[BLUE], self.sides[RED]
        self.blue.rivals, self.red.rivals = self.red, self.blue
        self.players: dict[str | None, Player] = {}
        for entity in match.players:
            side, spells = self.sides[entity.team or ""], match.context.get("spells", {})
            self.players[entity.name] = player = Player(entity, side, spells.get(entity.name, []))
            side.players.append(player)
        self.major_items = set(match.context["major_items"])
        self.now = self.heard_at = 0.0
        self.is_whole: bool = match.context.get("is_whole", True)  # whether totals can be trusted
        self.kills: list[Kill] = []
        self.taken: list[Event] = []
        self.frames: list[Frame] = []
        self.leads: list[Lead] = []

    def catch_up(self, now: float) -> None:
        self.now = now
        gold, frames = self.context["gold"], self.context.get("frames", ())
        while len(self.leads) < len(gold) and gold[len(self.leads)][0] <= now:
            time, blue, red = gold[len(self.leads)]
            self._hear(time)
            self.leads.append(Lead(time, blue - red))
        while len(self.frames) < len(frames) and frames[len(self.frames)][0] <= now:
            time, rows = frames[len(self.frames)]
            snapshots = zip(self.players.values(), (Snapshot(*row) for row in rows), strict=True)
            self.frames.append(Frame(time, dict(snapshots)))
            for player, snapshot in self.frames[-1].of.items():
                self._reach(player, snapshot.level, time)

    def record(self, event: Event) -> None:
        self._hear(event.clock)
        actor, side = self.players.get(event.actor), self.sides.get(event.team or "")
        if event.type == KILL and event.target:
            self._kill(event, actor, self.players[event.target])
        elif event.type in (BUILDING, MONSTER) and side:
            side.taken.append(event)
            self.taken.append(event)
        elif event.type == "TURRET_PLATE_DESTROYED" and side:
            side.plates += 1
        elif actor:
            self._deed(event, actor)

    def _hear(self, time: float) -> None:
        due = (self.leads[-1].time if self.leads else 0) + self.context.get(
            "frame_seconds", FRAME_SECONDS
        )
        if self.context["gold"] and time > due + LATE_FRAME_SECONDS:
            self.is_whole = False
        self.heard_at = max(self.heard_at, time)

    def _kill(self, event: Event, killer: Player | None, victim: Player) -> None:
        helpers = [self.players[name] for name in event.others]
        damage = self.context.get("damage", {}).get(kill_key(event.clock, victim.name), {})
        self.kills.append(
            Kill(event, killer, victim, helpers, position_of(event), victim.streak, damage)
        )
        victim.deaths, victim.streak, victim.latest["death"] = victim.deaths + 1, 0, event.clock
        if killer:
            killer.kills, killer.streak = killer.kills + 1, killer.streak + 1
        for helper in helpers:
            helper.assists += 1

    def _deed(self, event: Event, player: Player) -> None:
        kind, item = event.type, event.subject if event.subject in self.major_items else None
        if kind == "LEVEL_UP":
            self._reach(player, int(float(event.attributes.get("level") or 0)), event.clock)
        elif kind == "SKILL_LEVEL_UP" and event.attributes.get("skillSlot") == ULTIMATE_SLOT:
            player.latest.setdefault("ultimate", event.clock)
        elif kind == "WARD_PLACED" and event.subject in WARDS:
            player.wards += 1
            player.latest["control ward" if event.subject in CONTROL_WARDS else "ward"] = (
                event.clock
            )
        elif kind == "WARD_KILL" and event.subject in WARDS:
            player.cleared += 1
            player.latest["clear"] = event.clock
        elif kind == "ITEM_PURCHASED":
            player.latest["purchase"] = event.clock
            player.has_unknown_item |= event.subject is None
            if item:
                player.items.setdefault(item, event.clock)
        elif kind in ("ITEM_UNDO", "ITEM_SOLD") and item:
            player.items.pop(item, None)

    def _reach(self, player: Player, level: int, time: float) -> None:
        if level > player.level:
            player.level, player.latest["level"] = level, time

    def frame(self, within: float = FRAME_SECONDS + 5) -> Frame | None:
        """The latest, unless it is too old to speak of."""
        is_fresh = self.frames and self.now - self.frames[-1].time <= within
        return self.frames[-1] if is_fresh else None

    def lead(self) -> Lead | None:
        is_fresh = self.leads and self.now - self.leads[-1].time <= FRAME_SECONDS + 5
        return self.leads[-1] if is_fresh else None

    def lead_at(self, time: float) -> Lead | None:
        """As of the last frame up to that time."""
        recent = (lead for lead in self.leads if 0 <= time - lead.time <= FRAME_SECONDS + 5)
        return max(recent, default=None)

    def has_baron_buff(self, side: Side) -> bool:
        """Whether its minions can still be empowered. A player loses the buff by dying."""
        return self.rules.baron_empowers_minions and any(
            (age := self.now - baron.clock) <= BARON_BUFF_SECONDS
            and any(player.since("death", self.now) > age for player in side.players)
            for baron in side.took("baron")[-1:]
        )

    def leader(self, lead: Lead) -> Side:
        return self.blue if lead.gold > 0 else self.red

    def place(self, position: Position | None) -> Place | None:
        return place_of(position) if position and any(position) and self.rules.on_rift else None

    def where(self, position: Position | None) -> str:
        """Such as " in the top lane", or nothing if that is not known."""
        if (place := self.place(position)) is None:
            return ""
        return " " + place.worded(terms.possessive(str(self.sides.get(place.owner))))

    def matchups(self) -> list[tuple[str, Player, Player]]:
        roles = self.blue.roles.items()
        return [(role, a, self.red.roles[role]) for role, a in roles if role in self.red.roles]


def position_of(event: Event) -> Position | None:
    place = event.attributes.get("position")
    is_known = isinstance(place, dict) and place.get("x") and place.get("y")
    return (float(place["x"]), float(place["y"])) if place and is_known else None
