import json
import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lpc.commentary.pacing import speaking_seconds
from lpc.games import game_named
from lpc.games.mentions import EVENT, Claims
from lpc.settings import CommentateSettings
from lpc.sources.discovery import discover
from lpc.sources.match import load_match
from tests.logs import details, kill, loaded, monster, save, timeline, tower
from tests.writers import narration

PACE = CommentateSettings()
# Every way the narrator puts a killer before a victim.
KILLS = r"(?:kills|takes down|picks off|finishes off|cuts down|shuts down|catches)"


def told(folder, events, gold=()):
    match = loaded(save(folder, timeline=timeline(events, gold), match=details()))
    return " ".join(comment.text for comment in narration(match))


def check_manner(comments):
    assert len({comment.text for comment in comments}) == len(comments)
    assert all(before.end <= after.start for before, after in pairwise(comments))
    for comment in comments:
        assert comment.end - comment.start >= speaking_seconds(comment.text, PACE) - 0.01
        assert comment.evidence and all(
            event["time"] <= comment.start for event in comment.evidence
        )
        assert not re.search(r"\bNone\b|[{}]|  ", comment.text)


def check_no_foresight(match, comments, cut):
    context = {
        **match.context,
        "winner": None,
        "gold": [g for g in match.context.get("gold", []) if g[0] <= cut],
    }
    so_far = replace(
        match, events=[e for e in match.events if e.clock <= cut], end=cut, context=context
    )
    assert [c for c in narration(so_far) if c.start < cut] == [c for c in comments if c.start < cut]


@pytest.mark.parametrize(
    ("events", "gold", "words"),
    [
        ([kill(100, 1, 6)], (), "first blood"),
        ([kill(100 * n, 1, 6) for n in (1, 2, 3)] + [kill(400, 7, 1)], (), "shut"),
        ([kill(1500 + 3 * n, n, 5 + n) for n in range(1, 6)], (), r"\bace\b"),
        ([kill(1500 + n, 1, 5 + n) for n in range(1, 6)], (), "pentakill"),
        ([kill(100, 1, 6), kill(104, 7, 1), kill(108, 2, 7)], (), "two for one"),
        ([monster(600, 2), tower(615, 6, 100)], (), "trade|an answer"),
        ([monster(300 * n, 2) for n in (1, 2, 3)], (), "soul point|one from the soul"),
        (
            [tower(600, 1, 200), monster(1300, 2, "BARON_NASHOR"), tower(1400, 1, 200)],
            (),
            "baron (buff|push)",
        ),
        ([kill(10, 1, 6)], (0, 0, 0, 3000), "swing|gained"),
        ([kill(10, 1, 6)], (0, -2000, -4000, -2000, 1000), "comeback|turned it around"),
        (
            [monster(1300, 2, "BARON_NASHOR", assistingParticipantIds=[6, 7, 8])],
            (),
            "stolen|steals",
        ),
        ([kill(10, 0, 6)], (), "maple is executed"),
    ],
)
def test_it_says_why_things_matter(tmp_path, events, gold, words):
    assert re.search(words, told(tmp_path, events, gold).lower())


def test_a_fifth_death_long_after_the_first_is_no_ace(tmp_path):
    assert not re.search(
        r"\bace\b", told(tmp_path, [kill(1500 + 15 * n, n, 5 + n) for n in range(1, 6)])
    )


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.integers(1, 60), st.integers(0, 10), st.integers(0, 6)),
        min_size=2,
        max_size=40,
    )
)
def test_any_game_is_told_in_full_in_order_and_without_foresight(tmp_path_factory, steps):
    events, clock = [], 1000
    for wait, killer, what in steps:
        clock += wait
        foes = (5, 200) if killer <= 5 else (0, 100)
        other = tower(clock, killer, foes[1]) if what == 5 else monster(clock, killer or 1)
        events.append(kill(clock, killer, foes[0] + what + 1) if what < 5 else other)
    match = loaded(
        save(tmp_path_factory.mktemp("game"), timeline=timeline(events), match=details())
    )
    comments = narration(match)
    check_manner(comments)
    assert {e["clock"] for c in comments for e in c.evidence} >= {e.clock for e in match.events}
    check_no_foresight(match, comments, match.events[len(events) // 2].clock - 0.5)


def test_the_professional_games(real_data):
    game, tally = game_named("league"), Counter()
    for source in discover(real_data / "league/pro-*").sources:
        match, _ = load_match(source, str(real_data / "league/data-dragon"))
        comments = narration(match)
        check_manner(comments)
        check_no_foresight(match, comments, match.end / 2)
        spoken = {entity.name: entity.spoken for entity in (*match.teams, *match.players)}
        name = {key: rf"(?<!\w){re.escape(text)}(?!\w)" for key, text in spoken.items()}
        patterns = Claims(match).patterns
        for event in filter(game.facts, match.events):
            key = event.as_evidence(match.timing)
            text = next((c.text for c in comments if key in c.evidence), "").replace("Dr. ", "")
            tally["major"] += 1
            tally["told"] += bool(patterns[EVENT + game.facts(event)[0]].search(text))
            if event.type != "CHAMPION_KILL":
                first = re.split(r"(?<=[a-zA-Z0-9])[.!] ", text + " ")[0]
                rival = "Red" if event.team == "Blue" else "Blue"
                assert re.search(name[event.team], text) and not re.search(name[rival], first), text
                assert not event.subject.endswith("tower") or event.subject in text, text
            elif event.actor:
                a, b = name[event.actor], name[event.target]
                credited = rf"{a}[^.!]* {KILLS} [^.!]*{b}"
                credited += rf"|find [^.!]*{b}[^.!]*, and {a} gets|for {a} on {b}"
                assert re.search(credited, text), text
    assert tally["told"] == tally["major"] > 9000


def test_real_football_has_every_goal_and_the_right_score(real_data):
    with open(real_data / "football/lags.csv") as file:
        results = dict(re.findall(r"^(\d+),.* (\d - \d) ", file.read(), re.M))
    numbers = ["nil", "one", "two", "three", "four", "five", "six"]
    for number, result in list(results.items())[::3]:
        match = loaded(real_data / "football" / number / "events.json")
        comments = narration(match)
        check_manner(comments)
        check_no_foresight(match, comments, 2000)
        low, high = sorted(map(int, result.split(" - ")))
        assert f"{numbers[high]}-{'all' if 0 < low == high else numbers[low]}" in comments[-1].text
        assert re.search("Full time|final whistle", comments[-1].text)
        goals = Claims(match).patterns[EVENT + "goal"]
        assert sum(bool(goals.search(comment.text)) for comment in comments) == low + high


def test_any_other_game(tmp_path):
    rows = [
        {
            "Time": "1:05",
            "type": "FlagCapture",
            "actor": "{ada}",
            "team": "Owls",
            "verb": "captures",
            "subject": "the flag",
        },
        {"time": 70, "type": "respawn", "actor": "Bo", "major": False},
        *(
            {
                "time": 80 + 5 * n,
                "type": "head_shot" if n < 9 else "Head_Shot",
                "actor": "Bo",
                "target": "{ada}",
            }
            for n in range(12)
        ),
    ]
    (tmp_path / "game.jsonl").write_text("\n\n".join(map(json.dumps, rows)), "utf-16")
    comments = narration(loaded(tmp_path / "game.jsonl"))
    assert comments[0].start == 65.3 and "{ada} captures the flag" in comments[0].text
    assert len({c.text for c in comments if "head shot by bo on {ada}" in c.text.lower()}) == 12


def test_a_side_with_no_players_has_no_line_up(tmp_path):
    alone = {"participantId": 1, "teamId": 100, "summonerName": "Alder", "championName": "Ahri"}
    practice = {**details(), "participants": [alone]}
    match = loaded(save(tmp_path, timeline=timeline([monster(300, 1)]), match=practice))
    said = [comment.text for comment in narration(match)]
    (line_up,) = [text for text in said if re.search("have drafted|^For ", text)]
    assert "Blue side" in line_up and "Ahri" in line_up
