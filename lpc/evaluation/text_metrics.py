"""Metrics of generated text. Each gives sums for one window, which add up over a corpus."""

import re
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import DamerauLevenshtein, LCSseq
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.metrics.base import Metric as CorpusMetric

from lpc.evaluation.bootstrap import Totals

REPEATED_WORDS = 3


class Passage(NamedTuple):
    """One window's text, with what it claims and what it is scored against."""

    text: str
    claims: list[str]  # players named and kinds of event reported: each once, in order
    reference: str
    reference_claims: list[str]


class Metric(NamedTuple):
    sums: Callable[[Passage], Sequence[float]]
    score: Callable[[Totals], float]
    needs_reference: bool


def words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)*", text.lower())


def ratio(totals: Totals) -> float:
    """Not a number when there was nothing to count."""
    return float(totals[0] / totals[1]) if totals[1] else np.nan


def _word_accuracy(passage: Passage) -> Sequence[float]:
    vocabulary = set(words(passage.text))
    return len(vocabulary & set(words(passage.reference))), len(vocabulary)


def _rouge_l(passage: Passage) -> Sequence[float]:
    ours, theirs = words(passage.text), words(passage.reference)
    return 2 * LCSseq.similarity(ours, theirs) / max(1, len(ours) + len(theirs)), 1


def _order_distance(passage: Passage) -> Sequence[float]:
    ours: Sequence[Hashable] = passage.claims
    distance = DamerauLevenshtein.normalized_distance(ours, passage.reference_claims)
    return distance, bool(ours or passage.reference_claims)


def _repetition(passage: Passage) -> Sequence[float]:
    tokens = words(passage.text)
    runs = list(zip(*(tokens[skip:] for skip in range(REPEATED_WORDS)), strict=False))
    return len(runs) - len(set(runs)), len(runs)


def _from_sacrebleu(metric: CorpusMetric) -> Metric:
    # The same two calls that sacrebleu's bootstrap makes.
    return Metric(
        lambda p: metric._extract_corpus_statistics([p.text], [[p.reference]])[0],
        lambda totals: metric._compute_score_from_stats(totals.astype(int).tolist()).score,
        True,
    )


METRICS = {
    "word_accuracy": Metric(_word_accuracy, ratio, True),
    "bleu": _from_sacrebleu(BLEU()),
    "chrf": _from_sacrebleu(CHRF()),
    "rouge_l": Metric(_rouge_l, ratio, True),
    "order_distance": Metric(_order_distance, ratio, True),
    "repetition": Metric(_repetition, ratio, False),
}


def window_sums(
    texts: list[str], claims: list[list[str]], reference: tuple[list[str], list[list[str]]] | None
) -> dict[str, Totals]:
    """`reference` is people's texts and claims. A window where they were silent is not compared."""
    spoken, claimed = reference or ([""] * len(texts), claims)
    passages = list(map(Passage, texts, claims, spoken, claimed, strict=True))
    compared = np.array([[bool(text)] for text in spoken])
    return {
        name: np.array(list(map(metric.sums, passages)), float)
        * (compared if metric.needs_reference else 1)
        for name, metric in METRICS.items()
        if reference or not metric.needs_reference
    }
