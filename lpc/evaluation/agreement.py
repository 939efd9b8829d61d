"""How far raters agree."""

import math
from collections.abc import Iterable, Sequence

import numpy as np


def krippendorff_alpha(units: Iterable[Sequence[float]]) -> float:
    """For interval scores, given each unit's. 1 is full agreement and 0 is chance.

    Not a number if no unit was scored twice, or if all the scores are the same.
    """
    shared = [np.array(scores, float) for scores in units if len(scores) > 1]
    if not shared or not (spread := np.concatenate(shared).var(ddof=1)):
        return math.nan
    within = np.average([ratings.var(ddof=1) for ratings in shared], weights=list(map(len, shared)))
    return float(1 - within / spread)
