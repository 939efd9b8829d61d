"""The frame models on real captioned screenshots, cross-validated by episode."""

import shutil
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import print_table
from lpc.evaluation.bootstrap import estimates, means
from lpc.evaluation.frames import evaluate_queries
from lpc.evaluation.models import evaluate_model
from lpc.evaluation.retrieval_metrics import METRICS
from lpc.evaluation.scores import Evaluation
from lpc.hardware import best_device
from lpc.models import model_class
from lpc.models.frames.writer import FrameWriter
from lpc.models.loading import load_model
from lpc.outputs.labels import interval
from lpc.records import SourceRow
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


def evaluations(model: Any, dataset: Dataset, test: list[SourceRow]) -> list[Evaluation]:
    """One for each episode, with its captions ranked among those of the whole fold."""
    if isinstance(model, FrameWriter):  # it is scored on a few frames of the fold
        return [evaluate_model(model, dataset, test)]
    return [evaluate_queries(model, dataset, [row], lambda *_: None, test) for row in test]


def main(path: str, *models: str) -> None:
    """`path` is a dataset of captioned episodes, such as frames/captioned."""
    totals, seconds = defaultdict(list), defaultdict(float)
    with tempfile.TemporaryDirectory() as scratch:
        dataset = Dataset.open(shutil.copytree(path, Path(scratch, "dataset")))
        for fold in range(FOLDS):
            fold_of(dataset, fold)
            test = [row for row in dataset.sources() if row.split == "test"]
            for name in (models or ("frame-matcher", "frame-cnn")) if test else ():
                run, started = Run.at(Path(scratch, f"{name}-{fold}")), time.process_time()
                settings = model_class(name).Settings(**SMALL.get(name, {}))
                Job.on(dataset, run, name, settings).fit(best_device())
                seconds[name] += (time.process_time() - started) / FOLDS
                print(name, run.read().training.note, file=sys.stderr)
                for evaluation in evaluations(load_model(run), dataset, test):
                    frames = evaluation.counts["frames"]
                    for system, row in evaluation.rows.items():
                        sums = [row[metric].value * frames for metric in METRICS]
                        totals[name, system].append([*sums, frames])
    rows: list[list[object]] = []
    for (name, system), episodes in totals.items():
        scores = estimates(np.array(episodes), METRICS, means).values()
        cells = (f"{score.value:.3f} ({interval(score)})" for score in scores)
        frames = sum(episode[-1] for episode in episodes)
        rows.append([name, system, *cells, len(episodes), frames, f"{seconds[name]:.0f}"])
    print_table(["Run", "System", *METRICS, "Episodes", "Frames", "Core-seconds to train"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
