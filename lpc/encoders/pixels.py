"""Stored frames to the arrays that networks take."""

import io
from importlib import resources

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]  # (..., height, width, 3)

PROBE_GRID = 5


def to_pixels(jpeg: bytes, side: int) -> Pixels:
    """The whole frame, squeezed square: a crop would cut off a game's status displays."""
    image = Image.open(io.BytesIO(jpeg))
    image.draft("RGB", (side, side))  # JPEG decodes at 1/2, 1/4 or 1/8 size for less work
    return np.asarray(image.convert("RGB").resize((side, side), Image.Resampling.BILINEAR))


def probe_frames(side: int) -> Pixels:
    """Bundled gameplay frames, for calibrating and checking a reduced precision."""
    with (resources.files(__package__) / "probe_frames.jpg").open("rb") as file:
        sheet = np.asarray(Image.open(file).resize((PROBE_GRID * side,) * 2))
    tiles = sheet.reshape(PROBE_GRID, side, PROBE_GRID, side, 3).swapaxes(1, 2)
    return tiles.reshape(-1, side, side, 3)
