"""What an evaluation gives: each score with its interval, beside the baselines'."""

from dataclasses import dataclass
from typing import Any, NamedTuple


class Estimate(NamedTuple):
    """A score and its 95% confidence interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Evaluation:
    """A model's scores beside its baselines, with examples for the report."""

    model: dict[str, Estimate]
    baselines: dict[str, dict[str, Estimate]]
    counts: dict[str, int]
    method: str
    template: str  # the report section that can show `examples`
    examples: list[dict[str, Any]]

    @property
    def rows(self) -> dict[str, dict[str, Estimate]]:
        return {"model": self.model, **self.baselines}

    def as_json(self) -> dict[str, Any]:
        def table(pick: Any) -> dict[str, Any]:
            rows = {name: {k: pick(e) for k, e in row.items()} for name, row in self.rows.items()}
            return {"model": rows.pop("model"), "baselines": rows}

        return {
            **table(lambda estimate: estimate.value),
            "intervals": table(lambda estimate: [estimate.low, estimate.high]),
            "counts": self.counts,
        }
