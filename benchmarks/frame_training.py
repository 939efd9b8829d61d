"""`lpc train --model frame-cnn`, with start-up, beside a plain fp32 loop on frames in memory."""

import tempfile
import time
from pathlib import Path

import torch
from torch import nn

from benchmarks.footage import captioned_dataset
from benchmarks.measure import lpc, print_table
from lpc.models.frames.cnn import FrameCnn, FrameCnnSettings
from lpc.storage.dataset import Dataset
from lpc.storage.run import Run
from lpc.training.job import Job

EPOCHS = 30


def plain_loop(images: torch.Tensor, targets: torch.Tensor, settings: FrameCnnSettings) -> None:
    """The paper's network as it is usually written. Unlike lpc, it does not validate."""
    network = nn.Sequential(
        *(nn.Conv2d(3, 32, 3, padding=1), nn.LeakyReLU(0.2), nn.MaxPool2d(2)),
        *(nn.Conv2d(32, 64, 3, padding=1), nn.LeakyReLU(0.2)),
        *(nn.Conv2d(64, 64, 3, padding=1), nn.LeakyReLU(0.2), nn.MaxPool2d(2), nn.Flatten()),
        *(nn.Linear(64 * 16 * 16, 1024), nn.LeakyReLU(0.2), nn.Dropout(settings.dropout)),
        nn.Linear(1024, targets.shape[1]),
    )
    optimizer = torch.optim.Adam(network.parameters(), settings.learning_rate)
    steps = len(images) // settings.batch_size
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(images)).split(settings.batch_size)[:steps]:
            optimizer.zero_grad()
            (1 - torch.cosine_similarity(network(images[batch]), targets[batch])).mean().backward()
            optimizer.step()


def main() -> None:
    path, settings = captioned_dataset(120), FrameCnnSettings()
    with tempfile.TemporaryDirectory() as scratch:
        flags = "--model", "frame-cnn", "--epochs", EPOCHS, "--patience", 0
        ours = lpc("train", path, Path(scratch, "run"), *flags).seconds
        job = Job.on(Dataset.open(path), Run.at(scratch), "frame-cnn", settings)
    model = FrameCnn(settings, FrameCnn.make_spec(settings, job.dataset, job.train))
    examples = [e for row in job.train for e in model.examples(job.dataset, row, range(row.pairs))]
    pixels, targets = model.collate(examples)
    images = (pixels.permute(0, 3, 1, 2) / 127.5 - 1).contiguous()
    started = time.perf_counter()
    plain_loop(images, targets, settings)
    timed = {"`lpc train`": ours, "Plain loop": time.perf_counter() - started}
    rows: list[list[object]] = [[k, f"{s:.0f}", f"{s / ours:.2f}x"] for k, s in timed.items()]
    print_table([f"{EPOCHS} epochs of {len(images):,} frames", "Seconds", "Time against lpc"], rows)


if __name__ == "__main__":
    main()
