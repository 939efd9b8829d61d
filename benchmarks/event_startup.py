"""An event model's start-up, up to its first step, on generated matches with distinct players."""

import json
import random
import sys
import tempfile
import time
from pathlib import Path
from string import ascii_lowercase

import torch

import lpc
from benchmarks.measure import print_table
from lpc.encoders.custom import Encoder
from lpc.models.events.settings import EventSettings
from lpc.storage.dataset import Dataset
from lpc.storage.run import Run
from lpc.training.job import Job
from tests.footage import write_srt

PLAYERS, EVENTS = 10, 24


class NoVectors(Encoder):
    def __call__(self, batch: list[str]) -> list[list[float]]:
        return [[1.0]] * len(batch)


def write_matches(folder: Path, count: int) -> None:
    chance, rows = random.Random(0), ["events,subtitles,offset,split"]
    for number in range(count):
        names = ["".join(chance.choices(ascii_lowercase, k=7)).title() for _ in range(PLAYERS)]
        kills = [(10 * n + 9 * chance.random(), *chance.sample(names, 2)) for n in range(EVENTS)]
        log = ({"time": at, "type": "kill", "actor": a, "target": b} for at, a, b in kills)
        (folder / f"{number}.jsonl").write_text("\n".join(map(json.dumps, log)))
        write_srt(folder / f"{number}.srt", [(t, t + 1, f"And {a} gets {b}.") for t, a, b in kills])
        rows.append(f"{number}.jsonl,{number}.srt,0,train")
    (folder / "manifest.csv").write_text("\n".join(rows))


def main(*counts: str) -> None:
    sizes, seconds = list(map(int, counts or (500, 5000))), []
    lpc.register("no-vectors", NoVectors)
    with tempfile.TemporaryDirectory() as scratch:
        (logs := Path(scratch, "logs")).mkdir()
        write_matches(logs, max(sizes))
        lpc.ingest(logs, Path(scratch, "dataset"), text_encoder="no-vectors")
        dataset = Dataset.open(Path(scratch, "dataset"))
        for size in (20, *sizes):  # the first warms up
            run, rows = Run.at(Path(scratch, f"run-{size}")), dataset.finished()[:size]
            started = time.perf_counter()
            job = Job("event-hierarchical", EventSettings(max_steps=1), dataset, run, rows, [])
            job.fit(torch.device("cpu"))
            seconds.append(time.perf_counter() - started)
    rows = [
        [f"{n:,}", f"{s:.1f}", f"{s / seconds[1]:.1f}x"]
        for n, s in zip(sizes, seconds[1:], strict=True)
    ]
    print_table(["Matches", "Seconds", "Against the first"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
