import json
import shutil
from collections import Counter

import pytest

from lpc.errors import SourceError
from lpc.games import game_named, recognise
from lpc.games.mentions import Claims
from lpc.sources.discovery import discover
from lpc.sources.match import load_match
from tests.logs import NAMES, details, kill, live_client, loaded, monster, save, timeline, tower

EVENTS = [kill(100, 1, 6, 2), tower(200, 0, 100), monster(300, 7, monsterSubType="FIRE_DRAGON")]
EXPECTED = [
    (100, "CHAMPION_KILL", "AAA Alder", "ZZZ Maple", "Blue", ("AAA Birch",), None),
    (200, "BUILDING_KILL", None, None, "Red", (), "top outer tower"),
    (300, "ELITE_MONSTER_KILL", "ZZZ Olive", None, "Red", (), "Infernal Dragon"),
]
V4_DETAILS = {
    "gameId": 1,
    "gameDuration": 1_800_000,
    "participants": [{"participantId": n + 1, "teamId": 100 if n < 5 else 200} for n in range(10)],
    "participantIdentities": [
        {"participantId": n + 1, "player": {"summonerName": name}} for n, name in enumerate(NAMES)
    ],
}
LIVE = live_client(
    [
        {
            "EventName": "ChampionKill",
            "EventTime": 100.0,
            "KillerName": NAMES[0],
            "VictimName": NAMES[5],
            "Assisters": [NAMES[1]],
        },
        {
            "EventName": "TurretKilled",
            "EventTime": 200.0,
            "KillerName": "Minion_T200L2S14N0083",
            "TurretKilled": "Turret_T1_L_03_A",
        },
        {
            "EventName": "DragonKill",
            "EventTime": 300.0,
            "KillerName": NAMES[6],
            "DragonType": "Fire",
            "Stolen": "False",
        },
    ]
)
SHAPES = {
    "v4": {"timeline": timeline(EVENTS), "match": V4_DETAILS},
    "v5": {
        "MatchTimeline": {"metadata": {}, "info": {**timeline(EVENTS), "gameId": 1}},
        "match": {"metadata": {}, "info": details(name_key="riotIdGameName")},
    },
    "esports": {"G_1_timeline": {**timeline(EVENTS), "gameId": 1}, "G_1": details()},
    "one file": {"game": {"match": V4_DETAILS, "timeline": timeline(EVENTS)}},
    "live client": {"allgamedata": LIVE},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_records(tmp_path, shape):
    match = loaded(save(tmp_path, **SHAPES[shape]))
    assert [event[:-1] for event in match.events] == EXPECTED
    assert [team.spoken for team in match.teams] == ["AAA", "ZZZ"]
    assert not match.events[-1].attributes.get("Stolen")


def test_without_details_players_go_by_side_and_slot(tmp_path):
    first = loaded(save(tmp_path, timeline=timeline(EVENTS))).events[0]
    assert (first.actor, first.target) == ("Blue 1", "Red 1")


def test_oddities_are_kept_and_are_not_major(tmp_path):
    odd = [
        monster(1, 0, "RIFTHERALD", killerTeamId=300),
        {"type": "DRAGON_SOUL_GIVEN", "timestamp": 2000, "teamId": 0, "name": "Cloud"},
        {"type": "CHAMPION_SPECIAL_KILL", "timestamp": 3000, "killerId": 1, "killType": "KILL_ACE"},
        {"type": "FROM_NEXT_SEASON", "timestamp": 4000, "participantId": 0, "itemId": 999999},
    ]
    events = loaded(save(tmp_path, timeline=timeline(odd))).events
    assert [event.team for event in events] == [None, None, "Blue", None]
    assert not any(map(game_named("league").facts, events))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (
            {"timeline": {**timeline(EVENTS), "gameId": 2}, "match": details()},
            "another game: 1, not 2",
        ),
        (
            {
                "timeline": timeline(EVENTS),
                "match": {
                    "gameDuration": 1,
                    "participants": [{"participantId": 1, "stats": {"kills": 9}}],
                },
            },
            "another game: the players' kills differ",
        ),
        ({"timeline": timeline([])}, "it has no events"),
        ({"timeline": timeline([{"type": "CHAMPION_KILL"}])}, "not laid out as a League log"),
        ({"timeline": {"status": {"status_code": 403}}}, "not an event log of a known game"),
    ],
)
def test_a_bad_log_is_refused_with_its_cause(tmp_path, files, cause):
    with pytest.raises(SourceError, match=cause):
        loaded(save(tmp_path, **files))


def test_every_real_file_is_read_or_refused_with_the_right_cause(real_data):
    found = discover(real_data / "league")
    assert Counter(reason.split(",")[0] for reason in found.ignored.values()) == {
        "Data Dragon": 4,
        "a match's details": 1,
    }
    professional = 0
    for source in found.sources:
        if "mismatched" in source.name:
            with pytest.raises(SourceError, match="details are from another game"):
                load_match(source)
            continue
        match, _ = load_match(source)
        if source.name.startswith("pro-"):
            with open(source.details or source.path) as file:
                stated = json.load(file)
            stated = stated.get("match", stated)["participants"]
            kills = Counter(event.actor for event in match.events if event.type == "CHAMPION_KILL")
            assert [kills[p.name] for p in match.players] == [
                p.get("stats", p)["kills"] for p in stated
            ]
            professional += 1
    assert (professional, len(found.sources)) == (192, 198)


def test_data_dragon_names_champions_and_items(real_data):
    path = real_data / "league/api-v4-aram"
    bare, named = loaded(path), loaded(path, real_data / "league/data-dragon")
    assert (bare.players[0].character, named.players[0].character) == (None, "Teemo")
    bought = next(event for event in named.events if event.attributes.get("itemId") == 3802)
    assert bought.subject == "Lost Chapter"


def test_details_are_found_beside_a_single_log_and_never_confused(tmp_path):
    save(tmp_path / "timelines", **{"1-11": timeline(EVENTS), "11-1": timeline(EVENTS)})
    save(tmp_path / "matches", **{"1-11": details()})
    assert loaded(tmp_path / "timelines/1-11.json").events[0].actor == "AAA Alder"
    assert loaded(tmp_path / "timelines/11-1.json").events[0].actor == "Blue 1"


def test_towers_have_lanes_only_on_summoners_rift(real_data, tmp_path):
    def towers(path):
        return {event.subject for event in loaded(path).events if event.type == "BUILDING_KILL"}

    shutil.copy(real_data / "league/api-v4-aram/timeline.json", tmp_path)
    assert towers(tmp_path) == {"tower", "inhibitor"}
    assert "top outer tower" in towers(real_data / "league/pro-v4/4.10.0.379.json")


@pytest.mark.parametrize(
    "more",
    [
        {"match": 1, "gameId": 2},
        {"gameDuration": 60},
        {"frames": 3, "events": []},
        {"EventName": "start", "note": "longer than the head " * 1000},
    ],
)
def test_another_games_log_may_use_riots_keys(more):
    row = json.dumps({"Time": 1, "type": "start", **more})
    assert recognise(f"{row}\n{row}\n") == (game_named("generic"), "events")


def test_a_nested_time_and_type_leave_a_log_leagues():
    log = json.dumps(timeline([{"time": 1, **kill(1, 1, 6)}]))
    assert recognise(log) == (game_named("league"), "events")


def test_a_mistyped_first_event_is_still_a_log():
    assert recognise('{"time": 1 "type": "start"}') == (game_named("generic"), "events")


def test_a_pit_is_a_place_and_reports_no_monster(tmp_path):
    claims = Claims(loaded(save(tmp_path, timeline=timeline(EVENTS))))
    text = "A kill at the dragon pit, another at the Baron pit, and then the dragon."
    assert [found.name for found in claims.reports(text)] == ["event:kill", "event:dragon"]
