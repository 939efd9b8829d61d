"""SigLIP's linear layers in int8 on x86, close enough to fp32 to share a dataset with it.

Plain int8 leaves a cosine of 0.66. Three things keep it above 0.99: each token has its own scale;
each channel is centred, and shares its range with its weights; and the few layers whose inputs
have spikes stay in fp32.
"""

import copy
from typing import Any

import torch
from torch import Tensor, nn

from lpc.encoders.int8 import Tensors, by_layer, rounded

# A layer stays in fp32 if its loudest input channel is this many times its median one.
MOST_SPIKE = 20
CALIBRATION_FRAMES = 7
ZERO = 128


def supports(config: Any) -> bool:
    return bool(config.model_type == "siglip")


class Int8Linear(nn.Module):
    def __init__(
        self, weight: Tensor, step: Tensor, bias: Tensor, gain: Tensor, shift: Tensor
    ) -> None:
        super().__init__()
        self.bias, self.gain, self.shift = bias, gain, shift
        packed = torch.ops.onednn.qlinear_prepack(weight, None)
        self.weights = packed, step, torch.zeros(len(step), dtype=torch.long)

    def forward(self, x: Tensor) -> Tensor:
        x = torch.addcmul(self.shift, x, self.gain)  # (batch, tokens, channels)
        peaks = torch.maximum(x.amax(-1, keepdim=True), -x.amin(-1, keepdim=True))
        steps = peaks.div_(ZERO - 1).clamp_(min=1e-12)
        codes = x.div_(steps).add_(ZERO + 0.5).to(torch.uint8)
        y = torch.ops.onednn.qlinear_pointwise(
            codes, 1.0, ZERO, *self.weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self.bias, y, steps, out=y)


def quantise(network: nn.Module, calibration: Tensor) -> Tensors:
    """The tensors of each layer that can be int8."""
    tensors: Tensors = {}

    def observe(name: str, layer: nn.Linear) -> Any:
        def hook(_: nn.Module, inputs: tuple[Tensor]) -> None:
            own = _quantised(layer, inputs[0].flatten(0, -2))
            tensors.update({f"{name}/{key}": tensor for key, tensor in own.items()})

        return layer.register_forward_pre_hook(hook)

    layers = network.named_modules()
    hooks = [observe(n, m) for n, m in layers if isinstance(m, nn.Linear) and ".encoder." in n]
    network(calibration[:: len(calibration) // CALIBRATION_FRAMES])
    for hook in hooks:
        hook.remove()
    return tensors


def _quantised(layer: nn.Linear, inputs: Tensor) -> Tensors:
    mean = inputs.mean(0)
    peaks = (inputs - mean).abs().amax(0)
    if peaks.max() > MOST_SPIKE * peaks.median():
        return {}
    scale = (inputs.std(0) / layer.weight.std(0)).sqrt()
    # A channel that stayed quiet in calibration may not stay quiet on another game.
    scale = scale.clamp(min=float(scale.median()) * 0.05)
    weight, step = rounded(layer.weight * scale)
    return {
        "weight": weight.to(torch.int8),
        "step": step.flatten(),
        "bias": layer.bias + layer.weight @ mean,
        "gain": 1 / scale,
        "shift": -mean / scale,
    }


def with_layers(network: nn.Module, tensors: Tensors) -> nn.Module:
    """A copy of the network that has these int8 layers, and shares its other weights."""
    from transformers.activations import GELUTanh

    reduced = copy.deepcopy(network, {id(own): own for own in network.parameters()})
    for name, own in by_layer(tensors).items():
        reduced.set_submodule(name, Int8Linear(**own))
    for name, module in network.named_modules():
        if isinstance(module, GELUTanh):  # on a CPU, the exact form is three times as fast
            reduced.set_submodule(name, nn.GELU())
    return reduced
