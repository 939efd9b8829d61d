"""What a timeline and its details say beyond events, for a match's `context`."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from lpc.games.league import forms, terms
from lpc.games.league.data_dragon import DataDragon
from lpc.games.resaved import Json
from lpc.records import Entity

SPELL_KEYS = ("spell1Id", "spell2Id", "summoner1Id", "summoner2Id")
SPELLS = {
    1: "Cleanse",
    3: "Exhaust",
    6: "Ghost",
    11: "Smite",
    12: "Teleport",
    14: "Ignite",
    21: "Barrier",
}
HOWLING_ABYSS = (12, 14)  # map ids
SWIFTPLAY_QUEUE = 480
# No game lasts this many seconds, so a longer `gameDuration` is in milliseconds.
LONGEST_GAME = 20_000


class Snapshot(NamedTuple):
    """One player in one frame. What the log leaves out is 0."""

    gold: int = 0
    unspent: int = 0
    level: int = 0
    minions: int = 0
    monsters: int = 0
    damage: int = 0  # to champions
    x: int = 0
    y: int = 0

    @property
    def farm(self) -> int:
        return self.minions + self.monsters


def frames(raw: list[Json], players: list[int]) -> list[list[Any]]:
    """Each frame that has every player: its time, and their snapshots in the roster's order."""
    found = []
    for frame in raw:
        entries = (frame.get("participantFrames") or {}).items()
        by_id = {int(entry.get("participantId") or key): entry for key, entry in entries if entry}
        if by_id.keys() >= set(players):
            found.append([frame["timestamp"] / 1000, [_snapshot(by_id[n]) for n in players]])
    return found


def _snapshot(entry: Json) -> list[int]:
    keys = "totalGold", "currentGold", "level", "minionsKilled", "jungleMinionsKilled"
    dealt = (entry.get("damageStats") or {}).get("totalDamageDoneToChampions")
    place = entry.get("position") or {}
    return [int(value or 0) for value in (*map(entry.get, keys), dealt, *map(place.get, "xy"))]


def kill_key(clock: float, victim: str | None) -> str:
    return f"{clock:.3f} {victim}"


def damage(raw: list[Json], players: dict[int, Entity]) -> dict[str, dict[str, int]]:
    """For each kill, what each champion dealt to the victim."""
    dealt = {}
    for entry in raw:
        if (hits := entry.get("victimDamageReceived")) and entry.get("victimId") in players:
            totals = Counter[str]()
            for hit in hits:
                if player := players.get(hit.get("participantId")):
                    kinds = "physicalDamage", "magicDamage", "trueDamage"
                    totals[player.name] += sum(int(hit.get(kind) or 0) for kind in kinds)
            dealt[kill_key(entry["timestamp"] / 1000, players[entry["victimId"]].name)] = {**totals}
    return dealt


def champions(raw: list[Json]) -> dict[int, str | None]:
    """By participant. Each kill names the champions that hit the victim, and the victim's."""
    seen = defaultdict[int, Counter[str]](Counter)
    for entry in raw:
        for hit in entry.get("victimDamageReceived") or ():
            if hit.get("type", "OTHER") == "OTHER" and hit.get("name"):
                seen[hit.get("participantId", 0)][hit["name"]] += 1
        for hit in (entry.get("victimDamageDealt") or ())[:1]:
            seen[entry.get("victimId", 0)][hit.get("name") or ""] += 1
    return {key: terms.champion_name(names.most_common(1)[0][0]) for key, names in seen.items()}


def mode(details: Json, on_rift: bool) -> str:
    """Empty where the log does not show it."""
    if details.get("mapId") in HOWLING_ABYSS:
        return terms.ARAM
    if details.get("queueId") == SWIFTPLAY_QUEUE:
        return "SWIFTPLAY"
    is_usual = on_rift or (details and "mapId" not in details)
    return str(details.get("gameMode") or (terms.CLASSIC if is_usual else "")).upper()


def ending(log: Json, details: Json) -> str | None:
    """How the game ended, if not by a fallen Nexus."""
    players = details.get("participants", ())
    if any(str(part.get("endOfGameResult")).startswith("Abort") for part in (log, details)):
        return terms.ABORT
    if any(player.get("gameEndedInEarlySurrender") is True for player in players):
        return terms.REMAKE
    if any(player.get("gameEndedInSurrender") is True for player in players):
        return terms.SURRENDER
    return None


def stated_end(details: Json) -> float:
    length = details.get("gameDuration") or 0
    length = forms.milliseconds(length) / 1000 if ":" in str(length) else float(length)
    return length / 1000 if length > LONGEST_GAME else length


def line_ups(details: Json, players: dict[int, Entity], names: DataDragon) -> Json:
    entries = {players[p["participantId"]].name: p for p in details.get("participants", ())}
    bans = {
        terms.SIDES[team["teamId"]]: [
            names.champions.get(ban.get("championId")) for ban in team.get("bans", ())
        ]
        for team in details.get("teams", ())
        if team.get("teamId") in terms.SIDES
    }
    return {
        "roles": {name: terms.POSITIONS.get(p.get("teamPosition")) for name, p in entries.items()},
        "spells": {
            name: [SPELLS[p[key]] for key in SPELL_KEYS if p.get(key) in SPELLS]
            for name, p in entries.items()
        },
        "bans": {side: list(filter(None, banned)) for side, banned in bans.items()},
    }
