"""What the League narrator says in odd games, and what it leaves unsaid."""

import re
from dataclasses import replace

import pytest

from benchmarks.casts import logs_in, measure
from lpc.commentary.narrator import Narrator
from lpc.commentary.timeline import Timeline
from lpc.games import game_named
from lpc.games.league.places import place_of
from tests.logs import (
    NAMES,
    at,
    kill,
    live_client,
    loaded,
    monster,
    save,
    timeline,
    tower,
    whole_game,
)
from tests.writers import narration, said

REPLIES = "hits back|answers|in return|in reply"


@pytest.fixture
def cast(tmp_path):
    def lines(*arguments, **options):
        return narration(loaded(save(tmp_path, **whole_game(*arguments, **options))))

    return lines


def text_of(lines, since=0, until=10**6):
    return " ".join(line.text for line in lines if since <= line.start < until).lower()


def test_kills_far_apart_are_two_fights(cast):
    kills = [kill(600, 4, 9) | at(12_500, 2200), kill(606, 6, 1) | at(2100, 12_400)]
    text = text_of(cast(kills, 900), 600, 612)
    assert "in the bot lane" in text and "in the top lane" in text and not re.search(REPLIES, text)


def test_kills_with_no_place_and_no_player_in_common_are_not_linked(cast):
    assert not re.search(
        f"{REPLIES}|across", text_of(cast([kill(600, 4, 9), kill(606, 6, 1)], 900))
    )


@pytest.mark.parametrize("later", [0, 0.4, 2])
def test_a_player_who_has_just_died_trades_and_does_not_hit_back(cast, later):
    kills = [
        kill(100, 1, 6),
        kill(970, 4, 8) | at(7400, 7400),
        kill(970 + later, 8, 4) | at(7500, 7450),
    ]
    text = text_of(cast(kills, 1200), 970, 985)
    assert "trade" in text and not re.search(REPLIES, text)


def test_the_logs_bounty_decides_what_is_a_shutdown(cast):
    kills = [kill(time, 1, 6) | {"shutdownBounty": 0} for time in (200, 300, 400)]
    kills += [kill(600, 7, 1) | {"shutdownBounty": 0}, kill(1200, 8, 2) | {"shutdownBounty": 542}]
    lines = cast(kills, 1500)
    assert "shut" not in text_of(lines, until=1200)
    assert "shut" in text_of(lines, 1200, 1202) and "542 gold" in text_of(lines, 1200, 1202)


def test_an_execution_ends_a_streak(cast):
    lines = cast([kill(200, 1, 6), kill(300, 1, 7), kill(400, 0, 1), kill(500, 1, 8)], 900)
    assert not re.search("streak|without dying|yet to die", text_of(lines))


def test_aram_has_no_draft_no_lanes_no_dragons_and_no_guessed_shutdown(cast):
    kills = [kill(100 * n, 1, 6) | at(7000, 7000) for n in (1, 2, 3)] + [kill(400, 7, 1)]
    text = text_of(cast(kills, 900, mapId=12, gameMode="ARAM"))
    assert "annie" in text and not re.search("draft|shut|lane|dragon|baron|jungl", text)


def test_nothing_is_said_of_a_gap_nor_of_totals_after_it(cast):
    times = [*range(0, 1081, 60), 1927, 1987, 2047, 2100]
    lines = cast([kill(100, 1, 6), monster(2000, 1)], 2100, lambda time: 5 * time, times)
    assert text_of(lines, 1080 + 80, 1927) == "" and "win" in text_of(lines, 2100)
    assert not re.search(
        r"swing|gained|in no time|kills? to|first dragon|died", text_of(lines, 1927)
    )


def test_one_lost_frame_is_a_gap_too(cast):
    times = [time for time in range(0, 901, 60) if time != 180]
    assert not re.search(
        "first blood|kills? to", text_of(cast([kill(230, 1, 6)], 900, times=times))
    )


def test_a_client_that_joined_late_claims_no_firsts(tmp_path):
    late = {"EventID": 17, "EventName": "ChampionKill", "EventTime": 700, "VictimName": NAMES[5]}
    events = [
        late | {"KillerName": NAMES[0]},
        late | {"EventTime": 800, "KillerName": "A stranger"},
    ]
    text = text_of(narration(loaded(save(tmp_path, game=live_client(events)))))
    assert "maple goes down" in text and not re.search("first|nobody|executed", text)


def test_an_event_that_is_saved_twice_happens_once(cast):
    text = text_of(cast([kill(100, 1, 6), monster(400, 2)] * 2, 900))
    assert "with 1 kill to 0" in text and not re.search("double|second dragon", text)


@pytest.mark.parametrize(
    ("patch", "deaths", "is_said"),
    [("13.1.1", 4, True), ("13.1.1", 5, False), ("4.10.1", 0, False)],
)
def test_baron_helps_a_push_only_while_someone_has_the_buff(cast, patch, deaths, is_said):
    events = [tower(600, 6, 100), monster(1300, 2, "BARON_NASHOR")]
    events += [*(kill(1310 + n, 6, 1 + n) for n in range(deaths)), tower(1440, 1, 200)]
    text = text_of(cast(events, 1700, gameVersion=patch), 1440)
    assert bool(re.search("baron (buff|push)", text)) == is_said


def test_swiftplay_and_a_mode_that_is_not_stated_have_no_timers(cast, tmp_path):
    assert "spawns" not in text_of(cast([monster(400, 2)], 900, queueId=480))
    alone = save(
        tmp_path / "alone",
        timeline=whole_game([monster(400, 2)], 900)["timeline"] | {"participants": []},
    )
    assert "spawns" not in text_of(narration(loaded(alone)))


def test_a_match_that_the_first_release_stored_is_told(real_data):
    for path, has_shutdowns in (("api-v4-aram", False), ("pro-v4/10.12.324.5925.json", True)):
        match = loaded(real_data / "league" / path)
        stored = {key: match.context[key] for key in ("gold", "winner", "souls", "major_items")}
        text = text_of(narration(replace(match, context=stored)))
        assert "win" in text and ("shut" in text) == has_shutdowns


def nexus_tower(seconds):
    return tower(seconds, 1, 200) | {"towerType": "NEXUS_TURRET"}


@pytest.mark.parametrize(("patch", "opens"), [("15.1.1", [2050]), ("14.24.1", [1800])])
def test_a_nexus_tower_comes_back_from_patch_15(cast, patch, opens):
    falls = (1500, 1800, 2040, 2050)
    lines = cast(list(map(nexus_tower, falls)), 2070, gameVersion=patch)
    assert [time for time in falls if "nexus is open" in text_of(lines, time, time + 9)] == opens


def test_a_camp_of_voidgrubs_is_one_line(cast):
    lines = cast([monster(time, 2, "HORDE") for time in (500, 520, 547)], 900)
    (line,) = [line for line in lines if "Voidgrub" in line.text]
    assert "three voidgrubs" in line.text.lower() and line.start < 555


@pytest.mark.parametrize(
    ("lead", "words"),
    [
        (6000, "finish|close this out"),
        (0, "close game|little between"),
        (-6000, "lifeline|way back"),
    ],
)
def test_the_words_for_a_baron_fit_the_lead(cast, lead, words):
    lines = cast([monster(time, 2, "BARON_NASHOR") for time in (1530, 1950)], 2200, lambda _: lead)
    assert re.search(words, text_of(lines, 1950, 1957))
    assert ("break it open" in text_of(lines)) <= (lead == 0)


@pytest.mark.parametrize(
    ("options", "words", "has_winner"),
    [
        ({"seconds": 200, "each": {"gameEndedInEarlySurrender": True}}, "remake", False),
        ({"seconds": 200}, "over almost before it began", False),
        ({"seconds": 960, "each": {"gameEndedInSurrender": True}}, "zzz surrender", True),
        ({"seconds": 0, "winner": 0, "endOfGameResult": "Abort_TooFewPlayers"}, "aborted", False),
        ({"seconds": 700, "endOfGameResult": "Abort_AntiCheatExit"}, "aborted", False),
    ],
)
def test_an_odd_ending_is_told_as_it_was(cast, options, words, has_winner):
    lines = cast([], **options)
    assert (
        words in lines[-1].text.lower()
        and bool(re.search(r"\bwin\b", text_of(lines))) == has_winner
    )


def test_an_aborted_game_may_have_no_events_at_all(tmp_path):
    log = {"info": timeline([]) | {"endOfGameResult": "Abort_Unexpected"}}
    (line,) = narration(loaded(save(tmp_path, timeline=log)))
    assert "aborted" in line.text


def test_a_log_that_stops_early_gives_no_length_for_the_game(tmp_path):
    files = whole_game(
        [kill(100, 1, 6)], 600, gameDuration=2000, teams=[{"teamId": 100, "win": True}]
    )
    files["timeline"]["frames"][-1]["events"].pop()
    assert narration(loaded(save(tmp_path, **files)))[-1].text.endswith("AAA go on to win.")


@pytest.mark.parametrize(("stated", "length"), [(1190, "19 minutes"), (1210, "20 minutes")])
def test_a_game_with_no_event_for_its_end_lasts_as_its_details_say(tmp_path, stated, length):
    files = whole_game([], 1200, gameDuration=stated, teams=[{"teamId": 100, "win": "Win"}])
    files["timeline"]["frames"][-1]["events"] = [kill(1170, 1, 6)]
    assert f"{length}. aaa finish" in text_of(narration(loaded(save(tmp_path, **files))))


def test_one_kill_is_singular(cast):
    text = text_of(cast([kill(100, 1, 6)], 900))
    assert "finish with 1 kill to 0" in text and not re.search(r"\b1 \w+s\b", text)


def test_champions_are_named_from_the_timeline_alone(tmp_path):
    def hit(name, player, kind="OTHER"):
        return {"name": name, "participantId": player, "type": kind, "magicDamage": 100}

    received = [hit("MonkeyKing", 1), hit("SRU_ChaosMinionMelee", 0, "MINION")]
    event = kill(100, 1, 6) | {
        "victimDamageReceived": received,
        "victimDamageDealt": [hit("Kaisa", 1)],
    }
    lines = narration(loaded(save(tmp_path, timeline=timeline([event]))))
    assert re.search(r"Wukong .* Kai'Sa", " ".join(line.text for line in lines))


def test_a_client_in_another_language_has_its_champions_in_english(tmp_path):
    log = live_client([{"EventName": "GameStart"}])
    log["allPlayers"][0] |= {
        "championName": "モルデカイザー",
        "rawChampionName": "game_character_displayname_Mordekaiser",
    }
    assert loaded(save(tmp_path, game=log)).players[0].character == "Mordekaiser"


@pytest.mark.parametrize(
    ("patch", "spawns"),
    [("7.1.1", ["2:30", "12:40"]), ("13.1.1", ["5:00", "11:40"]), ("8.23.1", [])],
)
def test_spawn_times_follow_the_patch_or_are_left_out(cast, patch, spawns):
    text = text_of(cast([monster(400, 2)], 900, gameVersion=patch))
    assert list(dict.fromkeys(re.findall(r"dragon(?:, which)? spawns at ([\d:]+)", text))) == spawns


@pytest.mark.parametrize(
    ("position", "words"),
    [
        ((981, 10_441), "in the top lane"),  # the towers
        ((13_866, 4505), "in the bot lane"),
        ((8955, 8510), "in the mid lane"),
        ((12_611, 13_084), "in Red base"),
        ((3651, 3696), "in Blue base"),
        ((5007, 10_471), "at the Baron pit"),
        ((3800, 7900), "in Blue top-side jungle"),  # the blue buffs
        ((11_000, 6900), "in Red bot-side jungle"),
        ((8600, 6200), "in the bot river"),
    ],
)
def test_landmarks_are_where_they_should_be(position, words):
    place = place_of(position)
    assert place.worded(place.owner) == words


def test_talkativeness_zero_gives_the_major_events_and_the_result_alone(real_data):
    match, game = loaded(real_data / "league/api-v5-2025"), game_named("league")
    major = {event.clock for event in match.events if game.facts(event)}
    *calls, result = said(Narrator(), Timeline(match=match), talkativeness=0)
    assert {event["clock"] for line in calls for event in line.evidence} == major
    assert [event["type"] for event in result.evidence] == ["GAME_END"]


def test_the_professional_games_are_full_varied_and_true(real_data):
    """Every sixth game. `python -m benchmarks.casts` takes them all."""
    names, logs = real_data / "league/data-dragon", logs_in(real_data / "league")[::6]
    games = [measure(log, names, is_named=bool(n % 2)) for n, log in enumerate(logs)]
    assert [sentence for game in games for sentence in game.wrong] == []
    assert sum(game.caught for game in games) > 0.9 * sum(game.spoiled for game in games) > 0
    assert sum(game.speech >= 0.4 and game.silence <= 45 for game in games) > len(games) / 2
    assert max(game.commonest for game in games) <= 0.05
