"""How close the default embeddings are to fp32, on every real frame and caption at hand.

`python -m benchmarks.precision [ENCODER [STEP]]` takes every STEP-th uncaptioned screenshot.
"""

import os
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import print_table
from lpc.encoders.caption import CaptionEncoder
from lpc.encoders.hub import pin, reads_text
from lpc.encoders.image import ImageEncoder
from lpc.settings import IMAGE_TEXT_ENCODER, IngestSettings
from lpc.sources.discovery import discover
from lpc.sources.recording import Recording
from lpc.vectors import Vectors, unit

FOLDERS = ("frames/captioned", "ultima", "frames/biomes", "video/minecraft", "video/formats")
PRECISIONS = "auto", "fp32"


def percentile_ranks(frames: Vectors, captions: Vectors) -> Vectors:
    """Of each frame's caption among all, by the matcher's z-score with no adapter."""
    scores = frames @ captions.T
    scores = (scores - scores.mean(0)) / scores.std(0)
    return np.asarray((scores > scores.diagonal()[:, None]).mean(1))


def compared(encoders: list[Any], inputs: list[Any]) -> tuple[list[Vectors], list[object]]:
    """Each encoder's vectors, and the cells of a row about them."""
    vectors, rates = [], []
    for encoder in encoders:
        started = time.perf_counter()
        vectors.append(unit(encoder(inputs)))
        rates.append(f"{len(inputs) / (time.perf_counter() - started):.1f}")
    cosines = (vectors[0] * vectors[1]).sum(1)
    agreement = f"{cosines.min():.4f}", f"{np.median(cosines):.4f}"
    return vectors, [len(inputs), *agreement, *rates]


def main(encoder: str = IMAGE_TEXT_ENCODER, step: str = "1") -> None:
    settings, threads, model = IngestSettings(), os.cpu_count() or 1, pin(encoder)
    encoders = [ImageEncoder(model, precision, threads) for precision in PRECISIONS]
    readers = [CaptionEncoder(model, p, threads) for p in PRECISIONS if reads_text(model)]
    rows: list[list[object]] = []
    for name in FOLDERS:
        sources = discover(Path(os.environ["LPC_REAL_DATA"], name)).sources
        jpegs, captions = [], {}
        for recording in (Recording(source, settings) for source in sources):
            lines = recording.lines("en") if recording.source.kind == "images" else []
            texts = {line.start: line.text for line in lines}
            for frame in recording.frames():
                captions |= {len(jpegs): texts[frame.time]} if frame.time in texts else {}
                jpegs.append(frame.image)
        vectors, cells = compared(encoders, jpegs[:: int(step) if name == "frames/biomes" else 1])
        rows.append([name, *cells, ""])
        if readers and name in FOLDERS[:2]:
            keys, cells = compared(readers, list(captions.values()))
            pairs = zip(vectors, keys, strict=True)
            fast, exact = (percentile_ranks(v[list(captions)], k) for v, k in pairs)
            error = (fast - exact).std() / len(fast) ** 0.5  # the standard error of the change
            ranks = f"{fast.mean():.4f}, {exact.mean():.4f} (error {error:.4f})"
            rows.append(["Their captions", *cells, ranks])
    speeds = [f"{each.precision}, a second" for each in encoders]
    print_table(["From", "Count", "Least cosine", "Median", *speeds, "Ranks"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
