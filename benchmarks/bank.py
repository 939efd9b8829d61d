"""Chooses the commentary for ten minutes of video from a bank of a million generated lines."""

import time

import numpy as np

from benchmarks.measure import print_table
from lpc.commentary.stream import stream_comments
from lpc.commentary.timeline import Timeline
from lpc.models.frames.bank import Bank
from lpc.models.frames.base import FrameRetriever
from lpc.records import Frame
from lpc.settings import CommentateSettings
from lpc.vectors import Vectors

LINES, DIMENSIONS, FRAMES = 1_000_000, 768, 600
PLAIN_FRAMES = 20


class GivenQueries(FrameRetriever):
    """Takes each frame's embedding as its query."""

    def __init__(self, bank: Bank) -> None:
        super().__init__()
        self.bank = bank

    def predict(self, jpegs: list[bytes], images: Vectors | None = None) -> Vectors:
        assert images is not None
        return images


def main() -> None:
    random = np.random.default_rng(0)
    vectors = random.standard_normal((LINES, DIMENSIONS), np.float32)
    texts = [f"a{n} b{n} c{n} d{n} e{n} f{n}" for n in range(LINES)]
    bank = Bank(texts, vectors, {"": slice(0, LINES)})
    queries = vectors[random.integers(LINES, size=FRAMES // 5)].repeat(5, 0)

    started = time.perf_counter()
    frames = [Frame(float(time), b"", query) for time, query in enumerate(queries)]
    model = GivenQueries(bank)
    said = list(stream_comments(model, Timeline(frames, duration=FRAMES), CommentateSettings()))
    ours = (time.perf_counter() - started) / FRAMES
    started = time.perf_counter()
    for query in queries[:PLAIN_FRAMES]:
        np.argpartition(-(vectors @ query), 24)
    plain = (time.perf_counter() - started) / PLAIN_FRAMES
    timed = {f"lpc, which said {len(said)} lines": ours, "One product a frame": plain}
    print_table(
        ["Retrieval", "Milliseconds a frame"], [[k, f"{1000 * s:.1f}"] for k, s in timed.items()]
    )


if __name__ == "__main__":
    main()
