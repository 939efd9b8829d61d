"""Reads the frames that have a line, with that line's vector: what frame models learn from."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lpc.records import SourceRow
from lpc.storage.dataset import Dataset
from lpc.storage.tables import embeddings
from lpc.vectors import Vectors


class Pairs(NamedTuple):
    """Some frames of one source, each with the line being spoken."""

    source: SourceRow
    times: list[float]
    jpegs: list[bytes]
    texts: list[str]
    lines: list[int]
    targets: Vectors
    images: Vectors | None
    written: list[str] | None = None  # by a model that words new lines


def read_pairs(
    dataset: Dataset, source: SourceRow, places: Sequence[int], column: str, with_images: bool
) -> Iterator[Pairs]:
    """`column` is that of the lines' vectors. `with_images` adds the frames' embeddings."""
    vectors = embeddings(dataset.read("lines", source, [column]), column)
    columns = ["time", "image", "text", "line"]
    for frames in dataset.pairs(source, columns + ["embedding"] * with_images, places):
        times, jpegs, texts, lines = frames.select(columns).to_pydict().values()
        images = embeddings(frames) if with_images else None
        yield Pairs(source, times, jpegs, texts, lines, vectors[lines], images)
