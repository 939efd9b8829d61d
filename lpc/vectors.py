"""Rows of embeddings, and the two operations on them that every layer uses."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


def unit(vectors: Vectors) -> Vectors:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def nearest(scores: Vectors, count: int) -> NDArray[np.int64]:
    """The places of the highest scores, best first."""
    top = np.argpartition(-scores, min(count, len(scores)) - 1)[:count]
    return top[np.argsort(-scores[top], kind="stable")]
