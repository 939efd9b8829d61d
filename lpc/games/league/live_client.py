"""Reads the game client's `allgamedata`, into the same records as a timeline."""

import re
from collections.abc import Iterator

from lpc.errors import SourceError
from lpc.games.league import modes, terms
from lpc.games.league.statistics import SPELLS, Snapshot
from lpc.games.league.terms import (
    BLUE,
    BUILDING,
    GAME_END,
    KILL,
    MONSTER,
    OTHER,
    RED,
    SPECIAL_KILL,
    Participant,
)
from lpc.games.resaved import Json, parse_elapsed, without_nulls
from lpc.records import Entity, Event, Match

SIDES = {"ORDER": BLUE, "CHAOS": RED}
MONSTERS = {
    "DragonKill": "DRAGON",
    "BaronKill": "BARON_NASHOR",
    "HeraldKill": "RIFTHERALD",
    "HordeKill": "HORDE",
    "AtakhanKill": "ATAKHAN",
}
SPECIAL_KILLS = {"FirstBlood": "KILL_FIRST_BLOOD", "Multikill": "KILL_MULTI", "Ace": "KILL_ACE"}
LANES = {"L": "top", "C": "mid", "R": "bot"}
SIDE_TIERS = {3: "outer", 2: "inner", 1: "base"}
MID_TIERS = {5: "outer", 4: "inner", 3: "base", 2: "nexus", 1: "nexus"}
# Blue's side-lane base towers are numbered among the middle ones.
MISPLACED = {6: "top", 7: "bot"}
# Newer names, such as `Turret_TChaos_L2_P3_<id>_0`, number the lanes and the places in them.
NUMBERED_LANES = {"0": "bot", "1": "mid", "2": "top"}
PLACES = {"1": "base", "2": "inner", "3": "outer", "4": "nexus", "5": "nexus"}
LAST_OPENING_ID = 2
NAME_KEYS = ("riotIdGameName", "riotId", "summonerName")


def read(log: Json) -> Match:
    game = without_nulls(log.get("gameData"), whole=True) or {}
    modes.check_stated(game)
    if "allPlayers" not in log:
        raise SourceError("it has events but no players; save /liveclientdata/allgamedata")
    people = log["allPlayers"]
    entries = without_nulls(log["events"]["Events"], whole=True)
    entries = list({str(entry): entry for entry in entries}.values())  # each once
    if any(person["team"] not in SIDES for person in people):
        modes.refuse(game.get("gameMode"))
    teams, entities = terms.roster(
        [Participant(SIDES[p["team"]], next(_names(p), None), _champion(p)) for p in people]
    )
    players = {
        name: entity
        for person, entity in zip(people, entities, strict=True)
        for name in _names(person)
    }
    # The result is given as the recording player's, who is absent for a spectator.
    viewer = next(filter(None, map(players.get, _names(log.get("activePlayer", {})))), None)
    on_rift = game.get("mapNumber", 11) == 11
    events = [_event(entry, players, viewer, on_rift) for entry in entries]
    end = max([_seconds(game.get("gameTime", 0)), *(event.clock for event in events)])
    named = list(zip(people, entities, strict=True))
    context: Json = {
        "gold": [],
        "winner": None,
        "souls": True,
        "major_items": [],
        "on_rift": on_rift,
        "is_mode_stated": "gameMode" in game,
        # A client that joined late has only the later events.
        "is_whole": int(entries[0].get("EventID", 0)) <= LAST_OPENING_ID if entries else True,
        "mode": str(game.get("gameMode") or (terms.CLASSIC if on_rift else "")).upper(),
        "roles": {entity.name: terms.POSITIONS.get(p.get("position")) for p, entity in named},
        "spells": {entity.name: _spells(person) for person, entity in named},
        "frames": [[round(end, 3), [list(_snapshot(person)) for person in people]]],
    }
    return Match("league", teams, entities, events, round(end, 3), context)


def _champion(person: Json) -> str | None:
    """In English, though the client may be in another language."""
    shown, internal = person["championName"], str(person.get("rawChampionName") or "")
    return shown if shown.isascii() else terms.champion_name(internal.rpartition("_")[2]) or shown


def _spells(person: Json) -> list[str]:
    spells = (person.get("summonerSpells") or {}).values()
    shown = " ".join(str(spell.get("displayName")) for spell in spells if spell)
    return [name for name in SPELLS.values() if name in shown]


def _snapshot(person: Json) -> Snapshot:
    """The client shows no gold or positions, and rounds minions down to tens."""
    return Snapshot(level=int(person.get("level") or 0))


def _names(person: Json) -> Iterator[str]:
    """Events leave the tag off a Riot ID, which only newer clients also give without it."""
    for key in NAME_KEYS:
        name = person.get(key) or ""
        yield from filter(None, [name.partition("#")[0], name])


def _seconds(time: float | str) -> float:
    return parse_elapsed(time) if isinstance(time, str) else float(time)


def _event(entry: Json, players: dict[str, Entity], viewer: Entity | None, on_rift: bool) -> Event:
    kind = entry["EventName"]
    actor = players.get(entry.get("KillerName") or entry.get("Recipient") or entry.get("Acer", ""))
    victim = players.get(entry.get("VictimName", ""))
    team, subject = actor.team if actor else None, None
    if kind == "ChampionKill":
        kind = KILL
    elif kind in SPECIAL_KILLS:
        kind, subject = SPECIAL_KILL, SPECIAL_KILLS[kind]
    elif kind in MONSTERS:
        kind, subject = MONSTER, terms.monster_name(MONSTERS[kind], entry.get("DragonType"))
    elif kind in ("TurretKilled", "InhibKilled"):
        owner, subject = _building(entry[kind], kind == "TurretKilled", on_rift)
        kind, team = BUILDING, OTHER[owner] if owner else team
    elif kind == "GameEnd":
        kind = GAME_END
        if viewer and viewer.team and entry.get("Result") in ("Win", "Lose"):
            team = viewer.team if entry.get("Result") == "Win" else OTHER[viewer.team]
    flags = {"True": True, "False": False}
    return Event(
        round(_seconds(entry["EventTime"]), 3),
        kind,
        actor.name if actor else None,
        victim.name if victim else None,
        team,
        tuple(players[name].name for name in entry.get("Assisters", []) if name in players),
        subject,
        {k: flags.get(v, v) if isinstance(v, str) else v for k, v in entry.items()},
    )


def _building(name: str, is_tower: bool, on_rift: bool) -> tuple[str | None, str]:
    """The owner and the description of, say, `Turret_T2_L_03_A` or `Barracks_T1_C1`."""
    side = re.search(r"_T(?:(1|100|Order)|2|200|Chaos)_", name)
    owner = side and (BLUE if side[1] else RED)
    lane = tier = None
    if on_rift and (place := re.search(r"_T(?:Order|Chaos|[12]00)_L(\d)(?:_P(\d+))?", name)):
        lane, tier = NUMBERED_LANES.get(place[1]), PLACES.get(place[2])
    elif on_rift and (place := re.search(r"_T[12]_([LCR])_?(\d+)", name)):
        lane, number = LANES[place[1]], int(place[2])
        tier = (MID_TIERS if lane == "mid" else SIDE_TIERS).get(number)
        if is_tower and lane == "mid" and number in MISPLACED:
            lane, tier = MISPLACED[number], "base"
    return owner or None, terms.building_name(is_tower, lane, tier)
