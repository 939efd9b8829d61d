"""The loss under which a LoRA adapter learns to say the creator's line for a frame."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from lpc.encoders.hub import Pin
from lpc.models.frames.writer.drafting import tuned_prompt
from lpc.models.language.adapter import MARK, with_adapter
from lpc.models.language.local import LocalModel
from lpc.models.network import Batch, Example
from lpc.records import SourceRow
from lpc.storage.dataset import Dataset

MOST_WORDS = 30


def examples_of(dataset: Dataset, source: SourceRow, places: Sequence[int]) -> list[Example]:
    """Each is a JPEG and some text, as bytes. Pixels would take a hundred times the memory."""
    texts = dataset.read("lines", source, ["text"])["text"].to_pylist()
    examples: list[Example] = []
    for rows in dataset.pairs(source, ["image", "line"], places):
        for jpeg, line in zip(rows["image"].to_pylist(), rows["line"].to_pylist(), strict=True):
            # Screenshots stand alone, and so does the first line of any video.
            previous = texts[line - 1] if line and source.kind != "images" else None
            words = [source.game, previous, " ".join(texts[line].split()[:MOST_WORDS])]
            encoded = json.dumps(words).encode()
            examples.append((np.frombuffer(jpeg, np.uint8), np.frombuffer(encoded, np.uint8)))
    return examples


class Tuner(nn.Module):
    """Memory holds the frozen model and one layer's activations, however many pairs there are."""

    def __init__(self, pin: Pin, rank: int, dropout: float) -> None:
        super().__init__()
        self.base = LocalModel(pin)
        self.base.require_sight()
        network = self.base.load_network()
        network.activation_checkpointing_enable()
        network.disable_input_require_grads()  # or the vision tower would be traced too
        self.adapted = with_adapter(network, rank, dropout)
        for name, parameter in self.adapted.named_parameters():
            if MARK in name:  # 16 bits would round its small steps away
                parameter.data = parameter.data.float()
        self.names: list[str] = []  # of the processor's tensors, which differ between models

    def weights(self) -> dict[str, Tensor]:
        return {name: tensor for name, tensor in self.adapted.state_dict().items() if MARK in name}

    def collate(self, examples: list[Example]) -> Batch:
        prompts, lines, lengths = [], [], []
        for jpeg, encoded in examples:
            game, previous, line = json.loads(encoded.tobytes())
            prompts.append(prompt := tuned_prompt(jpeg.tobytes(), game, previous))
            lines.append(line)
            asked, answered = (
                len(self.base.tokenizer.encode(self.base.chat(prompt, reply)))
                for reply in (None, line)
            )
            lengths.append(answered - asked)
        inputs = self.base.inputs(prompts, lines)
        self.names = [name for name, value in inputs.items() if isinstance(value, Tensor)]
        return torch.tensor(lengths), *(inputs[name] for name in self.names)

    def forward(self, lengths: Tensor, *tensors: Tensor) -> tuple[Tensor, Tensor]:
        """Every row ends with its line, so only the last places need logits."""
        inputs: Any = dict(zip(self.names, tensors, strict=True))
        longest = int(lengths.max())
        logits = self.adapted(**inputs, logits_to_keep=longest + 1, use_cache=False).logits
        is_line = torch.arange(longest, 0, -1, device=lengths.device) <= lengths[:, None]
        targets = inputs["input_ids"][:, -longest:][is_line]
        loss = cross_entropy(logits[:, :-1][is_line].float(), targets, reduction="sum")
        return loss, lengths.sum().float()
