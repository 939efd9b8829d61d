"""An even sample of a dataset's frames, as joined image and sentence vectors."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lpc.errors import LpcError
from lpc.records import SourceRow
from lpc.settings import ClusterSettings
from lpc.storage.dataset import Dataset
from lpc.storage.tables import embeddings
from lpc.vectors import Vectors

NO_LINE = -1


class Frames(NamedTuple):
    times: NDArray[np.float64]
    images: Vectors
    lines: NDArray[np.int64]


def frames_of(dataset: Dataset, source: SourceRow) -> Iterator[Frames]:
    for rows in dataset.stream("frames", source, ["time", "embedding", "line"]):
        lines = rows["line"].fill_null(NO_LINE).to_numpy()
        yield Frames(rows["time"].to_numpy(), embeddings(rows), lines)


def line_vectors(dataset: Dataset, source: SourceRow) -> Vectors:
    return embeddings(dataset.read("lines", source, ["embedding"]))


@dataclass(frozen=True)
class Sample:
    points: Vectors  # the image half, already scaled, and then the sentence half if there is one
    image_dimensions: int
    image_scale: float
    places: list[tuple[SourceRow, float]]  # each point's source and time
    population: int


def draw_sample(dataset: Dataset, sources: list[SourceRow], settings: ClusterSettings) -> Sample:
    """Samples the frames that have a line. If none has, samples all frames, by image alone."""
    paired = any(source.pairs for source in sources)
    counts = [source.pairs if paired else source.frames for source in sources]
    total = sum(counts)
    if total < 2:
        raise LpcError(f"there are {total} frames to cluster in that split")
    random = np.random.default_rng(settings.seed)
    chosen = np.sort(random.choice(total, min(total, settings.sample_size), replace=False))
    images, sentences, places = [], [], []
    for source, count, end in zip(sources, counts, np.cumsum(counts), strict=True):
        wanted = chosen[slice(*chosen.searchsorted([end - count, end]))] - (end - count)
        if not len(wanted):
            continue
        vectors = line_vectors(dataset, source) if paired else None
        for frames in frames_of(dataset, source):
            eligible = np.flatnonzero((frames.lines != NO_LINE) | (not paired))
            rows = eligible[wanted[wanted < len(eligible)]]
            wanted = wanted[len(rows) :] - len(eligible)
            images.append(frames.images[rows])
            sentences += [] if vectors is None else [vectors[frames.lines[rows]]]
            places += [(source, float(time)) for time in frames.times[rows]]
    halves = [np.concatenate(half) for half in (images, sentences) if half]
    spreads = [float(half.var(0).sum()) for half in halves]
    # Raw image features would swamp a sentence vector of unit length.
    balanced = settings.balance and paired and min(spreads) > 1e-9
    scale = (spreads[1] / spreads[0]) ** 0.5 if balanced else 1.0
    halves[0] *= scale
    return Sample(np.hstack(halves), halves[0].shape[1], scale, places, total)
