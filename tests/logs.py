"""Small League games, in each of the shapes that Riot has used."""

import json

from lpc.sources.discovery import discover
from lpc.sources.match import load_match

NAMES = [
    f"{'AAA' if n < 5 else 'ZZZ'} {name}"
    for n, name in enumerate(
        ["Alder", "Birch", "Cedar", "Hazel", "Larch", "Maple", "Olive", "Poplar", "Rowan", "Willow"]
    )
]
CHAMPIONS = ["Annie", "Ashe", "Garen", "Lux", "Nami", "Jax", "Zed", "Ahri", "Sona", "Vayne"]


def kill(seconds, killer, victim, *helpers):
    fields = {"killerId": killer, "victimId": victim, "assistingParticipantIds": list(helpers)}
    return {"type": "CHAMPION_KILL", "timestamp": int(seconds * 1000), **fields}


def tower(seconds, killer, lost_by):
    kind = {"buildingType": "TOWER_BUILDING", "laneType": "TOP_LANE", "towerType": "OUTER_TURRET"}
    when = {"type": "BUILDING_KILL", "timestamp": int(seconds * 1000)}
    return {**when, "killerId": killer, "teamId": lost_by, **kind}


def monster(seconds, killer, kind="DRAGON", **more):
    when = {"type": "ELITE_MONSTER_KILL", "timestamp": int(seconds * 1000)}
    return {**when, "killerId": killer, "monsterType": kind, **more}


def timeline(events, gold=()):
    frames = [{"timestamp": 0, "events": events}] + [
        {
            "timestamp": 60_000 * minute,
            "events": [],
            "participantFrames": {"1": {"totalGold": 10_000 + lead}, "6": {"totalGold": 10_000}},
        }
        for minute, lead in enumerate(gold)
    ]
    return {"frameInterval": 60_000, "frames": frames}


def details(game=1, name_key="summonerName"):
    players = [
        {"participantId": n + 1, "teamId": 100 if n < 5 else 200, name_key: name}
        for n, name in enumerate(NAMES)
    ]
    return {"gameId": game, "gameDuration": 1800, "gameVersion": "13.1.1", "participants": players}


def at(x, y):
    return {"position": {"x": x, "y": y}}


def whole_game(events, seconds, lead=lambda time: 0, times=None, winner=100, each=None, **stated):
    """The files of a V5 game on the Rift, with a frame each minute. `lead` is Blue's, in gold."""
    ending = {"type": "GAME_END", "timestamp": seconds * 1000, "winningTeam": winner}
    frames = [
        {
            "timestamp": time * 1000,
            "events": [],
            "participantFrames": {
                str(n): {"totalGold": 20_000 + lead(time) * (n == 1)} for n in range(1, 11)
            },
        }
        for time in times or [*range(0, seconds, 60), seconds]
    ]
    frames[-1]["events"] = [*events, ending]
    about = details() | {"gameDuration": seconds, "gameVersion": "15.20.1", "mapId": 11} | stated
    about["participants"] = [
        player | {"championName": champion} | (each or {})
        for player, champion in zip(about["participants"], CHAMPIONS, strict=True)
    ]
    return {"timeline": {"frameInterval": 60_000, "gameId": 1, "frames": frames}, "match": about}


def live_client(events):
    """Events that have no time come a minute apart."""
    players = [
        {"summonerName": name, "championName": f"C{n}", "team": "ORDER" if n < 5 else "CHAOS"}
        for n, name in enumerate(NAMES)
    ]
    timed = [{"EventTime": 60.0 * n, **event} for n, event in enumerate(events, 1)]
    return {"allPlayers": players, "events": {"Events": timed}}


def save(folder, **files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    return folder


def loaded(path, names=None):
    (source,) = discover(path).sources
    return load_match(source, names and str(names))[0]
