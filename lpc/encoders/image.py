"""Embeds frames with any transformers image model, in the fastest precision that stays true."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from lpc.encoders.hub import Pin, input_side, load, preprocessing
from lpc.encoders.pixels import Pixels, probe_frames, to_pixels
from lpc.encoders.precision import fastest
from lpc.hardware import best_device
from lpc.vectors import Vectors

CHECK_FRAMES, CALIBRATION_FRAMES = slice(4), slice(4, 16)
# Few enough that the activations stay in a core's cache.
CPU_BATCH = 4
GPU_BATCH = 128


class Features(nn.Module):
    """One vector an image, from whichever output the architecture offers."""

    def __init__(self, model: Any, has_trained_pooler: bool) -> None:
        super().__init__()
        self.model = model
        self.has_trained_pooler = has_trained_pooler

    @torch.no_grad()
    def forward(self, images: Tensor) -> Tensor:
        forward = getattr(self.model, "get_image_features", self.model)
        output = forward(pixel_values=images.to(self.model.dtype))
        pooled = output.get("pooler_output") if self.has_trained_pooler else None
        return (output.last_hidden_state[:, 0] if pooled is None else pooled).flatten(1).float()


class ImageEncoder:
    def __init__(self, encoder: Pin, precision: str = "auto", threads: int = 1) -> None:
        self.device, self.threads = best_device(), threads
        # One small batch a thread scales better than many threads on one batch.
        self.pool = ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,))
        processor = preprocessing(encoder)
        self.side = input_side(processor)
        self.mean, self.std = (
            255 * torch.tensor(processor.get(key, 0.5), device=self.device).view(-1, 1, 1)
            for key in ("image_mean", "image_std")
        )
        self.precision, self.network = fastest(
            partial(_load, encoder),
            encoder,
            "frames",
            calibrate=lambda net: net(self._inputs(probe_frames(self.side)[CALIBRATION_FRAMES])),
            check=lambda net: net(self._inputs(probe_frames(self.side)[CHECK_FRAMES])),
            is_exact=precision == "fp32",
        )

    def __call__(self, jpegs: list[bytes]) -> Vectors:
        pixels = np.stack(list(self.pool.map(partial(to_pixels, side=self.side), jpegs)))
        return self.of_pixels(pixels)

    def of_pixels(self, pixels: Pixels) -> Vectors:
        if self.device.type != "cpu":  # it embeds a frame about as fast as two can be compared
            return np.asarray(self._run(pixels).cpu())
        # A paused video repeats its frame exactly. To skip near copies too would make a vector
        # depend on where its batch begins, and so on the size of the cluster.
        is_new = np.array([True, *(not np.array_equal(*pair) for pair in pairwise(pixels))])
        return np.asarray(self._run(pixels[is_new]))[is_new.cumsum() - 1]

    def _inputs(self, pixels: Pixels) -> Tensor:
        # Permuting leaves the memory channels-last, which is what convolutions want.
        images = torch.tensor(pixels).to(self.device).permute(0, 3, 1, 2)
        return (images - self.mean).div_(self.std)

    def _run(self, pixels: Pixels) -> Tensor:
        def forward(batch: Pixels) -> Tensor:
            return self.network(self._inputs(batch))

        if self.device.type != "cpu":
            batches = np.split(pixels, range(GPU_BATCH, len(pixels), GPU_BATCH))
            return torch.cat(list(map(forward, batches)))
        size = min(CPU_BATCH, -(-len(pixels) // self.threads))  # a few frames use every thread too
        batches = np.split(pixels, range(size, len(pixels), size))
        return torch.cat(list(self.pool.map(forward, batches)))


def _load(encoder: Pin) -> Features:
    from transformers import AutoModel

    model, loading = load(
        AutoModel.from_pretrained, encoder, dtype=torch.float32, output_loading_info=True
    )
    model.text_model = None  # an image-text model's other half
    # A classifier's checkpoint has no pooler, and transformers fills in a random one.
    trained = not any("pooler" in key for key in loading["missing_keys"])
    features = Features(model, trained).eval().requires_grad_(False).to(best_device())
    # Only for a weight that wants gradients does torch join a transposed batch into one product.
    # That makes an attention pooler four times as fast.
    for pooler in (part for part in model.modules() if isinstance(part, nn.MultiheadAttention)):
        pooler.requires_grad_()
    return features
