"""LoRA adapters for the language half of a pretrained model."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from torch import Tensor, nn

from lpc.errors import LpcError

MARK = "lora_"  # in the name of each of an adapter's weights


def with_adapter(network: Any, rank: int, dropout: float = 0) -> Any:
    """Freezes the network, and gives each linear layer of its decoder a new adapter."""
    from peft import LoraConfig, LoraModel

    decoder = {layer for layer in network.get_decoder().modules() if isinstance(layer, nn.Linear)}
    names = [name for name, layer in network.named_modules() if layer in decoder]
    config = LoraConfig(r=rank, lora_alpha=2 * rank, lora_dropout=dropout, target_modules=names)
    return LoraModel(network, config, "default")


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
