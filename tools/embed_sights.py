"""Writes the vectors that `frame-writer` checks lines with: its sights, and unrelated frames.

They are stored so that no first run waits a minute for them.
"""

from pathlib import Path

import numpy as np
import safetensors.numpy

from lpc.encoders import hub
from lpc.encoders.embedder import Embedder
from lpc.encoders.pixels import probe_frames
from lpc.execution.capacity import CORES
from lpc.models.frames.writer import check
from lpc.models.frames.writer.sights import FORMS, SIGHTS
from lpc.settings import IMAGE_TEXT_ENCODER
from lpc.vectors import unit


def vectors(sights: list[str]) -> dict[str, np.ndarray]:
    embedder = Embedder({"image": hub.pin(IMAGE_TEXT_ENCODER)}, "fp32", CORES)
    forms = [embedder.caption_encoder([form.format(s) for s in sights]) for form in FORMS]
    frames = embedder.image_encoder.of_pixels(probe_frames(embedder.image_encoder.side))
    return {"sights": np.mean(forms, axis=0), "frames": unit(frames)}


if __name__ == "__main__":
    found = vectors([sight.phrase for sight in SIGHTS])
    halves = {name: array.astype(np.float16) for name, array in found.items()}
    safetensors.numpy.save_file(halves, Path(check.__file__).with_name(check.VECTORS_FILE))
