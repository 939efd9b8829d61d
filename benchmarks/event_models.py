"""Trains an event model with no Ray, on all or some of the training matches, and scores it.

Usage: python -m benchmarks.event_models DATASET RUN MODEL [KEY=VALUE...] [--matches N]
"""

import argparse
import time
from dataclasses import replace

import lpc
from lpc.hardware import best_device
from lpc.models import model_class
from lpc.settings import resolve
from lpc.storage.dataset import Dataset
from lpc.storage.matches import in_fair_order
from lpc.storage.run import Run
from lpc.training.job import Job


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ("dataset", "run", "model"):
        parser.add_argument(name)
    parser.add_argument("settings", nargs="*")
    parser.add_argument("--matches", type=int)
    parser.add_argument("--validation-matches", type=int)
    parser.add_argument("--preset")
    parser.add_argument("--splits", nargs="*", default=["validation", "test"])
    given = parser.parse_args()
    flags = dict(setting.split("=") for setting in given.settings)
    settings = resolve(model_class(given.model).Settings, given.preset, None, flags)
    job = Job.on(Dataset.open(given.dataset), Run.at(given.run), given.model, settings)
    job = replace(job, train=in_fair_order(job.train)[: given.matches])
    job = replace(job, validation=in_fair_order(job.validation)[: given.validation_matches])
    started = time.monotonic()
    if job.claim_folder():
        job.fit(best_device())
        seconds, training = time.monotonic() - started, job.run.read().training
        print(f"Trained on {best_device()} in {seconds:.0f} s: {training}", flush=True)
    for split in given.splits:
        print(lpc.evaluate(given.run, given.dataset, split=split), flush=True)


if __name__ == "__main__":
    main()
