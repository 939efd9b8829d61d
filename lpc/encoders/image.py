"""Embeds frames with any transformers image model, in the fastest precision that stays true."""

import copy
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity

from lpc.encoders import dense_int8, int8_cache, resnet_int8
from lpc.encoders.hub import Pin, input_side, load, preprocessing
from lpc.encoders.pixels import Pixels, probe_frames, to_pixels
from lpc.hardware import best_device, half_precision, has_onednn
from lpc.vectors import Vectors

# The least is stricter than the promised 0.95, since only a few frames are checked.
MEDIAN_COSINE, LEAST_COSINE = 0.995, 0.99
CHECK_FRAMES, DENSE_CALIBRATION_FRAMES = 4, 12
# Few enough that the activations stay in a core's cache.
CPU_BATCH = 4
GPU_BATCH = 128

Backbone = Callable[[Tensor], Tensor]  # (batch, 3, side, side) -> (batch, dimensions)


class Form(NamedTuple):
    precision: str
    network: Backbone
    kept: dict[str, Tensor] | None = None  # from which a later job makes it again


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
        self.may_use_int8 = self.device.type == "cpu" and has_onednn()
        self.network: Backbone
        if precision == "fp32":
            self.precision, self.network = "fp32", _load(encoder).to(self.device)
        elif self.may_use_int8 and (kept := int8_cache.load(encoder)):
            self.precision, self.network = "int8", _restored(encoder, kept)
        else:
            self.precision, self.network, kept = self._fastest(_load(encoder).to(self.device))
            if kept:
                int8_cache.save(encoder, kept)

    def __call__(self, jpegs: list[bytes]) -> Vectors:
        pixels = np.stack(list(self.pool.map(partial(to_pixels, side=self.side), jpegs)))
        return self.of_pixels(pixels)

    def of_pixels(self, pixels: Pixels) -> Vectors:
        return np.asarray(self._run(self.network, pixels).cpu())

    def _inputs(self, pixels: Pixels) -> Tensor:
        # Permuting leaves the memory channels-last, which is what convolutions want.
        images = torch.tensor(pixels).to(self.device).permute(0, 3, 1, 2)
        return (images - self.mean).div_(self.std)

    def _run(self, network: Backbone, pixels: Pixels) -> Tensor:
        def forward(batch: Pixels) -> Tensor:
            return network(self._inputs(batch))

        if self.device.type != "cpu":
            batches = np.split(pixels, range(GPU_BATCH, len(pixels), GPU_BATCH))
            return torch.cat(list(map(forward, batches)))
        size = min(CPU_BATCH, -(-len(pixels) // self.threads))  # a few frames use every thread too
        batches = np.split(pixels, range(size, len(pixels), size))
        return torch.cat(list(self.pool.map(forward, batches)))

    def _fastest(self, exact: Features) -> Form:
        check, calibration = np.split(probe_frames(self.side), [CHECK_FRAMES])
        for form in self._reduced(exact, calibration):
            agreement = cosine_similarity(self._run(form.network, check), self._run(exact, check))
            if agreement.quantile(0.5) >= MEDIAN_COSINE and agreement.min() >= LEAST_COSINE:
                return form
        return Form("fp32", exact)

    def _reduced(self, exact: Features, calibration: Pixels) -> Iterator[Form]:
        """The faster forms of the network that this hardware has, fastest first."""
        if self.may_use_int8 and resnet_int8.supports(exact.model.config):
            resnet = resnet_int8.quantise(exact.model, self._inputs(calibration), self.pool)
            yield Form("int8", resnet, resnet.tensors())
        # On a GPU fp16 is as fast as bf16, and keeps three more bits.
        dtype = torch.float16 if self.device.type != "cpu" else half_precision(self.device)
        if dtype is not None:
            yield Form("fp16" if dtype == torch.float16 else "bf16", copy.deepcopy(exact).to(dtype))
        elif self.may_use_int8:
            images = self._inputs(calibration[:DENSE_CALIBRATION_FRAMES])
            if statistics := dense_int8.observe(exact, lambda: exact(images)):
                yield Form(
                    "int8", dense_int8.quantise(copy.deepcopy(exact), statistics), statistics
                )


def _restored(encoder: Pin, kept: dict[str, Tensor]) -> Backbone:
    if "scale/in" in kept:  # a ResNet is kept whole
        return resnet_int8.Int8ResNet.from_tensors(kept)
    return dense_int8.quantise(_load(encoder), kept)


def _load(encoder: Pin) -> Features:
    from transformers import AutoModel

    model, loading = load(
        AutoModel.from_pretrained, encoder, dtype=torch.float32, output_loading_info=True
    )
    model.text_model = None  # an image-text model's other half
    # A classifier's checkpoint has no pooler, and transformers fills in a random one.
    trained = not any("pooler" in key for key in loading["missing_keys"])
    features = Features(model, trained).eval().requires_grad_(False)
    # Only for a weight that wants gradients does torch join a transposed batch into one product.
    # That makes an attention pooler four times as fast.
    for pooler in (part for part in model.modules() if isinstance(part, nn.MultiheadAttention)):
        pooler.requires_grad_()
    return features
