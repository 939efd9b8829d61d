import json

import pytest

import lpc
from lpc.games import game_named
from tests.browser import boxes, click, fits_its_width, go_to, resize, select, texts, time_in, watch
from tests.logs import at, kill, loaded, monster, save, tower, whole_game
from tests.support import until


def test_a_league_game_has_its_score_events_and_map(browser, tmp_path):
    events = [
        kill(200, 1, 6) | at(1500, 13000),
        kill(400, 7, 2) | at(13000, 1500),
        tower(700, 1, 200) | at(4318, 13875),
        monster(1300, 7, "BARON_NASHOR") | at(5007, 10471),
    ]
    save(tmp_path / "in", **whole_game(events, 1500))
    watch(browser, lpc.review(tmp_path / "in", tmp_path / "out").index)
    assert texts(browser, "#scoreboard > strong") == ["AAA", "ZZZ"]
    for time, score, spots in ((199, "0 – 0", 0), (200, "1 – 0", 1), (800, "1 – 1", 3)):
        go_to(browser, time)
        assert (texts(browser, "#score"), len(boxes(browser, ".spot"))) == ([score], spots)
    (rift,), (top, bot, _) = boxes(browser, "#map"), boxes(browser, ".spot")
    assert top["x"] - rift["x"] < rift["width"] / 4 and top["y"] - rift["y"] < rift["height"] / 4
    assert bot["x"] > top["x"] + rift["width"] / 2 and bot["y"] > top["y"] + rift["height"] / 2
    assert texts(browser, "#plays span") == [
        "Alder on Annie kills Maple on Jax in the top lane. First blood.",
        "Olive on Zed kills Birch on Ashe in the bot lane.",
        "Alder takes the top outer tower for AAA.",
        "Olive takes Baron for ZZZ.",
        "AAA win.",
    ]
    assert texts(browser, "#axis time")[:3] == ["0:00", "5:00", "10:00"]
    click(browser, ".key.side1")
    assert time_in(browser) == 1300

    next(
        line for line in select(browser, ".line") if "Olive" in line.text and "Birch" in line.text
    ).click()
    assert "Olive on Zed kills Birch" in texts(browser, "#evidence")[0]
    before = time_in(browser)
    click(browser, "#play")
    until(lambda: time_in(browser) > before + 0.5, 20)
    resize(browser, 390, 844)
    assert fits_its_width(browser)


def test_an_own_goal_counts_for_the_other_team(browser, real_data, tmp_path):
    index = lpc.review(real_data / "football/3754208/events.json", tmp_path, period=1).index
    browser.get(f"file://{index}")
    assert texts(browser, ".source strong") == ["Manchester City v Liverpool, first half"]
    watch(browser, index)
    go_to(browser, 6 * 60 + 50)
    assert texts(browser, "#score, #period") == ["0 – 0", "first half"]
    go_to(browser, 6 * 60 + 58)
    assert texts(browser, "#score") == ["0 – 1"]
    assert texts(browser, "#plays .now.side1.telling span") == [
        "An own goal by Mangala, for Liverpool."
    ]
    assert (len(select(browser, ".key.side0")), len(select(browser, ".key.side1"))) == (1, 3)


def test_every_football_score_agrees_with_its_log(real_data):
    logs = sorted(real_data.glob("football/*/events.json"))
    for log in logs:
        raw = json.loads(log.read_text())
        scorers = [
            event["team"]["name"]
            for event in raw
            if event["type"]["name"] == "Own Goal For"
            or event.get("shot", {}).get("outcome", {}).get("name") == "Goal"
        ]
        match = loaded(log)
        plays = game_named("football").told_plays(match)
        assert [play.team for play in plays if play.kind == "goal"] == scorers
        assert plays[-1].score == tuple(scorers.count(team.name) for team in match.teams)
        assert not [play for play in plays if "None" in play.sentence]
    assert len(logs) == 25


@pytest.mark.parametrize("folder", ["api-v4-aram", "api-v5-2025", "live-client-1"])
def test_a_league_game_of_any_form_is_told(real_data, tmp_path, folder):
    assert lpc.review(real_data / "league" / folder, tmp_path).pages
    for record in map(json.loads, (f.read_text() for f in tmp_path.glob(".lpc/sources/*"))):
        plays = record["match"]["plays"]
        assert not [play for play in plays if "None" in play[1]]
        kills = [sum(play[2:4] == [side, "kill"] for play in plays) for side in (0, 1)]
        assert record["match"]["states"][-1][1] in (kills, None)
        assert not (record["match"]["map"] and "aram" in folder)
