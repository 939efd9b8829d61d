"""K-medoids by squared error, and the choice of K by the distortion ratio of Pham et al. (2005)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lpc.vectors import Vectors

# Above this, the best distortion ratio means that there is little structure to find.
WEAK_ABOVE = 0.85


class Fit(NamedTuple):
    medoids: list[int]  # largest cluster first
    distortion: float
    silhouette: float | None


def squared_distances(points: Vectors, others: Vectors) -> Vectors:
    """Computed in place, so that no second matrix of that size is needed."""
    distances = points @ others.T
    distances *= -2
    distances += np.square(points).sum(1)[:, None]
    distances += np.square(others).sum(1)
    return np.maximum(distances, 0, out=distances)


def distance_matrix(points: Vectors) -> Vectors:
    centred = points - points.mean(0)  # or a large common part would drown the differences
    distances = squared_distances(centred, centred)
    np.fill_diagonal(distances, 0)
    return distances


def fit_medoids(distances: Vectors, k: int, seed: int, with_silhouette: bool = True) -> Fit:
    from kmedoids import fasterpam

    # On one thread, since the parallel search gives another result each time.
    # The matrix is symmetric, and is read by columns: transposed, those are contiguous.
    found = fasterpam(distances.T, k, random_state=seed, n_cpu=1)
    labels = np.asarray(found.labels, np.int64)
    order = np.argsort(-np.bincount(labels, minlength=len(found.medoids)), kind="stable")
    score = silhouette(distances, labels) if with_silhouette and len(order) > 1 else None
    return Fit([int(found.medoids[place]) for place in order], float(found.loss), score)


def silhouette(distances: Vectors, labels: NDArray[np.int64]) -> float:
    """On Euclidean distances, as is usual, taken a few rows at a time.

    scikit-learn's would need a second matrix, of the roots, or would measure every distance again
    for each K.
    """
    members = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    sums = np.concatenate([np.sqrt(rows) @ members for rows in np.array_split(distances, 32)])
    sizes, is_member = members.sum(0), members > 0
    within = sums[is_member] / np.maximum(sizes[labels] - 1, 1)
    nearest = np.where(is_member | (sizes == 0), np.inf, sums / np.maximum(sizes, 1)).min(1)
    scores = (nearest - within) / np.maximum(np.maximum(within, nearest), 1e-12)
    return float(np.where(sizes[labels] > 1, scores, 0).mean())


def distortion_ratios(distortions: Sequence[float], dimensions: int) -> list[float]:
    """f(K), given the distortions for K = 1, 2, 3 and so on."""
    ratios, expected = [1.0], 1 - 3 / (4 * dimensions)
    for before, after in pairwise(distortions):
        ratios.append(after / (expected * before) if before > 1e-6 * distortions[0] else 1.0)
        expected += (1 - expected) / 6
    return ratios
