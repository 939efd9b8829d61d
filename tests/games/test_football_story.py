"""What the football narrator says, in made-up matches and in real ones."""

import json
import re
from collections import Counter

import pytest

from lpc.games.football.clubs import short_names
from lpc.records import Source
from lpc.sources.match import load_match
from tests.logs import loaded, save
from tests.matches import TEAMS, football, half, shot
from tests.writers import narration

GOAL = (600, "Shot", "Owls", "Ada", shot("Goal"))


@pytest.fixture
def cast(tmp_path):
    def lines(*periods):
        return [c.text for c in narration(loaded(save(tmp_path, events=football(*periods))))]

    return lines


def card(name):
    return {"bad_behaviour": {"card": {"name": name}}}


def shoot_out(outcomes, *after):
    kicks = [
        (
            30 + 40 * n,
            "Shot",
            TEAMS[n % 2],
            f"Taker{n}",
            shot("Goal" if scores == "+" else "Saved", "Penalty"),
        )
        for n, scores in enumerate(outcomes)
    ]
    return [*(half(period, []) for period in (1, 2, 3, 4)), half(5, [*kicks, *after], 900)]


@pytest.mark.parametrize(
    ("outcomes", "result"),
    [("+-+-++--", "Owls win 3-1"), ("-+-+-+", "Foxes win 3-0"), ("+" * 12 + "-+", "Foxes win 7-6")],
)
def test_a_shoot_out_has_a_score_and_a_winner(cast, outcomes, result):
    lines = cast(
        *shoot_out(outcomes, (890, "Bad Behaviour", "Foxes", "Taker1", card("Second Yellow")))
    )
    kicks = [line for line in lines if "penalty" in line]
    assert [result in line for line in kicks] == [False] * (len(outcomes) - 1) + [True]
    assert result.replace("win", "have won") in lines[-1]
    assert not re.search("a player|Full time|final whistle", " ".join(lines))


def test_only_a_red_card_on_the_pitch_costs_a_player(cast):
    change = {"substitution": {"replacement": {"id": 99, "name": "Cy"}}}
    rows = [
        (100, "Foul Committed", "Owls", "Ada", {"foul_committed": {"card": {"name": "Red Card"}}}),
        (200, "Substitution", "Foxes", "Bo", change),
        (300, "Bad Behaviour", "Foxes", "Bo", card("Red Card")),
    ]
    on_pitch, on_bench = (line for line in cast(half(1, rows)) if "sent off" in line)
    assert "Owls lose a player" in on_pitch and "Foxes" not in on_bench


def test_a_log_of_the_first_half_does_not_end_at_full_time(cast):
    text = " ".join(cast(half(1, [GOAL])))
    assert (
        re.search("(Half time, and it's|break, at) one-nil to Owls", text)
        and "ull time" not in text
    )


def test_a_shoot_out_that_the_log_does_not_finish_has_no_winner(cast):
    assert not re.search(r"\bw[io]n\b", " ".join(cast(*shoot_out("+-"))))


def test_an_abandoned_match_has_no_full_time(cast):
    text = " ".join(cast(half(1, [GOAL]), half(2, [], 300)))
    assert "final whistle" in text and "ull time" not in text


@pytest.mark.parametrize("lost", [range(45), range(6, 43), range(30, 45), range(50, 70)])
def test_no_score_is_given_once_play_is_missing(real_data, tmp_path, lost):
    raw = json.loads((real_data / "football/3753973/events.json").read_text())
    period = 1 + (lost.start > 45)
    stop = 99 if lost.stop == 45 else lost.stop
    kept = [e for e in raw if e["period"] != period or not lost.start <= e["minute"] < stop]
    lines = narration(loaded(save(tmp_path, events=kept)))
    after = " ".join(line.text for line in lines if line.start > lines[-1].start - 1200)
    assert "scores" in after or "goes in" in after
    assert not re.search(r"-(?:nil|one|all)|attempts|equaliser", after)


def test_events_that_are_saved_twice_and_a_formation_from_pandas(tmp_path):
    shape = (0, "Starting XI", "Owls", None, {"tactics": {"formation": 442.0}})
    events = [e | {"id": f"e{n}"} for n, e in enumerate(football(half(1, [shape, GOAL])))]
    text = " ".join(line.text for line in narration(loaded(save(tmp_path, events=events * 2))))
    assert "a 4-4-2 formation" in text and "one-nil" in text and "two" not in text


def test_a_match_ends_with_its_score(cast):
    assert cast(half(1, [GOAL]), half(2, []))[-1].endswith("one-nil to Owls.")


@pytest.mark.parametrize(
    ("teams", "called"),
    [
        (["Leicester City", "West Ham United"], ["Leicester", "West Ham"]),
        (["Bristol City", "Dundee United"], ["Bristol City", "Dundee United"]),
        (["United States Women's", "New York City FC"], ["United States", "New York City FC"]),
        (["Manchester City WFC", "Arsenal WFC"], ["Manchester City", "Arsenal"]),
        (["AFC Bournemouth", "West Bromwich Albion"], ["Bournemouth", "West Brom"]),
        (["AFC Wimbledon", "Wimbledon FC"], ["AFC Wimbledon", "Wimbledon FC"]),
    ],
)
def test_a_club_has_a_short_name_only_where_people_use_one(teams, called):
    assert short_names(teams) == called


def test_real_summaries_agree_with_the_log_though_a_half_is_cast_alone(real_data):
    for folder in sorted((real_data / "football").glob("*/"))[::5]:
        raw = json.loads((folder / "events.json").read_text())
        shots = Counter(e["team"]["name"] for e in raw if e["type"]["name"] == "Shot")
        passes = Counter(
            e["team"]["name"] for e in raw if "outcome" not in e.get("pass", ["outcome"])
        )
        for period in (None, 2):
            log, lineups = str(folder / "events.json"), str(folder / "lineups.json")
            match, _ = load_match(Source("events", log, log, details=lineups, period=period))
            summary = " ".join(line.text for line in narration(match)[-6:])
            fewer, more = sorted(shots.values())
            assert f"{more} attempts{f' to {fewer}' * (fewer < more)}" in summary
            assert "{} completed passes to {}".format(*sorted(passes.values())[::-1]) in summary
