"""How close the default image embedding is to fp32, on every real frame at hand.

`python -m benchmarks.precision [ENCODER [STEP]]` takes every STEP-th uncaptioned frame.
"""

import os
import sys
import time
from pathlib import Path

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


def percentile_rank(frames: Vectors, captions: Vectors) -> float:
    """Of each frame's caption among all, by the matcher's z-score with no adapter."""
    scores = frames @ captions.T
    scores = (scores - scores.mean(0)) / scores.std(0)
    return float((scores > scores.diagonal()[:, None]).mean())


def main(encoder: str = IMAGE_TEXT_ENCODER, step: str = "1") -> None:
    settings, threads, model = IngestSettings(), os.cpu_count() or 1, pin(encoder)
    encoders = [ImageEncoder(model, precision, threads) for precision in ("auto", "fp32")]
    reader = CaptionEncoder(model, "fp32", threads) if reads_text(model) else None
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
        is_captioned = name in FOLDERS[:2]
        jpegs, vectors, rates = jpegs[:: 1 if is_captioned else int(step)], [], []
        for each in encoders:
            started = time.perf_counter()
            vectors.append(unit(each(jpegs)))
            rates.append(f"{len(jpegs) / (time.perf_counter() - started):.1f}")
        cosines, ranks = (vectors[0] * vectors[1]).sum(1), ""
        if reader and is_captioned:
            keys = reader(list(captions.values()))
            ranks = ", ".join(f"{percentile_rank(v[list(captions)], keys):.4f}" for v in vectors)
        agreement = f"{cosines.min():.4f}", f"{np.median(cosines):.4f}"
        rows.append([name, len(jpegs), *agreement, *rates, ranks])
    speeds = [f"{each.precision} frames/s" for each in encoders]
    print_table(["Frames from", "Count", "Least cosine", "Median", *speeds, "Ranks"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
