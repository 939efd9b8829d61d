"""Maps HDR frames to ordinary colours. Shown as they are, they look grey and washed out."""

import numpy as np
from numpy.typing import NDArray

PQ, HLG = 16, 18  # FFmpeg's numbers for these transfer functions
WHITE_NITS = 203  # BT.2408's reference white
KNEE = 0.75  # brighter than this is squeezed in, not clipped
BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


def to_standard(rgb48: NDArray[np.uint16], transfer: int) -> NDArray[np.uint8]:
    signal = rgb48 / 65535
    nits = _pq_nits(signal) if transfer == PQ else _hlg_nits(signal)
    light = np.maximum(nits / WHITE_NITS @ BT2020_TO_BT709.T, 0)
    squeezed = KNEE + (1 - KNEE) * np.tanh((light - KNEE) / (1 - KNEE))
    shown = np.where(light > KNEE, squeezed, light)
    return np.asarray(255 * shown ** (1 / 2.4) + 0.5, np.uint8)


def _pq_nits(signal: NDArray[np.float64]) -> NDArray[np.float64]:
    power = signal ** (1 / 78.84375)
    ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
    return np.asarray(10_000 * ratio ** (1 / 0.1593017578125))


def _hlg_nits(signal: NDArray[np.float64]) -> NDArray[np.float64]:
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return np.asarray(1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2)
