"""Checks lines against frames with the image-text encoder."""

import io
from collections.abc import Sequence
from functools import cached_property
from importlib import resources
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
import torch
from PIL import Image

from lpc.encoders import hub
from lpc.encoders.embedder import Embedder
from lpc.records import Frame
from lpc.settings import IMAGE_TEXT_ENCODER
from lpc.vectors import Vectors, unit

VECTORS_FILE = "sights.safetensors"
# A line must fit its frames by this many standard deviations more than it fits unrelated frames.
LEAST_Z = 1.0
# Lines are ranked by their cosine to the frames, less this much of that to an average frame. With
# none of it, a few lines would win everywhere. With all of it, lines that suit no game would win.
AVERAGE_FRAME_WEIGHT = 0.55
# The bottom of a frame is left out, or every line would be about the tools in a game's status bar.
STATUS_BAR_SHARE = 0.18


class Seen(NamedTuple):
    """A moment's frames, as the encoder has seen them."""

    frames: Sequence[Frame]
    vectors: Vectors


class Fit(NamedTuple):
    strength: float  # comparable between lines
    z_scores: Vectors  # for each frame

    @property
    def holds(self) -> bool:
        return float(self.z_scores.mean()) >= LEAST_Z

    def as_evidence(self, seen: Seen) -> list[dict[str, Any]]:
        scored = zip(seen.frames, self.z_scores.tolist(), strict=True)
        return [{"time": frame.time, "score": round(z, 2)} for frame, z in scored]


class PictureCheck:
    """Threads may share it."""

    def __init__(self) -> None:
        stored = safetensors.numpy.load((resources.files(__package__) / VECTORS_FILE).read_bytes())
        self.sights, self.unrelated = (stored[k].astype(np.float32) for k in ("sights", "frames"))
        self.threads, self._lock = torch.get_num_threads(), Lock()

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder({"image": hub.pin(IMAGE_TEXT_ENCODER)}, "auto", self.threads)

    def look_at(self, frames: Sequence[Frame]) -> Seen:
        with self._lock:
            encoder: Any = self.embedder.image_encoder
            side, taller = encoder.side, round(encoder.side / (1 - STATUS_BAR_SHARE))
            images = (Image.open(io.BytesIO(f.image)).convert("RGB") for f in frames)
            pixels = [np.asarray(image.resize((side, taller)))[:side] for image in images]
            return Seen(frames, unit(encoder.of_pixels(np.stack(pixels))))

    def fits(self, texts: list[str], seen: Seen) -> list[Fit]:
        with self._lock:
            return self._fits(self.embedder.caption_encoder(texts), seen) if texts else []

    def sight_fits(self, seen: Seen) -> list[Fit]:
        return self._fits(self.sights, seen)

    def _fits(self, lines: Vectors, seen: Seen) -> list[Fit]:
        here, elsewhere = lines @ seen.vectors.T, lines @ self.unrelated.T
        usual, spread = elsewhere.mean(1, keepdims=True), elsewhere.std(1, keepdims=True)
        # When the camera moves, a mean alone would favour whatever half fits every frame.
        strengths = (here.mean(1) + here.max(1)) / 2 - AVERAGE_FRAME_WEIGHT * usual[:, 0]
        return list(map(Fit, strengths.tolist(), (here - usual) / spread, strict=True))
