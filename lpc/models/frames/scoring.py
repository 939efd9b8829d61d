"""Evaluates a frame model beside two baselines that never look at the frame."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from lpc.analysis.bootstrap import cluster_totals, estimates, means, resampling_units
from lpc.analysis.retrieval import METRICS, nearest, retrieval_scores, unit
from lpc.models.frames.bank import Bank
from lpc.progress import Update
from lpc.records import Evaluation, SourceRow
from lpc.storage.tables import Vectors

# Ranking costs frames x pool, so the pool is capped to keep the cost linear.
MAX_POOL = 10_000
RANDOM_DRAWS = 10
EXAMPLES, NEAREST_LINES = 24, 5


class Pairs(NamedTuple):
    """Some frames of one source, each with the line being spoken."""

    source: SourceRow
    times: list[float]
    jpegs: list[bytes]
    texts: list[str]
    lines: list[int]
    targets: Vectors
    images: Vectors | None


def evaluate(
    predict: Callable[[list[bytes], Vectors | None], Vectors],
    batches: Iterable[Pairs],
    total: int,
    bank: Bank,
    pool: Bank,
    update: Update,
) -> Evaluation:
    random = np.random.default_rng(0)
    places = {text: place for place, text in enumerate(pool.texts)}
    mean_line = bank.vectors.mean(0, keepdims=True)
    shown = set(np.linspace(0, total - 1, EXAMPLES).round().astype(int).tolist())
    scores = defaultdict(list)
    groups: list[str] = []
    lines: dict[tuple[str, int], int] = {}
    parts: list[int] = []
    examples = []
    for pairs in batches:
        size = len(pairs.texts)
        predicted = predict(pairs.jpegs, pairs.images)
        own = np.array([places.get(text, -1) for text in pairs.texts])
        guesses: dict[str, Iterable[Vectors]] = {
            "model": [predicted],
            "random_line": bank.vectors[
                random.integers(len(bank.texts), size=(RANDOM_DRAWS, size))
            ],
            "mean_line": [mean_line.repeat(size, 0)],
        }
        for name, draws in guesses.items():
            each = [retrieval_scores(draw, pairs.targets, pool.vectors, own) for draw in draws]
            scores[name].append(np.mean(each, axis=0))
        examples += [
            _example(pairs, row, predicted[row], bank)
            for row in range(size)
            if len(parts) + row in shown
        ]
        groups += [pairs.source.group] * size
        parts += [lines.setdefault((pairs.source.source_id, n), len(lines)) for n in pairs.lines]
        update(len(parts) / total, f"{len(parts):,} frames")

    units, method = resampling_units(groups, parts, "videos", "lines")
    rows = {
        name: estimates(cluster_totals(np.concatenate(values), units), METRICS, means)
        for name, values in scores.items()
    }
    return Evaluation(
        model=rows.pop("model"),
        baselines=rows,
        counts={"videos": len(set(groups)), "frames": total, "lines_ranked": len(pool.texts)},
        method=method,
        template="frames.html",
        examples=examples,
    )


def _example(pairs: Pairs, row: int, predicted: Vectors, bank: Bank) -> dict[str, Any]:
    similarity = bank.vectors @ unit(predicted)
    return {
        "source": pairs.source.name,
        "time": pairs.times[row],
        "jpeg": pairs.jpegs[row],
        "spoken": pairs.texts[row],
        "nearest": [(bank.texts[i], similarity[i]) for i in nearest(similarity, NEAREST_LINES)],
    }
