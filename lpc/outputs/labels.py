"""How numbers and names are spelt for people, in the terminal and in reports alike."""

from lpc.evaluation.scores import HUMAN, Estimate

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


def interval(estimate: Estimate) -> str:
    return f"{estimate.low:.3f} to {estimate.high:.3f}"


def setting(value: object) -> str:
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
