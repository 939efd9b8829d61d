"""How close the default image embedding is to fp32, on every real frame at hand.

`python -m benchmarks.precision [ENCODER [STEP]]` takes every STEP-th frame.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.measure import RESNET, print_table
from lpc.encoders.hub import pin
from lpc.encoders.image import ImageEncoder
from lpc.settings import IngestSettings
from lpc.sources.discovery import discover
from lpc.sources.recording import Recording
from lpc.vectors import unit


def main(encoder: str = RESNET, step: str = "1") -> None:
    settings = IngestSettings()
    encoders = [
        ImageEncoder(pin(encoder), precision, os.cpu_count() or 1) for precision in ("auto", "fp32")
    ]
    rows: list[list[object]] = []
    for name in ("frames/captioned", "frames/biomes", "video/minecraft", "video/formats"):
        sources = discover(Path(os.environ["LPC_REAL_DATA"], name)).sources
        jpegs = [frame.image for s in sources for frame in Recording(s, settings).frames()]
        jpegs, vectors, rates = jpegs[:: int(step)], [], []
        for each in encoders:
            started = time.perf_counter()
            vectors.append(unit(each(jpegs)))
            rates.append(f"{len(jpegs) / (time.perf_counter() - started):.1f}")
        cosines = (vectors[0] * vectors[1]).sum(1)
        rows.append([name, len(jpegs), f"{cosines.min():.4f}", f"{np.median(cosines):.4f}", *rates])
    speeds = [f"{each.precision} frames/s" for each in encoders]
    print_table(["Frames from", "Count", "Least cosine", "Median", *speeds], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
