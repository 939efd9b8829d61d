import numpy as np
import pytest

from lpc.evaluation.bootstrap import cluster_totals, estimates, means
from lpc.evaluation.retrieval_metrics import retrieval_scores
from lpc.vectors import unit

POOL = np.eye(11, dtype=np.float32)


def test_scores_by_hand():
    predicted = np.arange(11, dtype=np.float32)[None].repeat(3, 0)
    true_places = np.array([10, 7, 0])
    scores = retrieval_scores(predicted, POOL[true_places], POOL, true_places)
    assert scores[:, 1:].tolist() == [[0, 1, 1], [0.3, 0, 1], [1, 0, 0]]
    assert scores[:, 0] == pytest.approx(1 - true_places / np.sqrt(385))


def test_a_prediction_that_ties_everything_scores_chance():
    scores = retrieval_scores(np.ones((1, 11), np.float32), POOL[:1], POOL, np.array([0]))
    assert scores[0, 1:] == pytest.approx([0.5, 1 / 11, 5 / 11])


def test_a_true_line_outside_the_pool_ranks_as_it_would_inside():
    random = np.random.default_rng(0)
    pool, predicted = unit(random.normal(size=(30, 8))), random.normal(size=(1, 8))
    inside = retrieval_scores(predicted, pool[:1], pool, np.array([0]))
    assert retrieval_scores(predicted, pool[:1], pool[1:], np.array([-1])) == pytest.approx(inside)


def test_repeating_a_frame_does_not_narrow_the_interval():
    values = np.random.default_rng(0).normal(size=(100, 1))
    once = estimates(cluster_totals(values, np.arange(100)), ["x"], means)["x"]
    tenfold = estimates(
        cluster_totals(values.repeat(10, 0), np.arange(100).repeat(10)), ["x"], means
    )
    assert tenfold["x"] == pytest.approx(once)
    assert once.high - once.low == pytest.approx(2 * 1.96 * values.std() / 10, rel=0.15)
