import re
from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import lpc
from lpc.commentary.timeline import Timeline
from lpc.games.generic.reader import generic_match
from lpc.games.mentions import Glossary
from lpc.models.events.casters.lstm import packed
from lpc.models.events.casters.sampling import draw
from lpc.models.events.casters.scene import MARKS, UNSUPPORTED, Scene, Wording, filled
from lpc.models.loading import load_model
from lpc.records import Event
from lpc.storage.dataset import Dataset
from lpc.storage.matches import read_match
from lpc.storage.run import Run
from tests import arena
from tests.models.test_events import fitted
from tests.writers import said


def test_it_is_true_and_natural_on_unseen_matches(caster, arena_dataset, tmp_path):
    result = lpc.evaluate(caster, arena_dataset, out=tmp_path)
    ours, baselines = result.as_json()["model"], result.as_json()["baselines"]
    assert ours["truth"] > 0.9 and baselines["shuffled_inputs"]["truth"] < 0.4
    assert ours["detection_auc"] < 0.8 and ours["narrator_share"] < 0.02
    assert ours["fact_precision"] == 1 and ours["fact_recall"] > 0.9
    assert "The model beats its control on shuffled inputs on truth, timing F1" in str(result)
    assert {"unguarded", "first_draft"} < baselines.keys()


def test_each_major_event_is_told_once_and_it_learns_when_to_keep_quiet(caster):
    events, _ = arena.match(100, 300)
    lines = lpc.load(caster)(events)
    told = Counter(evidence["clock"] for line in lines for evidence in line.evidence)
    assert set(told.values()) == {1} and {e["time"] for e in events if e["major"]} <= told.keys()
    for kind, least, most in (("pass", 0.25, 0.7), ("block", 0.75, 1)):
        assert least < np.mean([told[e["time"]] for e in events if e["type"] == kind]) <= most
    for line in lines:
        (event,) = line.evidence
        named = set(re.findall(r"(?<= )[A-Z]\w+", line.text))
        assert named <= {*event["actor"].split(), *event["target"].split(), event["team"]}


def test_a_stream_gets_the_same_lines_as_its_events_arrive(caster):
    events, read = arena.match(101)[0], []

    def feed():
        for event in events:
            read.append(event["time"])
            yield event

    commentator = lpc.load(caster)
    streamed = [(line, read[-1]) for line in commentator.stream(feed())]
    both_seen = next(e["time"] for e in events if e["team"] != events[0]["team"])
    later = [line for line in commentator(events) if line.start > both_seen]
    assert later and [line for line, _ in streamed if line.start > both_seen] == later
    assert all(latest < line.start + 25 for line, latest in streamed)


def test_in_a_dense_log_it_hands_over_to_the_narrator_and_ends_with_the_game(caster):
    events = [event | {"time": n / 2} for n, event in enumerate(arena.match(102, 240)[0])]
    lines = lpc.load(caster)(events)
    told = Counter(evidence["clock"] for line in lines for evidence in line.evidence)
    assert set(told.values()) == {1} and {e["time"] for e in events if e["major"]} <= told.keys()
    assert lines[-1].end < events[-1]["time"] + 30


def test_a_type_that_it_never_met_is_left_to_the_narrator(caster):
    (line,) = lpc.load(caster)([{"time": 5, "type": "pitch_invasion", "actor": "Ada"}])
    assert line.by == "narrator" and "invasion" in line.text


def test_filler_never_stands_for_the_commonest_major_event(event_dataset, tmp_path):
    model = fitted(event_dataset, tmp_path, "event-caster", "small", batch_size=32, epochs=12)
    dataset = Dataset.open(event_dataset)
    match, _ = read_match(dataset, next(row for row in dataset.sources() if row.split == "test"))
    lines = [line for line in said(model, Timeline(match=match)) if line.by == "model"]
    kills = [line.text for line in lines if line.evidence[0]["type"] == "CHAMPION_KILL"]
    assert len(kills) > 0.8 * sum(event.type == "CHAMPION_KILL" for event in match.events)
    assert not [text for text in kills if "farming" in text or "vision" in text]


def test_lora_trains_on_two_workers_and_stores_its_adapter_alone(
    ray_cluster, arena_dataset, tiny_language_model, tmp_path
):
    settings = {"base": tiny_language_model, "max_steps": 6, "most_tokens": 24}
    lpc.train(arena_dataset, tmp_path / "two", model="event-lora", workers=2, **settings)
    model = load_model(Run.at(tmp_path / "two"))
    stored = [name for name in model.weights() if name.startswith("network.")]
    assert stored and all("lora_" in name for name in stored)
    assert any(tensor.any() for name, tensor in model.weights().items() if "lora_B" in name)
    events = arena.match(103, 6)[0]
    told = {e["clock"] for line in lpc.load(tmp_path / "two")(events) for e in line.evidence}
    assert {event["time"] for event in events if event["major"]} <= told


def test_loras_sampling_and_its_loss_see_the_same_model(
    arena_dataset, tiny_language_model, tmp_path
):
    model = fitted(arena_dataset, tmp_path, "event-lora", "tiny", base=tiny_language_model)
    prompts, chances = torch.tensor([[5, 9, 7], [8, 0, 0]]), torch.full((2, 1), 0.5)
    with torch.inference_mode():
        for row, prompt in enumerate(([5, 9, 7], [8])):
            logits = model.network(torch.tensor([prompt]) - 1).logits[0, -1]
            model.end = int(logits.argmax()) + 1
            assert model.sample(prompts, chances, 1e-6)[row] == [model.end]
            lines = torch.zeros(2, 2, dtype=torch.long)
            lines[row, 0] = model.end
            loss = model.language_loss(prompts, lines)
            torch.testing.assert_close(loss, -logits.log_softmax(0).max())


def test_names_become_roles_and_what_a_log_cannot_confirm_is_marked():
    event = Event(5, "goal", "AB de Villiers", "Ben Short", "Royal Owls")
    match = generic_match([event, Event(9, "goal", "Cy Gray"), Event(9, "goal", "Di Gray")])
    wording = Wording(match, Glossary(ordinary={"short", "royal"}), True)
    scene = Scene(match, [event], {})
    text = "Short and wide, 88kph, and de Villiers beats Zed. The Owls thank Ben."
    template = wording.template(text, scene)
    assert template == (
        "Short and wide, {0}, and {actor} beats {0}. {0} {team} thank {target}."
    ).format(UNSUPPORTED, **MARKS)
    names = wording.short_names({"Ben Short": "Ben"})
    assert [names[p.name] for p in match.players] == ["de Villiers", "Ben", "Cy Gray", "Di Gray"]
    assert filled(template, scene, names) is None
    assert filled("{actor} looks for {actor}.".format(**MARKS), scene, names) is None
    assert (
        filled("{actor} beats {target}.".format(**MARKS), scene, names) == "de Villiers beats Ben."
    )


@given(st.lists(st.integers(1, 40), min_size=1, max_size=50))
def test_packed_lines_keep_their_order_within_one_row_and_never_overlap(lengths):
    places, (rows, width) = packed(lengths)
    assert len(set(places)) == sum(lengths) and max(places) < rows * width
    for line in np.split(places, np.cumsum(lengths)[:-1]):
        assert set(np.diff(line)) <= {1} and line[0] // width == line[-1] // width


def test_tokens_are_drawn_by_their_probability_and_the_rarest_never():
    logits = torch.tensor([0.001, 0.25, 0.0, 0.75]).log().expand(1000, -1)
    drawn = draw(logits, torch.linspace(0, 1, 1000), 1.0)
    assert drawn.bincount().tolist() == pytest.approx([0, 250, 0, 750], abs=1)
