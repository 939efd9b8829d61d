"""Confidence intervals for examples that come in clusters, such as the frames of one line."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from lpc.evaluation.scores import Estimate

RESAMPLES = 1000
# Whole videos or matches are the independent units, but too few cannot be resampled.
ENOUGH_GROUPS = 10

Totals = NDArray[np.float64]


def resampled_totals(totals: Totals) -> Totals:
    """`totals` has a row of sums for each cluster. Gives their sum, then that of each resample.

    The same number of clusters always gets the same resamples, which pairs different systems.
    """
    random, clusters = np.random.default_rng(0), len(totals)
    draws = (random.integers(clusters, size=clusters) for _ in range(RESAMPLES))
    return np.array([totals.sum(0), *(np.bincount(d, minlength=clusters) @ totals for d in draws)])


def estimate_of(scores: Totals) -> Estimate:
    """From the score of each row of `resampled_totals`. One with nothing to count is left out."""
    with warnings.catch_warnings(action="ignore"):
        low, high = np.nanpercentile(scores[1:], [2.5, 97.5])
    return Estimate(float(scores[0]), float(low), float(high))


def estimates(
    totals: Totals, names: Sequence[str], score: Callable[[Totals], Sequence[float]]
) -> dict[str, Estimate]:
    """For a `score` that gives several metrics from the sum of the clusters' rows."""
    scores = np.array(list(map(score, resampled_totals(totals))))
    return dict(zip(names, map(estimate_of, scores.T), strict=True))


def resampling_units(
    groups: Sequence[str], parts: Sequence[int], groups_are: str, parts_are: str
) -> tuple[NDArray[np.int64], str]:
    """Each example's cluster, given its group and its smaller part, and the method in words."""
    names, numbers = np.unique(groups, return_inverse=True)
    if len(names) >= ENOUGH_GROUPS:
        return numbers, f"95% intervals from resampling whole {groups_are}."
    caveat = f"they leave out how much {groups_are} differ"
    return np.array(parts), f"95% intervals from resampling {parts_are}; {caveat}."


def cluster_totals(values: Totals, clusters: NDArray[np.int64]) -> Totals:
    """Sums the rows of each cluster, with the number of rows as a last column."""
    labels, places = np.unique(clusters, return_inverse=True)
    totals = np.zeros((len(labels), values.shape[1] + 1))
    np.add.at(totals, places, np.column_stack([values, np.ones(len(values))]))
    return totals


def means(totals: Totals) -> Sequence[float]:
    """The score for `cluster_totals`."""
    return list(totals[:-1] / totals[-1])
