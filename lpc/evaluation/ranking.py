"""Ranks each frame's true line by a model's vectors, beside baselines that see no frame."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from lpc.evaluation.bootstrap import resampling_units
from lpc.evaluation.retrieval_metrics import METRICS, retrieval_scores
from lpc.evaluation.scores import MODEL, Evaluation
from lpc.evaluation.tally import Tally
from lpc.evaluation.text_metrics import ratio
from lpc.models.frames.bank import Bank
from lpc.progress import Update
from lpc.storage.pairs import Pairs
from lpc.vectors import Vectors, unit

DRAWS = 10
EXAMPLES, NEAREST_LINES = 24, 5


Guessed = tuple[Pairs, dict[str, Vectors]]  # queries, by the name of their system
Scales = Callable[[Vectors, str], Vectors]  # for a game's lines, a column to multiply scores by


def rank_true_lines(
    batches: Iterable[Guessed],
    total: int,
    bank: Bank,
    pool: Bank,
    update: Update,
    scales: Scales | None = None,
    systems: Sequence[str] = (MODEL,),
) -> Evaluation:
    """A line is ranked against the other lines of its game.

    `scales` is for a model whose queries are pictures. No sentence is near one, so its distance is
    that of the known line that it would choose.
    """
    random = np.random.default_rng(0)
    shown = set(np.linspace(0, total - 1, EXAMPLES).round().astype(int).tolist())
    scores = defaultdict(list)
    groups: list[str] = []
    lines: dict[tuple[str, int], int] = {}
    parts: list[int] = []
    examples = []

    def keys(vectors: Vectors, game: str) -> Vectors:
        return vectors * scales(vectors, game) if scales else vectors

    @cache
    def of_game(game: str) -> tuple[Bank, Bank, Vectors, Bank, Vectors, dict[str, int]]:
        known, ranked = bank.only(game), pool.only(game)
        places = {text: place for place, text in enumerate(ranked.texts)}
        mean = known.vectors.mean(0, keepdims=True)
        keyed = known.scaled(scales) if scales else known
        return known, keyed, mean, ranked, keys(ranked.vectors, game), places

    for pairs, guessed in batches:
        size, game = len(pairs.texts), pairs.source.game or ""
        known, keyed, mean_line, ranked, ranked_keys, places = of_game(game)
        true_places = np.array([places.get(text, -1) for text in pairs.texts])
        predicted = guessed.pop(systems[0])
        scores[systems[0]].append(
            retrieval_scores(predicted, keys(pairs.targets, game), ranked_keys, true_places)
        )
        baselines: dict[str, Iterable[Vectors]] = {
            **{name: [vectors] for name, vectors in guessed.items()},
            "random_line": known.vectors[random.integers(len(known.texts), size=(DRAWS, size))],
            "mean_line": [mean_line.repeat(size, 0)],
        }
        for name, draws in baselines.items():
            each = [
                retrieval_scores(draw, pairs.targets, ranked.vectors, true_places) for draw in draws
            ]
            scores[name].append(np.mean(each, axis=0))
        for name, queries in {MODEL: predicted, **guessed}.items() if scales else ():
            chosen = (keyed if name == MODEL else known).best(queries, 1)[:, 0]
            scores[name][-1][:, 0] = 1 - (known.vectors[chosen] * pairs.targets).sum(1)
        rows = (row for row in range(size) if len(parts) + row in shown)
        examples += [_example(pairs, row, predicted[row], keyed) for row in rows]
        groups += [pairs.source.group] * size
        parts += [lines.setdefault((pairs.source.source_id, n), len(lines)) for n in pairs.lines]
        update(len(parts) / total, f"{len(parts):,} frames")

    units, method = resampling_units(groups, parts, "videos", "lines")
    tally = Tally(dict.fromkeys(METRICS, ratio))
    for name, values in scores.items():
        for metric, column in zip(METRICS, np.concatenate(values).T, strict=True):
            tally.add(name, metric, range(total), np.column_stack([column, np.ones(total)]))
    return tally.evaluation(
        units,
        dict.fromkeys(systems, "random_line"),
        counts={"videos": len(set(groups)), "frames": total, "lines_ranked": len(pool.texts)},
        method=method,
        template="frames.html",
        examples=examples,
    )


def _example(pairs: Pairs, row: int, predicted: Vectors, bank: Bank) -> dict[str, Any]:
    (best,) = bank.best(predicted[None], NEAREST_LINES)
    scores = bank.scores(best, unit(predicted)[None])[:, 0]
    return {
        "source": pairs.source.name,
        "time": pairs.times[row],
        "jpeg": pairs.jpegs[row],
        "spoken": pairs.texts[row],
        "nearest": [(bank.texts[i], score) for i, score in zip(best, scores, strict=True)],
        "written": pairs.written and pairs.written[row],
    }
