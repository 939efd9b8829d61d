"""What an evaluation gives: each score with its interval, beside the baselines'."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from lpc.commentary.timeline import Timeline
from lpc.records import Comment, SourceRow

MODEL, HUMAN, SHUFFLED = "model", "human", "shuffled_inputs"
JUDGE_CHECK = "judge_prefers_true_line"

# A system: what it says about a source.
Commentate = Callable[[SourceRow, Timeline], Iterable[Comment]]


class Estimate(NamedTuple):
    """A score and its 95% confidence interval."""

    value: float
    low: float
    high: float


Row = dict[str, Estimate]  # by metric


def control_of(system: str, systems: int) -> str:
    return SHUFFLED if systems == 1 else f"{system}, shuffled"


@dataclass(frozen=True)
class Evaluation:
    """The scores of one or more systems beside baselines, with examples for the report."""

    rows: dict[str, Row]  # of systems and baselines alike
    controls: dict[str, str]  # for each system, the row that shows what it would score by luck
    differences: dict[tuple[str, str], Row]  # the first's score less the second's
    counts: dict[str, int]
    method: str
    template: str  # the report section that can show `examples`
    examples: list[dict[str, Any]]

    @property
    def model(self) -> Row:
        """The first system's scores."""
        return self.rows[next(iter(self.controls))]

    @property
    def baselines(self) -> dict[str, Row]:
        return {name: row for name, row in self.rows.items() if name not in self.controls}

    @property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(m for system in self.controls for m in self.rows[system]))

    def as_json(self) -> dict[str, Any]:
        def table(pick: Callable[[Estimate], Any]) -> dict[str, Any]:
            def picked(row: Row) -> dict[str, Any]:
                return {metric: pick(estimate) for metric, estimate in row.items()}

            return {
                "model": picked(self.model),
                "systems": {name: picked(self.rows[name]) for name in self.controls},
                "baselines": {name: picked(row) for name, row in self.baselines.items()},
                "differences": {
                    f"{one} - {other}": picked(row)
                    for (one, other), row in self.differences.items()
                },
            }

        return {
            **table(lambda estimate: estimate.value),
            "intervals": table(lambda estimate: [estimate.low, estimate.high]),
            "counts": self.counts,
        }
