"""Confidence intervals for examples that come in clusters, such as the frames of one line."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from lpc.records import Estimate

RESAMPLES = 1000

Totals = NDArray[np.float64]


def estimates(
    totals: Totals, names: Sequence[str], score: Callable[[Totals], Sequence[float]]
) -> dict[str, Estimate]:
    """Resamples whole clusters. `totals` has a row of sums for each; `score` takes their sum."""
    random = np.random.default_rng(0)
    clusters = len(totals)
    resampled = [
        score(np.bincount(random.integers(clusters, size=clusters), minlength=clusters) @ totals)
        for _ in range(RESAMPLES)
    ]
    lows, highs = np.percentile(resampled, [2.5, 97.5], axis=0)
    found = zip(names, score(totals.sum(0)), lows, highs, strict=True)
    return {name: Estimate(*map(float, numbers)) for name, *numbers in found}


def cluster_totals(values: Totals, clusters: NDArray[np.int64]) -> Totals:
    """Sums the rows of each cluster, with the number of rows as a last column."""
    labels, places = np.unique(clusters, return_inverse=True)
    totals = np.zeros((len(labels), values.shape[1] + 1))
    np.add.at(totals, places, np.column_stack([values, np.ones(len(values))]))
    return totals


def means(totals: Totals) -> Sequence[float]:
    """The score for `cluster_totals`."""
    return list(totals[:-1] / totals[-1])
