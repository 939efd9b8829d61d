"""Collects each system's sums, and turns them into scores and paired differences."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lpc.evaluation.bootstrap import Totals, estimate_of, resampled_totals
from lpc.evaluation.scores import HUMAN, Evaluation


class Tally:
    def __init__(self, scores: Mapping[str, Callable[[Totals], float]]) -> None:
        """`scores` has the function that gives each metric from its sums, in the report's order."""
        self.scores = scores
        self.sums: defaultdict[str, defaultdict[str, list[tuple[Sequence[int], Totals]]]]
        self.sums = defaultdict(lambda: defaultdict(list))

    def add(self, system: str, metric: str, examples: Sequence[int], sums: Totals) -> None:
        """A row of sums for each of these examples, which are numbered over all sources."""
        if len(examples):
            self.sums[system][metric].append((examples, sums))

    def evaluation(
        self, units: NDArray[np.int64], controls: Mapping[str, str], **rest: Any
    ) -> Evaluation:
        """`units` has each example's cluster. All systems are scored on the same resamples."""
        _, clusters = np.unique(units, return_inverse=True)
        drawn: dict[str, dict[str, Totals]] = {system: {} for system in self.sums}
        for metric, score in self.scores.items():
            for system, parts in ((s, sums[metric]) for s, sums in self.sums.items()):
                if parts:
                    totals = np.zeros((clusters.max() + 1, parts[0][1].shape[1]))
                    for examples, sums in parts:
                        np.add.at(totals, clusters[list(examples)], sums)
                    drawn[system][metric] = np.array(list(map(score, resampled_totals(totals))))
        pairs = [*combinations(controls, 2), *controls.items()]
        pairs += [(system, HUMAN) for system in controls if HUMAN in drawn]
        differences = {
            (one, other): {
                m: drawn[one][m] - drawn[other][m] for m in drawn[one] if m in drawn[other]
            }
            for one, other in pairs
        }

        def estimated[K](table: Mapping[K, Mapping[str, Totals]]) -> dict[K, Any]:
            return {
                key: {m: estimate_of(draws) for m, draws in row.items() if not np.isnan(draws[0])}
                for key, row in table.items()
            }

        return Evaluation(estimated(drawn), dict(controls), estimated(differences), **rest)
