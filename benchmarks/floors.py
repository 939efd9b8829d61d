"""The work that a command cannot do without, run bare: `python -m benchmarks.floors NAME ARG...`.

Each prints its seconds, which leave out imports and the loading of models.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache
from multiprocessing import Pool
from pathlib import Path

from benchmarks.measure import measure
from lpc.execution.placement import KEEPS_MEMORY
from lpc.records import Source
from lpc.settings import IMAGE_TEXT_ENCODER, IngestSettings
from lpc.sources.discovery import discover
from lpc.sources.recording import Recording

Work = Callable[[], object]


@cache
def floor(name: str, *arguments: object) -> float:
    env = os.environ | KEEPS_MEMORY["env_vars"] if name == "training" else None  # as a worker has
    return float(measure(sys.executable, "-m", __spec__.name, name, *arguments, env=env).output)


def reading(folder: str) -> Work:
    return lambda: [len(f.read_bytes()) for f in Path(folder).rglob("*") if f.is_file()]


def parsing(folder: str) -> Work:
    return lambda: [len(json.loads(file.read_bytes())) for file in Path(folder).rglob("*.json")]


def _jpegs(source: Source) -> list[bytes]:
    return [frame.image for frame, *_ in Recording(source, IngestSettings()).decode() if frame]


def decoding(folder: str) -> Callable[[], list[list[bytes]]]:
    sources, pool = discover(folder).sources, Pool()
    return lambda: pool.map(_jpegs, sources, 1)


def embedding(folder: str) -> Work:
    decode = decoding(folder)  # forks, so it comes before torch
    from lpc.encoders.hub import pin
    from lpc.encoders.image import ImageEncoder

    encoder = ImageEncoder(pin(IMAGE_TEXT_ENCODER), threads=os.cpu_count() or 1)
    return lambda: list(map(encoder, decode()))


def training(dataset: str, settings: str, times: str = "1") -> Work:
    import torch._dynamo  # an optimiser imports it

    from lpc.models.frames.cnn import FrameCnnSettings
    from lpc.storage.dataset import Dataset
    from lpc.storage.run import Run
    from lpc.training.job import Job

    def fit() -> None:
        with tempfile.TemporaryDirectory() as run:
            chosen = FrameCnnSettings(**json.loads(settings))
            Job.on(Dataset.open(dataset), Run.at(run), "frame-cnn", chosen).fit(torch.device("cpu"))

    return lambda: [fit() for _ in range(int(times))]


if __name__ == "__main__":
    work = globals()[sys.argv[1]](*sys.argv[2:])
    started = time.perf_counter()
    work()
    print(time.perf_counter() - started)
