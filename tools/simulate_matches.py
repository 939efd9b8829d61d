"""Writes the demo's event sample: simulated League games, with captions made from templates.

The logs have the form of Riot's V5 timelines. Each recording starts at its own offset, which is
written nowhere, so the demo has to estimate it.
"""

import json
import random
from pathlib import Path
from typing import Any

from lpc.outputs.commentary import to_srt
from lpc.records import Comment

FOLDER = Path(__file__).parent.parent / "lpc/sample/simulated-matches"
SHOWCASE = FOLDER.parent.parent / "showcase/final.json"
GAMES, MINUTES = 10, 22
HANDLES = (
    "Otter Heron Lynx Gecko Bison Raven Viper Tapir Koala Moose Egret Dingo Okapi Quail Shrike "
    "Marten Ibis Jackal Newt Osprey Puffin Stoat Walrus Yak Zebu Civet Finch Gannet Hyrax Lemur"
)
TAGS = ("OAK", "ELM", "FIR", "YEW", "BAY", "ASH")
CHAMPIONS = ("Garen", "Vi", "Ahri", "Jinx", "Thresh", "Darius", "Amumu", "Lux", "Ashe", "Leona")
# Blue's towers, from the outer one inwards. Red's mirror them.
TOWERS = {
    "TOP": ((980, 10440), (1510, 6700), (1170, 4290)),
    "MID": ((5850, 6400), (5050, 4810), (3650, 3700)),
    "BOT": ((10500, 1030), (6920, 1480), (4280, 1250)),
}
TIERS = ("OUTER", "INNER", "BASE")
PITS = {"DRAGON": (9866, 4414), "BARON_NASHOR": (5007, 10471)}
FIGHTS = ((2200, 12600), (7400, 7400), (12600, 2200), *PITS.values())
BOUNTIES = {"CHAMPION_KILL": 300, "BUILDING_KILL": 550, "ELITE_MONSTER_KILL": 200}
CAPTIONS = {
    "kill": ("{a} jumps on {b} and gets the kill.", "Oh, {b} is caught, and {a} gets the kill!"),
    "tower": (
        "{a} is in the {lane} lane, and the tower falls.",
        "{a} takes the {lane} tower for {team}.",
    ),
    "DRAGON": ("{a} smites the dragon for {team}.", "{a} is in the pit, and the dragon is theirs."),
    "BARON_NASHOR": ("{a} lands the smite, and {team} have Baron!",),
    "quiet": ("Both teams are farming for now.", "It is all about vision at this point."),
}


def position_of(event: dict[str, Any], chance: random.Random) -> tuple[int, ...]:
    if "monsterType" in event:
        return PITS[event["monsterType"]]
    if "towerType" in event:
        x, y = TOWERS[event["laneType"][:3]][TIERS.index(event["towerType"].partition("_")[0])]
        return (x, y) if event["teamId"] == 100 else (14_850 - y, 14_850 - x)
    return tuple(part + chance.randint(-1300, 1300) for part in chance.choice(FIGHTS))


def gold_of(player: int, minute: int, events: list[dict[str, Any]]) -> int:
    won = (e for e in events if e["killerId"] == player and e["timestamp"] < 60_000 * minute)
    return 500 + 280 * max(0, minute - 1) + sum(BOUNTIES[event["type"]] for event in won)


def simulate(number: int) -> tuple[dict[str, Any], list[Comment]]:
    chance = random.Random(number)
    tags, handles = chance.sample(TAGS, 2), chance.sample(HANDLES.split(), 10)
    edge, offset = chance.uniform(0.35, 0.65), chance.randint(20, 200)
    events: list[dict[str, Any]] = []
    captions = []
    fallen: dict[tuple[int, str], int] = {}
    monsters = {"DRAGON": 300.0, "BARON_NASHOR": 1100.0}  # when each is next alive
    clock = 90.0
    while (clock := clock + chance.uniform(7, 32)) < MINUTES * 60:
        side = int(chance.random() > edge)
        killer, victim = 5 * side + chance.randint(1, 5), 5 * (1 - side) + chance.randint(1, 5)
        lane = chance.choice(["top", "mid", "bot"])
        alive = [monster for monster, spawn in monsters.items() if spawn < clock]
        can_push = clock > 480 and fallen.get((side, lane), 0) < 3
        kind = chance.choice(["kill"] * 4 + ["quiet"] + ["tower"] * 2 * can_push + alive * 2)
        event: dict[str, Any] = {"timestamp": round(clock * 1000), "killerId": killer}
        if kind == "kill":
            helpers = [
                n
                for n in range(5 * side + 1, 5 * side + 6)
                if n != killer and chance.random() < 0.3
            ]
            event |= {
                "type": "CHAMPION_KILL",
                "victimId": victim,
                "assistingParticipantIds": helpers,
            }
        elif kind == "tower":
            tier = TIERS[fallen.get((side, lane), 0)]
            fallen[side, lane] = fallen.get((side, lane), 0) + 1
            event |= {
                "type": "BUILDING_KILL",
                "teamId": 200 - 100 * side,
                "buildingType": "TOWER_BUILDING",
            }
            event |= {"laneType": f"{lane.upper()}_LANE", "towerType": f"{tier}_TURRET"}
        elif kind in monsters:
            monsters[kind] = clock + 300
            event |= {"type": "ELITE_MONSTER_KILL", "monsterType": kind}
        events += [event] * (kind != "quiet")
        names = {
            "a": handles[killer - 1],
            "b": handles[victim - 1],
            "team": tags[side],
            "lane": lane,
        }
        start = offset + clock + chance.uniform(-1, 1)
        captions.append(Comment(start, start + 3, chance.choice(CAPTIONS[kind]).format(**names)))

    frames = [
        {
            "timestamp": 60_000 * minute,
            "events": [e for e in events if minute - 1 <= e["timestamp"] / 60_000 < minute],
        }
        for minute in range(MINUTES + 1)
    ]
    players = [
        {
            "participantId": n + 1,
            "teamId": 100 + 100 * (n // 5),
            "summonerName": f"{tags[n // 5]} {handle}",
        }
        for n, handle in enumerate(handles)
    ]
    details = {"gameId": number, "participants": players}
    return {"match": details, "timeline": {"frameInterval": 60_000, "frames": frames}}, captions


def detailed(number: int) -> dict[str, Any]:
    """With champions, positions and gold, which the narrator's analysis and the map need."""
    log, chance = simulate(number)[0], random.Random(-number)
    frames = log["timeline"]["frames"]
    events = [event for frame in frames for event in frame["events"]]
    for event in events:
        event["position"] = dict(zip("xy", position_of(event, chance), strict=True))
    for minute, frame in enumerate(frames):
        gold = {str(n): {"totalGold": gold_of(n, minute, events)} for n in range(1, 11)}
        frame["participantFrames"] = gold
    for player, champion in zip(log["match"]["participants"], CHAMPIONS, strict=True):
        player["championName"] = champion
    return log


def main() -> None:
    SHOWCASE.parent.mkdir(exist_ok=True)
    SHOWCASE.write_text(json.dumps(detailed(2), separators=(",", ":")))
    FOLDER.mkdir(exist_ok=True)
    for number in range(1, GAMES + 1):
        log, captions = simulate(number)
        (FOLDER / f"simulated-{number:02}.json").write_text(json.dumps(log, separators=(",", ":")))
        (FOLDER / f"simulated-{number:02}.srt").write_text(to_srt(captions))


if __name__ == "__main__":
    main()
