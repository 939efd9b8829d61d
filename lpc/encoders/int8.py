"""A transformer's dense layers in int8 on x86, close enough to fp32 to share a dataset with it.

Plain int8 loses too much, since a few channels and a few tokens are far larger than the rest. So
each channel is centred, part of its spread is moved into the weights (SmoothQuant, Xiao et al.
2023), and each token is given its own range as it arrives.
"""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

# Without VNNI, the products of two neighbouring input channels are summed in 16 bits. With
# activations up to 255 that cannot overflow if no such pair of weights adds up to more than this.
MAX_PAIR = 127
# A smaller layer, or one that sees fewer tokens an input, is not worth its rounding.
LEAST_WIDTH, LEAST_TOKENS = 256, 16
# In late blocks, a few inputs of the MLP's second layer are a thousand times the rest. Those layers
# would cause two thirds of all the error, so they stay in fp32 in this share of the blocks.
EXACT_SHARE = 1 / 3
# Approximations of GELU that torch computes more slowly than GELU itself.
SLOW_GELUS = ("GELUTanh", "NewGELUActivation")

# By the name of each layer: the mean and the standard deviation of its input's channels.
type Statistics = dict[str, Tensor]


def _weight_steps(weight: Tensor) -> Tensor:
    """For each output channel, the value of one unit of its rounded weights."""
    pairs = weight[:, ::2] + weight[:, 1::2]
    return torch.maximum(weight.abs().amax(1), pairs.abs().amax(1)).clamp(min=1e-9) / MAX_PAIR


class Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear, mean: Tensor, spread: Tensor) -> None:
        super().__init__()
        weight = layer.weight.detach()
        # A channel that was quiet in calibration may not stay quiet on another game.
        spread = spread.clamp(min=1e-3 * float(spread.max()) + 1e-9)
        smoothing = (spread / weight.square().mean(0).sqrt().clamp(min=1e-6)).sqrt()
        smoothed = weight * smoothing
        self.steps = _weight_steps(smoothed)
        rounded = smoothed.div_(self.steps[:, None]).round_()
        self.packed = torch.ops.onednn.qlinear_prepack(rounded.to(torch.int8), None)
        self.weight = weight.new_empty(0)  # some models ask a layer for its dtype
        self.zero_points = torch.zeros(len(weight), dtype=torch.long)
        self.row_sums = rounded.sum(1) * self.steps
        self.factor, self.shift = 1 / smoothing, -mean / smoothing
        self.bias = weight @ mean + (0 if layer.bias is None else layer.bias.detach())

    def forward(self, inputs: Tensor) -> Tensor:
        x = (inputs * self.factor).add_(self.shift)
        low = x.amin(-1, keepdim=True)
        step = (x.amax(-1, keepdim=True) - low).clamp_(min=1e-9) / 255
        # The half makes the conversion round to the nearest.
        rounded = x.mul_(1 / step).add_(0.5 - low / step).to(torch.uint8)
        weights = self.packed, self.steps, self.zero_points
        y: Tensor = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 0, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return y.mul_(step).addcmul_(low, self.row_sums).add_(self.bias)


def observe[Network: nn.Module](network: Network, run: Callable[[Network], object]) -> Statistics:
    """Of the layers that are worth quantising. `run` passes one batch through the network."""
    statistics: Statistics = {}

    def note(name: str, _: nn.Module, arguments: tuple[Tensor, ...]) -> None:
        if (x := arguments[0]).ndim == 3 and x.shape[1] >= LEAST_TOKENS:
            tokens = x.flatten(0, 1)
            statistics[name] = torch.stack([tokens.mean(0), tokens.std(0)])

    layers = {
        name: layer
        for name, layer in network.named_modules()
        if type(layer) is nn.Linear
        and min(layer.weight.shape) >= LEAST_WIDTH
        and layer.in_features % 2 == 0
    }
    hooks = [layer.register_forward_pre_hook(partial(note, n)) for n, layer in layers.items()]
    if hooks:
        run(network)
    for hook in hooks:
        hook.remove()
    narrowing = [n for n in statistics if layers[n].in_features > layers[n].out_features]
    for name in narrowing[round(len(narrowing) * (1 - EXACT_SHARE)) :]:
        del statistics[name]
    return statistics


def quantise[Network: nn.Module](network: Network, statistics: Statistics) -> Network:
    """In place."""
    for name, (mean, spread) in statistics.items():
        layer = network.get_submodule(name)
        assert isinstance(layer, nn.Linear)
        network.set_submodule(name, Int8Linear(layer, mean, spread))
        block = network.get_submodule(name.rpartition(".")[0])
        for sibling, module in block.named_children():
            if type(module).__name__ in SLOW_GELUS:
                setattr(block, sibling, nn.GELU())
    return network
