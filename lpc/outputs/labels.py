"""How numbers and names are spelt for people, in the terminal and in reports alike."""

from collections.abc import Mapping
from datetime import date as Date

from lpc.evaluation.scores import HUMAN, Estimate, Row

LOWER_IS_BETTER = frozenset(
    [
        "cosine_distance",
        "percentile_rank",
        "perplexity",
        "order_distance",
        "repetition",
        "narrator_share",
        "detection_auc",
        "repeated_lines",
        "copied_lines",
    ]
)
NAMES = {"bleu": "BLEU", "chrf": "chrF", "rouge_l": "ROUGE-L"}
NAMES |= {"detection_auc": "detection AUC", "timing_f1": "timing F1"}


def metric_name(metric: str) -> str:
    return NAMES.get(metric) or metric.replace("_at_", "@").replace("_", " ")


def row_name(system: str, reference: str) -> str:
    return reference if system == HUMAN else system.replace("_", " ")


def metric_label(metric: str) -> str:
    return f"{metric_name(metric)} {'↓' if metric in LOWER_IS_BETTER else '↑'}"


def best(rows: Mapping[str, Row], metric: str) -> list[str]:
    """Those with the best figure, as it is printed. If all are level, none is."""
    values = {name: round(row[metric].value, 3) for name, row in rows.items() if metric in row}
    if metric == "detection_auc":  # under 0.5 is only chance, and no better than 0.5
        values = {name: max(0.5, value) for name, value in values.items()}
    top = (min if metric in LOWER_IS_BETTER else max)(values.values(), default=None)
    leaders = [name for name, value in values.items() if value == top]
    return leaders if len(leaders) < len(values) else []


def date(stamp: str) -> str:
    day = Date.fromisoformat(stamp[:10])
    return f"{day.day} {day:%B %Y}"


def interval(estimate: Estimate) -> str:
    return f"{estimate.low:.3f} to {estimate.high:.3f}"


def setting(value: object) -> str:
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
