"""A log that is fed event by event gives the same lines as the whole file."""

import json
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

import lpc
from lpc.commentary.narrator import Narrator
from lpc.commentary.timeline import Timeline
from lpc.sources.discovery import discover
from lpc.sources.match import load_match
from tests.logs import loaded
from tests.writers import narration, said

names = st.sampled_from(["Ada", "Bo", "Cy", "Di"])
rows = st.fixed_dictionaries(
    {
        "time": st.integers(0, 90),
        "type": st.sampled_from(["goal", "Goal", "pass", "head_shot"]),
        "actor": names,
        "major": st.booleans(),
    },
    optional={"target": names, "team": st.sampled_from(["Owls", "Foxes"])},
)


def fed(match):
    return said(Narrator(), Timeline.growing(match, match.events))


@settings(max_examples=60)
@given(st.lists(rows, min_size=1, max_size=40))
def test_a_generic_log(tmp_path_factory, events):
    events.sort(key=lambda row: row["time"])
    file = tmp_path_factory.getbasetemp() / "fed.jsonl"
    file.write_text("\n".join(map(json.dumps, events)))
    narrator = lpc.load("narrator")
    assert list(narrator.stream(iter(events))) == narrator(events) == narration(loaded(file))


def test_a_simulated_league_game(sample):
    match = loaded(sample.parent / "simulated-matches/simulated-01.json")
    assert fed(match) == narration(match) != []


def test_real_league_and_football(real_data):
    source = discover(real_data / "league/pro-*").sources[0]
    league, _ = load_match(source, str(real_data / "league/data-dragon"))
    football = loaded(min((real_data / "football").glob("*/events.json")))
    for match in (league, replace(football, events=football.events[:500])):
        assert fed(match) == narration(match) != []


def test_a_major_event_is_told_before_the_next_is_read():
    read = []

    def feed():
        for time in (10, 11, 60):
            read.append(time)
            yield {"time": time, "type": "goal", "actor": "Ada"}

    assert [read[-1] for _ in lpc.load("narrator").stream(feed())] == [10, 11, 60]
