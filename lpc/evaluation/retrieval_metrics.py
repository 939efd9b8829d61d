"""Scores predicted sentence vectors by where the true line ranks among other lines."""

import numpy as np
from numpy.typing import NDArray

from lpc.vectors import Vectors, unit

METRICS = ("cosine_distance", "percentile_rank", "recall_at_1", "recall_at_5")
TIE = 1e-6


def retrieval_scores(
    predicted: Vectors, true: Vectors, pool: Vectors, true_places: NDArray[np.int64]
) -> NDArray[np.float64]:
    """One row of METRICS for each prediction. `true_places` are in the pool, or are -1.

    Ties count as they would on average if broken at random, so a constant scores exactly chance.
    """
    predicted = unit(predicted)
    similarity = (predicted * true).sum(1)
    margin = predicted @ pool.T - similarity[:, None]  # (predictions, pool)
    in_pool = true_places >= 0
    margin[in_pool, true_places[in_pool]] = -np.inf
    better, tied = (margin > TIE).sum(1), (np.abs(margin) <= TIE).sum(1)
    rivals = len(pool) - in_pool
    percentile = np.where(rivals > 0, (better + tied / 2) / np.maximum(rivals, 1), 0.5)
    recalls = [np.clip((k - better) / (tied + 1), 0, 1) for k in (1, 5)]
    return np.stack([1 - (predicted * unit(true)).sum(1), percentile, *recalls], axis=1)
