"""Logs in their older versions, and as other tools save them again, give the same match."""

import io
import json
import random

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lpc.errors import SourceError
from lpc.games import recognise
from lpc.games.resaved import parse_elapsed, parse_log
from tests.logs import NAMES, details, kill, live_client, loaded, monster, save, timeline, tower
from tests.support import touch

pytestmark = pytest.mark.filterwarnings("ignore:Could not infer", "ignore:The default format")

TEAMS = {"Herons": ["Ivy Marsh", "Una Reed"], "Stoats": ["Max Thorn", "Eli Gorse"]}
IDS = {name: n for n, name in enumerate((name for squad in TEAMS.values() for name in squad), 1)}
LINEUPS = [
    {
        "team_name": team,
        "lineup": [{"player_id": IDS[n], "player_name": n, "player_nickname": None} for n in names],
    }
    for team, names in TEAMS.items()
]
LAYOUTS = ("records", "columns", "index", "split")
WRITERS = {
    **{f"pandas {o}": lambda rows, o=o: pd.DataFrame(rows).to_json(orient=o) for o in LAYOUTS},
    "pandas table": lambda rows: pd.DataFrame(rows).to_json(
        orient="table", index="index" not in rows[0]
    ),
    "pandas lines": lambda rows: pd.DataFrame(rows).to_json(orient="records", lines=True),
    "pandas indented": lambda rows: pd.DataFrame(rows).to_json(indent=2),
    "NaN": lambda rows: json.dumps(pd.DataFrame(rows).to_dict("records")),
    "nulls": lambda rows: json.dumps([dict.fromkeys(k for r in rows for k in r) | r for r in rows]),
    "sorted and indented": lambda rows: json.dumps(rows, sort_keys=True, indent=4),
    "lines": lambda rows: "\n".join(map(json.dumps, rows)),
}


def reread(rows):
    """pandas takes a `timestamp` for a date."""
    return pd.read_json(io.StringIO(json.dumps(rows)))


FOOTBALL_WRITERS = WRITERS | {
    "normalized": lambda rows: pd.json_normalize(rows).to_json(orient="records"),
    "dates as numbers": lambda rows: reread(rows).to_json(orient="records"),
    "dates as text": lambda rows: reread(rows).to_json(orient="records", date_format="iso"),
    "reversed": lambda rows: json.dumps(rows[::-1]),
}


def football(seed, count=12):
    chance, rows = random.Random(seed), []

    def add(period, clock, kind, team, **fields):
        minute, second = divmod(int(clock), 60)
        rows.append(
            {
                "id": f"e{len(rows)}",
                "index": len(rows) + 1,
                "period": period,
                "timestamp": f"00:{minute:02}:{clock % 60:06.3f}",
                "minute": 45 * (period - 1) + minute,
                "second": second,
                "type": {"name": kind},
                "play_pattern": {"name": "Regular Play"},
                "team": {"name": team},
                **fields,
            }
        )

    for period in (1, 2):
        for team in TEAMS:
            add(period, 0, "Half Start", team)
        for clock in sorted(chance.randrange(2_700_000) / 1000 for _ in range(count)):
            team = chance.choice(list(TEAMS))
            player, other = ({"id": IDS[n], "name": n} for n in chance.sample(TEAMS[team], 2))
            kind, details_of_kind = chance.choice(
                [
                    ("Pass", {"pass": {"recipient": other, "length": 12.5}, "duration": 1.25}),
                    ("Shot", {"shot": {"outcome": {"name": "Goal"}}, "under_pressure": True}),
                    ("Bad Behaviour", {"bad_behaviour": {"card": {"name": "Yellow Card"}}}),
                ]
            )
            add(period, clock, kind, team, player=player, location=[100.5, 40.0], **details_of_kind)
    return rows


def generic(seed, count=12):
    chance = random.Random(seed)
    extras = [{}, {"target": "Una"}, {"points": 3}, {"actor": 7, "major": False}]
    return [
        {"time": clock / 4, "type": chance.choice(["lap", "crash"]), "actor": "Ivy"}
        | chance.choice(extras)
        for clock in sorted(chance.sample(range(9000), count))
    ]


def from_text(folder, text, name="game.json", **others):
    touch(save(folder, **others), name, text=text)
    return loaded(folder)


@pytest.mark.parametrize("count", [12, 600])
@pytest.mark.parametrize("writer", FOOTBALL_WRITERS)
def test_football_is_the_same_however_it_was_saved(tmp_path, writer, count):
    rows = football(0, count)
    plain = from_text(tmp_path, json.dumps(rows), game_lineups=LINEUPS)
    assert len(plain.events) == 2 * count + 4
    assert from_text(tmp_path, FOOTBALL_WRITERS[writer](rows)) == plain


@pytest.mark.parametrize("writer", WRITERS)
def test_lineups_are_the_same_however_they_were_saved(tmp_path, writer):
    match = from_text(save(tmp_path, events=football(0)), WRITERS[writer](LINEUPS), "lineups.json")
    assert {player.spoken for player in match.players} == {"Marsh", "Reed", "Thorn", "Gorse"}


@pytest.mark.parametrize("version", ["no nicknames", "nulls"])
def test_an_old_or_resaved_match_is_told_to_its_result(tmp_path, command, version):
    rows = [row for row in football(0) if row["type"]["name"] == "Half Start"]
    goal = next(row for row in football(0) if "shot" in row and row["team"]["name"] == "Stoats")
    end = {"timestamp": "00:46:00.000", "minute": 91, "type": {"name": "Half End"}}
    rows += [goal, *(row | end | {"index": 100 + row["index"]} for row in rows[2:])]
    old = json.loads(json.dumps(LINEUPS).replace(', "player_nickname": null', ""))
    resaved = {"events": json.loads(WRITERS["nulls"](rows))}
    files = resaved if version == "nulls" else {"events": rows, "lineups": old}
    assert command("commentate", save(tmp_path / "in", **files), tmp_path / "out")[0] == 0
    (told,) = (tmp_path / "out").glob("*.srt")
    assert "one-nil to stoats" in " ".join(told.read_text().lower().split())


def test_football_in_flat_columns_is_refused_with_the_cure(tmp_path):
    names = ("type", "team", "play_pattern")
    flat = [row | {key: row[key]["name"] for key in names} for row in football(0)]
    with pytest.raises(SourceError, match=r"flattened.*give StatsBomb's events file"):
        loaded(save(tmp_path, game=flat))


@pytest.mark.parametrize("count", [12, 3000])
@pytest.mark.parametrize("writer", WRITERS)
def test_a_generic_log_is_the_same_however_it_was_saved(tmp_path, writer, count):
    rows = generic(0, count)
    plain = from_text(tmp_path, WRITERS["lines"](rows))
    assert [event.clock for event in plain.events] == [row["time"] for row in rows]
    assert from_text(tmp_path, WRITERS[writer](rows)) == plain


@settings(max_examples=30)
@given(st.sampled_from([football, generic]), st.integers(0, 999), st.data())
def test_saving_a_log_again_and_again_changes_nothing(tmp_path_factory, game, seed, data):
    folder, rows = tmp_path_factory.mktemp("resaved"), game(seed)
    plain = from_text(folder, json.dumps(rows))
    for writer in data.draw(st.lists(st.sampled_from(list(WRITERS)), min_size=1, max_size=3)):
        text = WRITERS[writer](rows)
        assert from_text(folder, text) == plain
        rows = parse_log(text)


PLAYS = [kill(100.5, 1, 6, 2), tower(200, 0, 100), monster(300, 7, monsterSubType="FIRE_DRAGON")]
TIMELINE = timeline(PLAYS, gold=[0, 500])


def through_pandas(rows):
    return json.loads(WRITERS["pandas records"](rows))


TIMELINE_WRITERS = {
    "nulls and floats": lambda: json.dumps(timeline(through_pandas(PLAYS), gold=[0, 500])),
    "NaN": lambda: json.dumps(timeline(pd.DataFrame(PLAYS).to_dict("records"), gold=[0, 500])),
    "sorted": lambda: json.dumps(TIMELINE, sort_keys=True, indent=2),
    "in a list": lambda: json.dumps([TIMELINE]),
    "a table of it": lambda: pd.DataFrame(TIMELINE).to_json(),
    "a table of its frames": lambda: pd.DataFrame(TIMELINE["frames"]).to_json(orient="records"),
    "a table of V5": lambda: pd.DataFrame({"metadata": {"id": 1}, "info": TIMELINE}).to_json(),
}


@pytest.mark.parametrize("writer", TIMELINE_WRITERS)
def test_a_timeline_is_the_same_however_it_was_saved(tmp_path, writer):
    plain = from_text(tmp_path, json.dumps(TIMELINE), game_details=details())
    assert [event.actor for event in plain.events] == [NAMES[0], None, NAMES[6]]
    assert from_text(tmp_path, TIMELINE_WRITERS[writer]()) == plain


def test_live_client_data_with_nulls_is_the_same(tmp_path):
    killing = {"EventName": "ChampionKill", "KillerName": NAMES[0], "Assisters": [NAMES[1]]}
    log = live_client([{"EventName": "GameStart"}, killing])
    plain = from_text(tmp_path, json.dumps(log))
    log["events"]["Events"] = through_pandas(log["events"]["Events"])
    assert from_text(tmp_path, json.dumps(log | {"activePlayer": None})) == plain


@pytest.mark.parametrize(
    ("log", "cause"), [(PLAYS, "give the whole timeline"), ([TIMELINE] * 2, "one game in each")]
)
def test_less_or_more_than_one_timeline_is_refused(tmp_path, log, cause):
    with pytest.raises(SourceError, match=cause):
        loaded(save(tmp_path, game=log))


@given(st.integers(0, 200_000_000))
def test_a_length_of_time_is_read_as_python_and_pandas_write_it(milliseconds):
    length = pd.Timedelta(milliseconds=milliseconds)
    for typed in (str(length), length.isoformat(), str(length.to_pytimedelta())):
        assert parse_elapsed(typed) == pytest.approx(milliseconds / 1000, abs=1e-6)


@pytest.mark.parametrize("name", ["game.jsonl", "game.json", ""])
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"timestamp": 3, "type": "lap"}, 'has "timestamp" where it needs "time"'),
        ({"Game Time": 3, "type": "lap"}, 'has "game time" where it needs "time"'),
        ({"time": 3, "event": "lap"}, 'has "event" where it needs "type"'),
        ({"ts": 3, "kind": "lap"}, '"ts" where it needs "time".*"kind" where it needs "type"'),
        ({"type": "lap", "actor": "Ivy"}, 'needs a "time"'),
    ],
)
def test_a_generic_log_with_another_key_is_told_which(tmp_path, name, row, cause):
    touch(tmp_path, name or "game.jsonl", text=WRITERS["lines"]([row, row]))
    with pytest.raises(SourceError, match=f"line 1 .*{cause}"):
        loaded(tmp_path / name)


@pytest.mark.parametrize(
    "row",
    [
        {"video": "a.mp4", "timestamp": 3, "type": "final"},
        {"start": 1, "text": "Hello.", "timestamp": 1, "type": "word"},
        {"name": "tool", "type": "module"},
        {"created": 1, "timestamp": 3},
    ],
)
def test_other_json_is_not_taken_for_a_log(row):
    assert recognise(json.dumps(row)) is None


@pytest.mark.parametrize("writer", ["pandas records", "pandas columns", "dates as numbers"])
def test_a_real_match_is_the_same_through_pandas(real_data, tmp_path, writer):
    text = min(real_data.glob("football/*/events.json")).read_text()
    plain = from_text(tmp_path, text)
    resaved = from_text(tmp_path, FOOTBALL_WRITERS[writer](json.loads(text)))
    assert [event[:-1] for event in resaved.events] == [event[:-1] for event in plain.events]
