"""Generated datasets whose frames fall into known clusters."""

from pathlib import Path

import numpy as np

from lpc.files.location import Location
from lpc.records import SourceRow
from lpc.storage.dataset import Dataset
from lpc.storage.tables import rows_of, with_embeddings, write_parquet
from lpc.vectors import unit

LINES, ROW_GROUP = 120, 250
NO_ENCODER = {"name": "generated", "revision": "0"}


def planted_dataset(
    folder: Path,
    clusters: int,
    sources: int = 5,
    frames: int = 120,
    dimensions: tuple[int, int] = (64, 16),
    seed: int = 0,
) -> Dataset:
    """Frame n of each source is in cluster `n % LINES % clusters`. The last source is for test."""
    random = np.random.default_rng(seed)
    centres = [random.standard_normal((clusters, size), np.float32) for size in dimensions]

    def around(half: int, lines: np.ndarray) -> np.ndarray:
        noise = random.random((len(lines), dimensions[half]), np.float32) - 0.5
        return centres[half][lines % clusters] + noise

    dataset = Dataset(Location.of(folder), {}, dict.fromkeys(["image", "text"], NO_ENCODER))
    dataset.save()
    texts = [f"Line of cluster {line % clusters}" for line in range(LINES)]
    for number in range(sources):
        name, split = f"{number:016x}", "test" if number == sources - 1 else "train"
        every = np.arange(LINES)
        lines = rows_of("lines", name, line=every, start=every, end=every + 1, text=texts)
        lines = with_embeddings(lines, unit(around(1, every)))
        times = np.arange(frames)
        spoken = times % LINES
        words = np.take(texts, spoken)
        rows = rows_of("frames", name, time=times, image=[b""] * frames, text=words, line=spoken)
        rows = with_embeddings(rows, 10 * around(0, spoken))
        write_parquet(dataset.file("lines", name), lines.schema, [lines])
        groups = (rows.slice(first, ROW_GROUP) for first in range(0, frames, ROW_GROUP))
        write_parquet(dataset.file("frames", name), rows.schema, groups)
        known = dict.fromkeys(["source_id", "path", "name", "group", "shard"], name)
        known |= {
            "kind": "video",
            "status": "ok",
            "split": split,
            "frames": frames,
            "pairs": frames,
        }
        dataset.record([SourceRow(**known | dataset.spaces)])
    return dataset
