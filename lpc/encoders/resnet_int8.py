"""A bottleneck ResNet in int8 on x86, close enough to fp32 to share a dataset with it.

Plain int8 loses too much. Three things keep the cosine above 0.99: the stem and the first stage,
where nearly all the error arises, stay in fp32; each channel has a separate scale, folded into the
weights; and the mean error of rounding the weights is taken out of the bias.
"""

from collections import defaultdict
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, max_pool2d
from torch.nn.utils.fusion import fuse_conv_bn_eval

from lpc.encoders.dense_int8 import weight_steps

# Room for activations larger than any seen in calibration.
HEADROOM = 1.6
# How much of each channel's range moves from the activations into the weights.
BALANCE = 0.3


def supports(config: Any) -> bool:
    kind = (
        config.model_type,
        getattr(config, "layer_type", None),
        getattr(config, "hidden_act", None),
    )
    return kind == ("resnet", "bottleneck", "relu")


def _geometry(weight: Tensor, stride: Tensor) -> tuple[list[int], list[int]]:
    return stride.tolist(), [weight.shape[-1] // 2] * 2


class FloatConv:
    """A convolution with its ReLU and residual sum fused."""

    def __init__(self, weight: Tensor, bias: Tensor, stride: Tensor) -> None:
        self.tensors = {"weight": weight, "bias": bias, "stride": stride}
        self.stride, self.padding = _geometry(weight, stride)
        geometry = self.padding, self.stride, (1, 1), 1
        packed = torch.ops.mkldnn._reorder_convolution_weight(weight, *geometry)
        self.arguments = packed, bias, *geometry

    @classmethod
    def folded(cls, layer: Any) -> FloatConv:
        fused: Any = fuse_conv_bn_eval(layer.convolution, layer.normalization)
        return cls(fused.weight, fused.bias, torch.tensor(fused.stride))

    def quantised(self, mean: Tensor, scale_in: Tensor, scale_out: Tensor) -> Int8Conv:
        """`mean` is the mean input. In and out, channel c stands for `value * scale[c]`."""
        weight = self.tensors["weight"] * scale_in / scale_out.unsqueeze(1)  # (out, in, h, w)
        step = weight_steps(weight).view(-1, 1, 1, 1)
        rounded = (weight / step).round()
        lost = conv2d(mean / scale_in, weight - rounded * step, None, self.stride, self.padding)
        bias = self.tensors["bias"] / scale_out.flatten() + lost.mean((0, 2, 3))
        stride, shape = self.tensors["stride"], torch.tensor(mean.shape)
        return Int8Conv(rounded.to(torch.int8), bias, stride, step.flatten(), shape)

    def __call__(self, x: Tensor, add: Tensor | None = None, relu: bool = True) -> Tensor:
        ops = torch.ops.mkldnn
        if add is None:
            activation = "relu" if relu else "none"
            return ops._convolution_pointwise(x, *self.arguments, activation, [], "")
        # Into `add`, which is overwritten: a separate output takes over twice as long.
        fused: Any = "add", 1.0, "relu", [], ""
        return ops._convolution_pointwise_.binary(add, x, *self.arguments, *fused)


class Int8Conv:
    """The same on uint8 activations."""

    def __init__(
        self, weight: Tensor, bias: Tensor, stride: Tensor, step: Tensor, shape: Tensor
    ) -> None:
        self.tensors = {
            "weight": weight,
            "bias": bias,
            "stride": stride,
            "step": step,
            "shape": shape,
        }
        self.bias = bias
        self.geometry = *_geometry(weight, stride), (1, 1), 1
        packed = torch.ops.onednn.qconv_prepack(
            weight, step, 1.0, 0, *self.geometry, shape.tolist()
        )
        self.weights = 1.0, 0, packed, step, torch.zeros(len(step), dtype=torch.long)

    def __call__(self, x: Tensor, add: Tensor | None = None, relu: bool = True) -> Tensor:
        convolve = torch.ops.onednn.qconv2d_pointwise
        rest = self.bias, *self.geometry, 1.0, 0
        if add is not None and add.dtype == torch.uint8:
            fused: Any = None, 1.0, 0, "sum", 1.0, "relu", [], ""
            return convolve.binary(x, *self.weights, add, *rest, *fused)
        if relu and add is None:
            return convolve(x, *self.weights, *rest, None, "relu", [], "")
        signed = convolve(x, *self.weights, *rest, torch.float32, "none", [], "")
        return signed if add is None else _to_uint8(signed.add_(add))


class Block(NamedTuple):
    reduce: Any
    spatial: Any
    expand: Any
    shortcut: Any = None  # only in a stage's first block

    def activations(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        reduced = self.reduce(x)
        mixed = self.spatial(reduced)
        residual = self.shortcut(x, relu=False) if self.shortcut else x
        return reduced, mixed, self.expand(mixed, add=residual)


@dataclass(frozen=True)
class Int8ResNet:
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

    def tensors(self) -> dict[str, Tensor]:
        convolutions = {"stem": self.stem}
        for number, block in enumerate(self.float_blocks + self.int8_blocks):
            convolutions |= {f"{number}.{role}": c for role, c in block._asdict().items() if c}
        named = {f"{name}/{k}": t for name, c in convolutions.items() for k, t in c.tensors.items()}
        return {**named, "scale/in": self.scale_in, "scale/out": self.scale_out}

    @classmethod
    def from_tensors(cls, tensors: dict[str, Tensor]) -> Int8ResNet:
        parts: defaultdict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in tensors.items():
            name, _, part = key.partition("/")
            parts[name][part] = tensor
        blocks: dict[type, list[Block]] = {FloatConv: [], Int8Conv: []}
        for number in range(sum(name.endswith(".reduce") for name in parts)):
            layers = [parts[f"{number}.{role}"] for role in Block._fields]
            kind = Int8Conv if "step" in layers[0] else FloatConv
            blocks[kind].append(Block(*(kind(**arguments) for arguments in layers if arguments)))
        stem, scale = FloatConv(**parts["stem"]), parts["scale"]
        return cls(stem, blocks[FloatConv], scale["in"], blocks[Int8Conv], scale["out"])


def quantise(model: Any, calibration: Tensor, pool: Executor) -> Int8ResNet:
    stem = FloatConv.folded(model.embedder.embedder)
    first, *stages = [[_folded(layer) for layer in stage.layers] for stage in model.encoder.stages]
    inputs = list(pool.map(lambda image: _front(stem, first, image), calibration.split(1)))
    scale = scale_in = _scale(_peaks(inputs))
    blocks = []
    for stage in stages:
        seen = []
        for block in stage:
            copies = map(torch.clone, inputs)  # a block overwrites its input
            reduced, mixed, outputs = zip(*pool.map(block.activations, copies), strict=True)
            means = [sum(batch) / len(batch) for batch in (inputs, reduced, mixed)]
            seen.append((means, _scale(_peaks(reduced)), _scale(_peaks(mixed)), _peaks(outputs)))
            inputs = list(outputs)
        # A stage's blocks add into one another, so they share one scale.
        stream = _scale(torch.stack([peaks for *_, peaks in seen]).amax(0))
        for block, (means, reduced_scale, mixed_scale, _) in zip(stage, seen, strict=True):
            blocks.append(
                Block(
                    block.reduce.quantised(means[0], scale, reduced_scale),
                    block.spatial.quantised(means[1], reduced_scale, mixed_scale),
                    block.expand.quantised(means[2], mixed_scale, stream),
                    block.shortcut and block.shortcut.quantised(means[0], scale, stream),
                )
            )
            scale = stream
    return Int8ResNet(stem, first, scale_in, blocks, scale)


def _folded(layer: Any) -> Block:
    shortcut = [] if isinstance(layer.shortcut, nn.Identity) else [layer.shortcut]
    return Block(*map(FloatConv.folded, [*layer.layer, *shortcut]))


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
