import math

import pytest

from lpc.evaluation.agreement import krippendorff_alpha


def by_the_definition(units):
    def disagreement(scores):
        return sum((a - b) ** 2 for a in scores for b in scores) / (len(scores) - 1)

    shared = [unit for unit in units if len(unit) > 1]
    return 1 - sum(map(disagreement, shared)) / disagreement([s for unit in shared for s in unit])


def test_alpha_with_missing_scores():
    units = [[1, 2, 1], [5, 4], [3], [2, 2, 3, 5], [4, 4]]
    assert krippendorff_alpha(units) == pytest.approx(by_the_definition(units))
    assert math.isnan(krippendorff_alpha([[1], [2]])) and math.isnan(krippendorff_alpha([[3, 3]]))
