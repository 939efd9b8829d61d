"""The part of a language model that looks at pictures."""

import inspect
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

Inputs = Mapping[str, Any]


def has_separate_tower(network: Any) -> bool:
    return hasattr(network.base_model, "get_image_features")


def picture_inputs(network: Any, inputs: Inputs) -> dict[str, Tensor]:
    """Those of a processor's tensors that the vision tower takes."""
    taken = inspect.signature(network.base_model.get_image_features).parameters
    return {name: inputs[name] for name in taken if name in inputs}


@torch.no_grad()
def encode_pictures(network: Any, inputs: Inputs) -> Any:
    pictures = picture_inputs(network, inputs)
    return network.base_model.get_image_features(**pictures, return_dict=True)


class PictureCache:
    """Keeps pictures' tokens between epochs, since a frozen tower would give the same again."""

    def __init__(self, network: Any, most_bytes: float) -> None:
        self.network, self.room = network, most_bytes
        self.tokens: dict[int, Tensor] = {}
        self.suits_network = has_separate_tower(network)

    def encoded(self, inputs: Inputs, keys: list[int]) -> Inputs:
        """A batch with tokens in place of pixels. Each row has one picture, named by its key."""
        from transformers.modeling_outputs import BaseModelOutputWithPooling

        pictures = picture_inputs(self.network, inputs) if self.suits_network else {}
        if {len(tensor) for tensor in pictures.values()} != {len(keys)}:
            return inputs
        new: dict[int, Tensor] = {}
        if rows := [row for row, key in enumerate(keys) if key not in self.tokens]:
            output = encode_pictures(self.network, {k: t[rows] for k, t in pictures.items()})
            # Some decoders also take the tower's inner states.
            is_plain = output.keys() <= {"last_hidden_state", "pooler_output"}
            if not (is_plain and isinstance(output.pooler_output, list | tuple)):
                self.suits_network = False
                return inputs
            new = dict(zip((keys[row] for row in rows), output.pooler_output, strict=True))
        tokens = [(new if key in new else self.tokens)[key].to(self.network.device) for key in keys]
        for key, tensor in new.items():
            if tensor.nbytes <= self.room:
                self.tokens[key], self.room = tensor.to("cpu", copy=True), self.room - tensor.nbytes
        rest = {name: value for name, value in inputs.items() if name != "pixel_values"}
        output = BaseModelOutputWithPooling(pooler_output=tokens)  # type: ignore[arg-type]
        return rest | {"mm_encoder_outputs": {"image": output}}
