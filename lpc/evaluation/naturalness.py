"""Naturalness: how well a system's lines can be told from people's, and how much they vary."""

import math
from collections.abc import Set
from itertools import pairwise

import numpy as np
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from lpc.evaluation.accounts import Account
from lpc.evaluation.bootstrap import Totals
from lpc.evaluation.truth import word_pairs
from lpc.games.lexicon import words_of

FOLDS, LEAST_LINES, MOST_LINES = 5, 20, 10_000
BINS = 100  # of the classifier's scores, which makes the AUC a function of sums
MEMORY_WORDS = 1000
LEAST_COPIED_WORDS = 8  # people repeat shorter lines too

Numbered = list[tuple[int, str]]  # texts, each with its window's number


def detection_sums(lines: Numbered, human: Numbered) -> tuple[list[int], Totals] | None:
    """Each line's window, and its cross-validated score as a one-hot row. None for too few."""
    lines, human = (some[:: len(some) // MOST_LINES + 1] for some in (lines, human))
    if min(len({window for window, _ in some}) for some in (lines, human)) < LEAST_LINES:
        return None
    windows, texts = zip(*lines, *human, strict=True)
    is_system = np.arange(len(texts)) < len(lines)
    try:
        features = word_pairs().fit_transform(texts)
    except ValueError:  # no word comes twice
        return None
    # A window stays in one fold, or a line that both wrote would teach the opposite of the truth.
    scores = cross_val_predict(
        LogisticRegression(class_weight="balanced", max_iter=300),
        features,
        is_system,
        groups=windows,
        cv=GroupKFold(FOLDS, shuffle=True, random_state=0),
        method="decision_function",
    )
    bins = (rankdata(scores, "min").astype(int) - 1) * BINS // len(scores)
    return list(windows), np.eye(2 * BINS, dtype=np.uint8)[bins + BINS * is_system]


def area_under_curve(totals: Totals) -> float:
    human, system = totals.reshape(2, -1)
    pairs = human.sum() * system.sum()
    return float(system @ (human.cumsum() - human / 2) / pairs) if pairs else math.nan


def line_key(text: str) -> int:
    """Equal for lines that differ only in case and punctuation."""
    return hash(tuple(words_of(text)))


def variety_sums(account: Account, training_lines: Set[int]) -> dict[str, Totals]:
    """For each window, the two sides of each share."""
    variety, repeated, copied = np.zeros((3, len(account.scored.windows), 2))
    last_said: dict[tuple[str, str], int] = {}
    lines, count = set(), 0
    for place, remark in account.written:
        words, key = words_of(remark.text), line_key(remark.text)
        for pair in pairwise(words):
            count += 1
            variety[place] += count - last_said.get(pair, -math.inf) > MEMORY_WORDS, 1
            last_said[pair] = count
        repeated[place] += key in lines, 1
        lines.add(key)
        if training_lines and len(words) >= LEAST_COPIED_WORDS:
            copied[place] += key in training_lines, 1
    return {"variety": variety, "repeated_lines": repeated, "copied_lines": copied}
