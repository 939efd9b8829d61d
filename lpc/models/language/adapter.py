"""LoRA adapters for the language half of a pretrained model."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from lpc.errors import LpcError

MARK = "lora_"  # in the name of each of an adapter's weights


class CheapDropout(nn.Dropout):
    """Decides four values with each random number, since drawing is slow on a processor."""

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.training:
            return inputs
        draws = torch.empty(-(-inputs.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        chances = draws.view(torch.int16)[: inputs.numel()].view(inputs.shape)
        return (inputs * (chances >= int(self.p * 2**16) - 2**15)).mul_(1 / (1 - self.p))


def with_adapter(network: Any, rank: int, dropout: float = 0) -> Any:
    """Freezes the network, and gives each linear layer of its decoder a new adapter."""
    from peft import LoraConfig, LoraModel

    decoder = {layer for layer in network.get_decoder().modules() if isinstance(layer, nn.Linear)}
    names = [name for name, layer in network.named_modules() if layer in decoder]
    config = LoraConfig(r=rank, lora_alpha=2 * rank, lora_dropout=dropout, target_modules=names)
    adapted = LoraModel(network, config, "default")
    for name in names if dropout and network.device.type == "cpu" else ():
        network.get_submodule(name).lora_dropout["default"] = CheapDropout(dropout)
    return adapted


@dataclass(frozen=True)
class Adapter:
    rank: int
    weights: dict[str, Tensor]

    @cached_property
    def identity(self) -> str:
        hashed = hashlib.sha256()
        for _, tensor in sorted(self.weights.items()):
            hashed.update(tensor.float().numpy(force=True).tobytes())
        return hashed.hexdigest()

    def merged_into(self, network: Any) -> Any:
        """Added to the network's weights, so that it costs no time in use."""
        adapted = with_adapter(network, self.rank)
        if adapted.load_state_dict(self.weights, strict=False).unexpected_keys:
            raise LpcError("the stored adapter is not one of this model")
        return adapted.merge_and_unload().eval()
