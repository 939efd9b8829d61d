"""The frame models on real captioned screenshots, cross-validated by episode."""

import shutil
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.measure import print_table
from lpc.evaluation.models import evaluate_model
from lpc.evaluation.retrieval_metrics import METRICS
from lpc.hardware import best_device
from lpc.models import model_class
from lpc.models.loading import load_model
from lpc.storage.dataset import Dataset
from lpc.storage.run import Run
from lpc.training.job import Job

# Every setting was chosen on these, so no fold tests on them.
VALIDATION = ("server-s4", "blog-minecraft-2020-02-10", "blog-skyrim-2019-12-03")
FOLDS = 3
SMALL = {"frame-writer": {"writer": "HuggingFaceTB/SmolVLM-256M-Instruct", "scored_frames": 12}}


def fold_of(dataset: Dataset, fold: int) -> None:
    others = [row.name for row in dataset.sources() if row.name not in VALIDATION]
    splits = dict.fromkeys(VALIDATION, "validation") | dict.fromkeys(others[fold::FOLDS], "test")
    for row in dataset.sources():
        dataset.record([replace(row, split=splits.get(row.name, "train"))])


def main(path: str, *models: str) -> None:
    """`path` is frames/captioned, ingested with SigLIP."""
    scores, seconds = defaultdict(list), defaultdict(float)
    with tempfile.TemporaryDirectory() as scratch:
        dataset = Dataset.open(shutil.copytree(path, Path(scratch, "dataset")))
        for fold in range(FOLDS):
            fold_of(dataset, fold)
            test = [row for row in dataset.sources() if row.split == "test"]
            for name in models or ("frame-matcher", "frame-cnn"):
                run, started = Run.at(Path(scratch, f"{name}-{fold}")), time.process_time()
                Job.on(dataset, run, name, model_class(name).Settings(**SMALL.get(name, {}))).fit(
                    best_device()
                )
                seconds[name] += (time.process_time() - started) / FOLDS
                print(name, run.read().training.note, file=sys.stderr)
                evaluation = evaluate_model(load_model(run), dataset, test)
                for system, row in evaluation.rows.items():
                    fold_scores = [row[metric].value for metric in METRICS]
                    scores[name, system].append((fold_scores, evaluation.counts["frames"]))
    rows: list[list[object]] = []
    for (name, system), folds in scores.items():
        values, frames = zip(*folds, strict=True)
        cells = (f"{value:.3f}" for value in np.average(values, 0, frames))
        ranks = ", ".join(f"{fold[1]:.3f}" for fold in values)
        rows.append([name, system, *cells, ranks, sum(frames), f"{seconds[name]:.0f}"])
    header = ["Run", "System", *METRICS, "Rank by fold", "Frames", "Core-seconds to train"]
    print_table(header, rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
