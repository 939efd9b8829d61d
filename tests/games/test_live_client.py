"""The Live Client's names for players and structures, which have changed over the years."""

import pytest

from tests.logs import NAMES, live_client, loaded, save


@pytest.mark.parametrize(
    ("name", "subject", "team"),
    [
        ("Turret_TChaos_L2_P3_4071_0", "top outer tower", "Blue"),
        ("Turret_TOrder_L0_P2_4072_0", "bot inner tower", "Red"),
        ("Turret_TOrder_L1_P1_4073", "mid base tower", "Red"),
        ("Turret_T200_L0_P3_4074", "bot outer tower", "Blue"),
        ("Turret_TChaos_L1_P4_4075_0", "Nexus tower", "Blue"),
        ("Turret_TChaos_L1_P5_4076_0", "Nexus tower", "Blue"),
        ("Inhib_TChaos_L1_P1_4077_0", "mid inhibitor", "Blue"),
        ("Inhib_T100_L2_P1_4078", "top inhibitor", "Red"),
        ("Turret_T2_R_03_A", "bot outer tower", "Blue"),
        ("Barracks_T1_L1", "top inhibitor", "Red"),
        ("Turret_TChaos_L7_P9_4079_0", "tower", "Blue"),
    ],
)
def test_a_structure_has_its_lane_its_tier_and_its_side(tmp_path, name, subject, team):
    kind = "TurretKilled" if name.startswith("Turret") else "InhibKilled"
    log = live_client([{"EventName": kind, kind: name, "KillerName": "Minion"}])
    (event,) = loaded(save(tmp_path, allgamedata=log)).events
    assert (event.subject, event.team) == (subject, team)


def test_other_maps_have_no_lanes(tmp_path):
    log = live_client([{"EventName": "TurretKilled", "TurretKilled": "Turret_TOrder_L1_P3_1_0"}])
    log["gameData"] = {"gameMode": "ARAM", "mapNumber": 12}
    assert loaded(save(tmp_path, allgamedata=log)).events[0].subject == "tower"


@pytest.mark.parametrize("tag", ["", "#EUW"])
@pytest.mark.parametrize("key", ["summonerName", "riotId"])
def test_players_are_known_with_or_without_their_tags(tmp_path, key, tag):
    killing = {"EventName": "ChampionKill", "KillerName": NAMES[0] + tag, "VictimName": NAMES[5]}
    log = live_client([killing, {"EventName": "GameEnd", "Result": "Lose"}])
    for player in log["allPlayers"]:
        player[key] = player.pop("summonerName") + "#EUW"
    log["activePlayer"] = {key: f"{NAMES[5]}#EUW"}
    killed, ended = loaded(save(tmp_path, allgamedata=log)).events
    assert (killed.actor, killed.target, ended.team) == (NAMES[0], NAMES[5], "Blue")
