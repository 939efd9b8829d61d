"""A bottleneck ResNet in int8 on x86, close enough to fp32 to share a dataset with it.

Plain int8 loses too much. Three things keep the cosine above 0.99: the stem and the first stage,
where nearly all the error arises, stay in fp32; each channel has its own scale, folded into the
weights; and the mean error of rounding the weights is taken out of the bias.
"""

from concurrent.futures import Executor
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, max_pool2d
from torch.nn.utils.fusion import fuse_conv_bn_eval

# Without VNNI, two 8-bit products are summed in 16 bits and can overflow. 7-bit weights cannot.
MAX_WEIGHT = 63
# Room for activations larger than any seen in calibration.
HEADROOM = 1.6
# How much of each channel's range moves from the activations into the weights.
BALANCE = 0.5


def supports(model: Any) -> bool:
    config = model.config
    return (
        config.model_type == "resnet"
        and (config.layer_type, config.hidden_act) == ("bottleneck", "relu")
        and bool(torch.cpu.get_capabilities().get("avx2"))
        and torch.backends.mkldnn.is_available()
    )


class FloatConv:
    """A convolution with its batch norm folded in, and its ReLU and residual sum fused."""

    def __init__(self, layer: Any) -> None:
        fused: nn.Conv2d = fuse_conv_bn_eval(layer.convolution, layer.normalization)
        self.weight, self.bias = fused.weight, fused.bias
        self.stride, self.padding = fused.stride, fused.padding
        geometry = self.padding, self.stride, (1, 1), 1
        packed = torch.ops.mkldnn._reorder_convolution_weight(self.weight, *geometry)
        self.arguments = packed, self.bias, *geometry

    def __call__(self, x: Tensor, add: Tensor | None = None, relu: bool = True) -> Tensor:
        convolve = torch.ops.mkldnn._convolution_pointwise
        if add is None:
            return convolve(x, *self.arguments, "relu" if relu else "none", [], "")
        return convolve.binary(x, add, *self.arguments, "add", 1.0, "relu", [], "")


class Int8Conv:
    """The same on uint8 activations, where channel c stands for `value * scale[c]`."""

    def __init__(self, conv: FloatConv, mean: Tensor, scale_in: Tensor, scale_out: Tensor) -> None:
        weight = conv.weight * scale_in / scale_out.unsqueeze(1)  # (out, in, h, w)
        step = weight.abs().amax((1, 2, 3), keepdim=True).clamp(min=1e-9) / MAX_WEIGHT
        rounded = (weight / step).round()
        lost = conv2d(mean / scale_in, weight - rounded * step, None, conv.stride, conv.padding)
        self.bias = conv.bias / scale_out.flatten() + lost.mean((0, 2, 3))
        self.geometry = conv.stride, conv.padding, (1, 1), 1
        packed = torch.ops.onednn.qconv_prepack(
            rounded.to(torch.int8), step.flatten(), 1.0, 0, *self.geometry, list(mean.shape)
        )
        self.weights = 1.0, 0, packed, step.flatten(), torch.zeros(len(step), dtype=torch.long)

    def __call__(self, x: Tensor, add: Tensor | None = None, relu: bool = True) -> Tensor:
        convolve = torch.ops.onednn.qconv2d_pointwise
        rest = self.bias, *self.geometry, 1.0, 0
        if add is not None and add.dtype == torch.uint8:
            fused = None, 1.0, 0, "sum", 1.0, "relu", [], ""
            return convolve.binary(x, *self.weights, add, *rest, *fused)
        if relu and add is None:
            return convolve(x, *self.weights, *rest, None, "relu", [], "")
        signed = convolve(x, *self.weights, *rest, torch.float32, "none", [], "")
        return signed if add is None else _to_uint8(signed.add_(add))


class Block(NamedTuple):
    reduce: Any
    spatial: Any
    expand: Any
    shortcut: Any  # None but in a stage's first block

    def activations(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        reduced = self.reduce(x)
        mixed = self.spatial(reduced)
        residual = self.shortcut(x, relu=False) if self.shortcut else x
        return reduced, mixed, self.expand(mixed, add=residual)


class Int8ResNet(NamedTuple):
    stem: FloatConv
    float_blocks: list[Block]
    scale_in: Tensor
    int8_blocks: list[Block]
    scale_out: Tensor

    def __call__(self, images: Tensor) -> Tensor:
        x = _to_uint8(_front(self.stem, self.float_blocks, images).div_(self.scale_in))
        for block in self.int8_blocks:
            x = block.activations(x)[-1]
        return x.float().mean((2, 3)) * self.scale_out.flatten()


def quantise(model: Any, calibration: Tensor, pool: Executor) -> Int8ResNet:
    stem = FloatConv(model.embedder.embedder)
    first, *stages = [[_folded(layer) for layer in stage.layers] for stage in model.encoder.stages]
    inputs = list(pool.map(lambda image: _front(stem, first, image), calibration.split(1)))
    scale = scale_in = _scale(_peaks(inputs))
    blocks = []
    for stage in stages:
        seen = []
        for block in stage:
            reduced, mixed, outputs = zip(*pool.map(block.activations, inputs), strict=True)
            means = [sum(batch) / len(batch) for batch in (inputs, reduced, mixed)]
            seen.append((means, _scale(_peaks(reduced)), _scale(_peaks(mixed)), _peaks(outputs)))
            inputs = list(outputs)
        # A stage's blocks add into one another, so they share one scale.
        stream = _scale(torch.stack([peaks for *_, peaks in seen]).amax(0))
        for block, (means, reduced_scale, mixed_scale, _) in zip(stage, seen, strict=True):
            blocks.append(
                Block(
                    Int8Conv(block.reduce, means[0], scale, reduced_scale),
                    Int8Conv(block.spatial, means[1], reduced_scale, mixed_scale),
                    Int8Conv(block.expand, means[2], mixed_scale, stream),
                    block.shortcut and Int8Conv(block.shortcut, means[0], scale, stream),
                )
            )
            scale = stream
    return Int8ResNet(stem, first, scale_in, blocks, scale)


def _folded(layer: Any) -> Block:
    projects = not isinstance(layer.shortcut, nn.Identity)
    reduce, spatial, expand = map(FloatConv, layer.layer)
    return Block(reduce, spatial, expand, FloatConv(layer.shortcut) if projects else None)


def _front(stem: FloatConv, blocks: list[Block], images: Tensor) -> Tensor:
    x = max_pool2d(stem(images), 3, stride=2, padding=1)
    for block in blocks:
        x = block.activations(x)[-1]
    return x


def _peaks(activations: Any) -> Tensor:
    """Each channel's largest value, as (channels, 1, 1)."""
    return torch.stack([x[0].amax((1, 2), keepdim=True) for x in activations]).amax(0)


def _scale(peaks: Tensor) -> Tensor:
    # A channel that stayed quiet in calibration may not stay quiet on another game.
    peaks = peaks.clamp(min=float(peaks.max()) * 0.02 + 1e-12)
    relative = peaks**BALANCE
    return relative * (peaks / relative).max() * HEADROOM / 255


def _to_uint8(x: Tensor) -> Tensor:
    return x.round_().clamp_(0, 255).to(torch.uint8)
