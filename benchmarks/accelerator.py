"""The encoder and the training loop on whatever device is here, with no Ray and no model hub.

Weights are random, which costs the same time. Frames are from the demo sample.
"""

import json
import os
import tempfile
import time
from collections.abc import Callable
from importlib import resources
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import cosine_similarity
from transformers import ResNetConfig, ResNetModel

from benchmarks.measure import print_table
from lpc.encoders.hub import pin
from lpc.encoders.image import ImageEncoder
from lpc.encoders.pixels import to_pixels
from lpc.files.location import Location
from lpc.hardware import best_device
from lpc.ingestion.stages.read import FRAMES_PER_PART
from lpc.models.frames.cnn import FrameCnn, FrameCnnSettings
from lpc.settings import SamplingSettings
from lpc.sources.discovery import discover
from lpc.sources.recording import Recording
from lpc.training.feed import Feed
from lpc.training.group import Group
from lpc.training.loop import Loop

DEVICE = best_device()
THREADS = min(8, os.cpu_count() or 1)


def rate(work: Callable[[], object], items: int, repeats: int = 1) -> str:
    work()  # warms up
    started = time.perf_counter()
    for _ in range(repeats):
        work()
    return f"{items * repeats / (time.perf_counter() - started):,.0f}"


def encoder_rows(jpegs: list[bytes], scratch: Path) -> list[list[object]]:
    ResNetModel(ResNetConfig()).save_pretrained(scratch)
    (scratch / "preprocessor_config.json").write_text(json.dumps({"size": 224}))
    part, rows, exact = jpegs[:FRAMES_PER_PART], [], None
    for precision in ("fp32", "auto"):
        encoder = ImageEncoder(pin(str(scratch)), precision, THREADS)
        vectors = torch.tensor(encoder(part))
        exact = vectors if exact is None else exact
        label = f"{encoder.precision}, least cosine {cosine_similarity(vectors, exact).min():.4f}"
        speed = rate(lambda e=encoder: e(part), len(part), 20 if DEVICE.type == "cuda" else 1)
        rows.append(["ResNet-50 from JPEG", label, speed])
    return rows


def training_rows(jpegs: list[bytes], scratch: Path) -> list[list[object]]:
    targets = np.random.default_rng(0).normal(size=(len(jpegs), 384)).astype(np.float32)
    examples = [(to_pixels(jpeg, 64), target) for jpeg, target in zip(jpegs, targets, strict=True)]
    examples *= 20 if DEVICE.type == "cuda" else 1
    rows: list[list[object]] = []
    for batch_size, mixed in ((32, False), (32, True), (256, False), (256, True)):
        settings = FrameCnnSettings(epochs=1, batch_size=batch_size, mixed_precision=mixed)
        model = FrameCnn(settings, {"dimensions": 384}).to(DEVICE)
        feed = Feed([(None, len(examples))], lambda _: examples, settings, Group())
        nowhere = Location.of(scratch / "checkpoint")

        def epoch(model: FrameCnn = model, feed: Feed = feed, file: Location = nowhere) -> None:
            Loop(model, feed, None, file, lambda _: None).fit()

        label = f"batch {batch_size}, {'mixed' if mixed else 'fp32'}"
        rows.append(["`frame-cnn` training", label, rate(epoch, feed.steps * feed.batch_size)])
    return rows


def main() -> None:
    sources = discover(str(resources.files("lpc") / "sample/videos")).sources
    jpegs = [f.image for source in sources for f in Recording(source, SamplingSettings()).frames()]
    with tempfile.TemporaryDirectory() as scratch:
        rows = encoder_rows(jpegs, Path(scratch)) + training_rows(jpegs, Path(scratch))
    name = torch.cuda.get_device_name() if DEVICE.type == "cuda" else "CPU"
    print_table([f"{name}, torch {torch.__version__}", "Setting", "Frames a second"], rows)


if __name__ == "__main__":
    main()
