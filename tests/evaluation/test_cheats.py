"""Each measure passes an honest system, and fails the cheats that it is there to catch."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import lpc
from lpc.evaluation.naturalness import area_under_curve
from tests import arena


def borrowed(number):
    """Another match's words, at this one's times."""
    times, texts = arena.match(number)[1], [text for *_, text in arena.match(number - 16)[1]]
    return [(start, end, text) for (start, end, _), text in zip(times, texts, strict=False)]


SYSTEMS = {
    "honest": arena.another_commentator,
    "parrot": lambda n: [(a, b, "And he finds the net at pace.") for a, b, _ in arena.match(n)[1]],
    "borrowed": borrowed,
    "elsewhen": lambda number: arena.match(number - 16)[1],
    "picky": lambda number: [line for line in arena.match(number)[1] if "net" in line[2]],
    "copy": lambda number: arena.match(number)[1],
}


@pytest.fixture(scope="module")
def report(arena_dataset, tmp_path_factory):
    folder = tmp_path_factory.mktemp("systems")
    systems = [arena.write_system(folder / name, lines) for name, lines in SYSTEMS.items()]
    return lpc.evaluate(systems, arena_dataset, out=folder / "report")


@pytest.fixture(scope="module")
def scores(report):
    found = report.as_json()
    return found["systems"] | found["baselines"]


def test_an_honest_system_scores_as_people_do(scores):
    ours, human = scores["honest"], scores["human"]
    assert ours["truth"] > 0.95 and human["truth"] > 0.95
    assert ours["detection_auc"] < 0.6 and 0.4 < human["detection_auc"] < 0.6
    assert ours["timing_f1"] == human["timing_f1"] == 1
    assert ours["variety"] == pytest.approx(human["variety"], abs=0.03)
    assert ours["repeated_lines"] < 0.02 and ours["copied_lines"] == 0


def test_peoples_own_words_count_as_reports(scores):
    assert scores["human"]["fact_recall"] > 0.9 and scores["human"]["fact_precision"] > 0.99


@pytest.mark.parametrize("cheat", ["parrot", "borrowed", "picky", "honest, shuffled"])
def test_truth_is_at_chance_for(scores, cheat):
    assert scores[cheat]["truth"] < 0.35  # of four outcomes


def test_the_narrators_words_are_not_what_a_reader_learned(scores):
    assert scores["narrator"]["truth"] < scores["human"]["truth"] - 0.3


@pytest.mark.parametrize("cheat", ["parrot", "narrator", "borrowed"])
def test_people_are_easily_told_from(scores, cheat):
    assert scores[cheat]["detection_auc"] > 0.9


def test_variety_repetition_and_copying(scores):
    assert scores["parrot"]["variety"] < 0.05 < 0.3 < scores["human"]["variety"]
    assert scores["parrot"]["repeated_lines"] > 0.95
    assert scores["borrowed"]["copied_lines"] == 1 and scores["narrator"]["copied_lines"] == 0


def test_timing_and_facts_fail_lines_from_another_match(scores):
    assert scores["elsewhen"]["timing_f1"] < 0.3 and scores["picky"]["timing_f1"] < 0.3
    assert scores["borrowed"]["fact_precision"] < 0.5


def test_a_copy_of_peoples_lines_differs_from_them_by_nothing(report):
    found = report.as_json()
    assert found["intervals"]["differences"]["copy - human"]["truth"] == [0, 0]
    assert found["systems"]["copy"]["detection_auc"] == pytest.approx(0.5, abs=0.05)


def test_the_report_says_in_words_who_does_no_better_than_the_control(report):
    said, page = str(report), open(report.report).read()  # noqa: SIM115
    for verdict in (
        "honest beats its control on shuffled inputs on truth, timing F1 and BLEU.",
        "parrot does no better than its control on shuffled inputs on truth",
        "honest is ahead of parrot on truth, BLEU and detection AUC.",
        "honest cannot be separated from copy on truth",
    ):
        assert verdict in said and verdict in page
    assert json.loads(json.dumps(report.as_json(), allow_nan=False))


@given(*[st.lists(st.integers(0, 9), min_size=1)] * 2)
def test_the_auc_of_binned_scores_is_scikit_learns(human, system):
    totals = np.concatenate([np.bincount(scores, minlength=10) for scores in (human, system)])
    expected = roc_auc_score([0] * len(human) + [1] * len(system), human + system)
    assert area_under_curve(totals) == pytest.approx(expected)
