"""What Riot's timeline and details say at any moment, straight from their JSON."""

import json
import re
from collections import Counter
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import Any

Json = dict[str, Any]
REAL_WARDS = re.compile(r"(?:CONTROL|VISION|SIGHT)_WARD|(?:YELLOW|BLUE)_TRINKET")
ELEMENTS = {"FIRE": "Infernal", "AIR": "Cloud", "WATER": "Ocean", "EARTH": "Mountain"}


@cache
def _data(file: Path) -> Any:
    return json.loads(file.read_text())["data"]


class Game:
    """Players are 1 to 10, and teams 100 and 200."""

    def __init__(self, timeline: Path, data_dragon: Path) -> None:
        log = json.loads(timeline.read_text())
        beside = timeline.with_name(timeline.name.replace("_timeline", ""))
        self.details = log.get("match") or json.loads(beside.read_text())
        self.frames = log.get("timeline", log)["frames"]
        self.by_type: dict[str, list[Json]] = {}
        for event in (event for frame in self.frames for event in frame["events"]):
            self.by_type.setdefault(event["type"], []).append(event)
        self.people = {player["participantId"]: player for player in self.details["participants"]}
        identities = self.details.get("participantIdentities", ())
        handles = {p["participantId"]: p["player"]["summonerName"] for p in identities}
        handles = handles or {n: player["summonerName"] for n, player in self.people.items()}
        self.teams, self.players = {}, {}
        for team, colour in ((100, "Blue"), (200, "Red")):
            words = {n: handles[n].split() for n in self.members(team)}
            tag, _ = Counter(name[0] for name in words.values()).most_common(1)[0]
            self.teams |= {tag: team, f"{colour} side": team}
            for n, name in words.items():
                self.players[" ".join(name[1:] if name[0] == tag and name[1:] else name)] = n
                self.players.setdefault(" ".join(name), n)
        self.champions: dict[str, int] = {}
        self.items: dict[str, set[int]] = {}
        self.costly: set[str] = set()
        self.item_names: dict[int, str] = {}
        for file in sorted(data_dragon.glob("*.json")):
            for key, entry in _data(file).items():
                if file.name.startswith("champion"):
                    for name in (entry["name"], re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key)):
                        self.champions[name] = int(entry["key"])
                elif entry["name"]:
                    self.items.setdefault(entry["name"], set()).add(int(key))
                    self.item_names.setdefault(int(key), entry["name"])
                    if entry.get("gold", {}).get("total", 0) >= 2200:
                        self.costly.add(entry["name"])

    def team_of(self, player: int) -> int:
        return int(self.people[player]["teamId"])

    def members(self, team: int) -> list[int]:
        return [n for n in self.people if self.team_of(n) == team]

    def events(self, kind: str, until: float, since: float = -1) -> list[Json]:
        first, last = round(since * 1000), round(until * 1000)
        return [e for e in self.by_type.get(kind, ()) if first <= e["timestamp"] <= last]

    def kills(self, until: float, since: float = -1) -> list[Json]:
        return self.events("CHAMPION_KILL", until, since)

    def record(self, player: int, until: float) -> list[int]:
        kills = self.kills(until)
        return [
            sum(kill["killerId"] == player for kill in kills),
            sum(kill["victimId"] == player for kill in kills),
            sum(player in kill.get("assistingParticipantIds", ()) for kill in kills),
        ]

    def streak(self, player: int, until: float) -> int:
        run = 0
        for kill in self.kills(until):
            run = 0 if kill["victimId"] == player else run + (kill["killerId"] == player)
        return run

    def objectives(self, until: float, since: float = -1) -> list[tuple[int, str, Json]]:
        """The team that took each, and the words that may describe it."""
        found = []
        for e in self.events("BUILDING_KILL", until, since):
            lane, tier = (e.get(key, "").split("_")[0].lower() for key in ("laneType", "towerType"))
            what = "Nexus tower" if tier == "nexus" else f"{lane} {tier} tower"
            is_tower = e["buildingType"] == "TOWER_BUILDING"
            found.append((300 - e["teamId"], what if is_tower else f"{lane} inhibitor", e))
        for e in self.events("ELITE_MONSTER_KILL", until, since):
            kind = e.get("monsterSubType", "").split("_")[0]
            dragon = f"{ELEMENTS.get(kind, kind.title())} Dragon" if kind else "dragon"
            what = {"BARON_NASHOR": "Baron", "RIFTHERALD": "Rift Herald", "DRAGON": dragon}
            team = e.get("killerTeamId") or (e["killerId"] and self.team_of(e["killerId"]))
            found.append((team, what[e["monsterType"]], e))
        return found

    def total(self, team: int, noun: str, until: float, since: float = -1) -> int:
        if noun == "kill":
            return sum(self.record(player, until)[0] for player in self.members(team))
        if noun == "plate":
            return sum(e["teamId"] != team for e in self.events("TURRET_PLATE_DESTROYED", until))
        taken = (what.lower() for by, what, _ in self.objectives(until, since) if by == team)
        return sum(noun in what and "elder" not in what for what in taken)

    def wards(self, players: list[int], deed: str, until: float) -> int:
        kind, key = ("WARD_PLACED", "creatorId") if deed == "placed" else ("WARD_KILL", "killerId")
        events = self.events(kind, until)
        return sum(e[key] in players and bool(REAL_WARDS.match(e["wardType"])) for e in events)

    def frame(self, until: float) -> Json:
        return [frame for frame in self.frames if frame["timestamp"] <= round(until * 1000)][-1]

    def stat(self, player: int, key: str, until: float) -> Any:
        rows = self.frame(until)["participantFrames"].values()
        row = next(row for row in rows if row["participantId"] == player)
        if key == "cs":
            return row["minionsKilled"] + row["jungleMinionsKilled"]
        return row["damageStats"]["totalDamageDoneToChampions"] if key == "damage" else row[key]

    def lead(self, team: int, until: float, key: str = "totalGold") -> int:
        signs = {n: 1 if self.team_of(n) == team else -1 for n in self.people}
        return sum(sign * self.stat(n, key, until) for n, sign in signs.items())

    def level(self, player: int, until: float) -> int:
        gained = [
            e["level"] for e in self.events("LEVEL_UP", until) if e["participantId"] == player
        ]
        return max([self.stat(player, "level", until), *gained])

    def big_items(self, team: int, until: float) -> int:
        kinds = "ITEM_PURCHASED", "ITEM_SOLD", "ITEM_UNDO"
        deals = sorted(
            (e for kind in kinds for e in self.events(kind, until)), key=itemgetter("timestamp")
        )
        held = {}
        for deal in deals:
            name = self.item_names.get(deal.get("itemId") or deal["beforeId"])
            if name in self.costly and deal["participantId"] in self.members(team):
                held[deal["participantId"], name] = deal["type"] == "ITEM_PURCHASED"
        return sum(held.values())

    @property
    def seconds(self) -> float:
        ends = [event["timestamp"] / 1000 for event in self.by_type.get("GAME_END", ())]
        return float(ends[0] if ends else self.details["gameDuration"])

    @property
    def winner(self) -> int:
        return int(next(t["teamId"] for t in self.details["teams"] if t["win"] in (True, "Win")))
