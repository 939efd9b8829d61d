"""League's modes that are not one team against another."""

import pytest

from lpc.errors import SourceError
from tests.logs import details, kill, live_client, loaded, save, timeline

REFUSAL = "; only games of two teams are supported"


def players_only(count, events):
    """A timeline, which tells of its mode only by its players and what they do."""
    log = timeline(events)
    log["frames"][0]["participantFrames"] = {str(n + 1): {} for n in range(count)}
    return log


def purchase(item):
    return {"type": "ITEM_PURCHASED", "timestamp": 5000, "participantId": 1, "itemId": item}


def arena(**stated):
    """Eight pairs, whose `teamId` says only which half of the table they ended in."""
    players = [
        {"participantId": n + 1, "teamId": 100 if n < 8 else 200, "playerSubteamId": n // 2 + 1}
        for n in range(16)
    ]
    return {"info": {**details(), "participants": players, **stated}}


def with_details(match):
    return {"timeline": timeline([kill(60, 1, 3)]), "match": match}


def live(**game):
    return {"allgamedata": {**live_client([{"EventName": "GameStart"}]), "gameData": game}}


TACTICS = {"info": {"game_datetime": 1, "participants": [{"gold_left": 2}], "tft_set_number": 9}}
THIRD_TEAM = {"participants": [{"participantId": 1, "teamId": 300}], "gameMode": "TRIAD"}
REFUSED = {
    "arena": (with_details(arena(gameMode="CHERRY", mapId=30)), "Arena"),
    "arena by its pairs": (with_details(arena()), "Arena"),
    "arena by its queue": (with_details(details() | {"queueId": 1700}), "Arena"),
    "arena by its map": (with_details(details() | {"mapId": 30}), "Arena"),
    "arena in one file": ({"game": with_details(arena())}, "Arena"),
    "arena without details": ({"timeline": players_only(16, [kill(60, 1, 3)])}, "Arena"),
    "arena of four pairs": ({"timeline": players_only(8, [purchase(223_006)])}, "Arena"),
    "arena by its kills": ({"timeline": players_only(8, [kill(60, 1, 3)])}, "Arena"),
    "arena live": (live(gameMode="CHERRY", mapNumber=30), "Arena"),
    "swarm": (with_details(details() | {"gameMode": "STRAWBERRY"}), "Swarm"),
    "swarm without details": ({"timeline": players_only(4, [purchase(9171)])}, "Swarm"),
    "swarm live": (live(mapNumber=33), "Swarm"),
    "tactics": ({"game": TACTICS}, "Teamfight Tactics"),
    "tactics live": (live(gameMode="TFT"), "Teamfight Tactics"),
    "a future mode of pairs": (with_details(arena(gameMode="MANGO")), "MANGO"),
    "a future mode of three teams": (with_details(details() | THIRD_TEAM), "TRIAD"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_the_refusal_names_the_mode(tmp_path, name):
    files, mode = REFUSED[name]
    with pytest.raises(SourceError, match=f"{mode}.*{REFUSAL}"):
        loaded(save(tmp_path, **files))


@pytest.mark.parametrize(
    ("mode", "place"), [("ARAM", 12), ("URF", 11), ("NEXUSBLITZ", 21), ("MANGO", 99)]
)
def test_any_mode_of_two_teams_is_read(tmp_path, mode, place):
    match = details() | {"gameMode": mode, "mapId": place}
    match["participants"] = [player | {"playerSubteamId": 0} for player in match["participants"]]
    (event,) = loaded(save(tmp_path, timeline=timeline([kill(60, 1, 6)]), match=match)).events
    assert (event.actor, event.target) == ("AAA Alder", "ZZZ Maple")


@pytest.mark.parametrize("side", [1, 3, 4, 6])
def test_even_teams_of_any_size_need_no_details(tmp_path, side):
    log = players_only(2 * side, [purchase(1055), kill(60, side, side + 1)])
    event = loaded(save(tmp_path, timeline=log)).events[-1]
    assert (event.actor, event.target) == (f"Blue {side}", "Red 1")
