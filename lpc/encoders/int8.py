"""What the int8 networks share: how their weights are rounded and named."""

from collections import defaultdict

import torch
from torch import Tensor

# Without VNNI, the products of two neighbouring input channels are summed in 16 bits. With
# activations up to 255 that cannot overflow if no such pair of weights adds up to more than this.
MAX_PAIR = 127

Tensors = dict[str, Tensor]  # a whole network's are named `layer/part`


def rounded(weight: Tensor) -> tuple[Tensor, Tensor]:
    """A weight of shape (out, in, ...) as whole numbers, and each output channel's step."""
    pairs = weight.unflatten(1, (-1, 2)).sum(2)
    largest = torch.cat([weight, pairs], 1).abs().amax(tuple(range(1, weight.ndim)), keepdim=True)
    step = largest.clamp(min=1e-9) / MAX_PAIR
    return (weight / step).round(), step


def by_layer(tensors: Tensors) -> defaultdict[str, Tensors]:
    layers: defaultdict[str, Tensors] = defaultdict(dict)
    for key, tensor in tensors.items():
        name, _, part = key.partition("/")
        layers[name][part] = tensor
    return layers
