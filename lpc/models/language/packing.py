"""Faster decoding on a processor with no bf16, where a token's cost is in reading the weights."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from torch import Tensor, nn


class PackedLinear(nn.Module):
    """Keeps its weights in 16 bits, as checkpoints do, and computes in 32."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.quantized.linear_prepack_fp16(layer.weight, layer.bias)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.ops.quantized.linear_dynamic_fp16(inputs, self.packed)


def pack_decoder(network: Any) -> None:
    """Leaves a network as it is on any other hardware."""
    is_plain = network.device.type == "cpu" and network.dtype == torch.float32
    if is_plain and "fbgemm" in torch.backends.quantized.supported_engines:
        layers = {*network.get_decoder().modules(), network.get_output_embeddings()}
        names = [n for n, m in network.named_modules() if m in layers and type(m) is nn.Linear]
        del layers  # so that each layer's memory is freed as it is replaced

        def pack(name: str) -> None:
            network.set_submodule(name, PackedLinear(network.get_submodule(name)))

        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            list(pool.map(pack, names))
