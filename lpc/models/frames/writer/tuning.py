"""The loss under which a LoRA adapter learns to say the creator's line for a frame."""

import json
import math
from collections.abc import Sequence

import numpy as np
import psutil
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from lpc.encoders.hub import Pin
from lpc.hardware import device_bytes
from lpc.models.frames.writer.drafting import tuned_prompt
from lpc.models.frames.writer.settings import FrameWriterSettings
from lpc.models.language.adapter import MARK, with_adapter
from lpc.models.language.local import LocalModel
from lpc.models.language.vision import PictureCache
from lpc.models.network import Batch, Example
from lpc.records import SourceRow
from lpc.storage.dataset import Dataset

MOST_WORDS = 30
# A layer keeps about this many vectors of each token for its gradient. If they would take more than
# this share of memory, they are computed again instead, which makes the decoder half again as slow.
ACTIVATIONS, ACTIVATION_SHARE = 32, 0.25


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
    """Beside the frozen model and a batch, it keeps up to `buffer_mb` of pictures' tokens."""

    def __init__(self, pin: Pin, settings: FrameWriterSettings) -> None:
        super().__init__()
        self.base = LocalModel(pin)
        self.base.require_sight()
        network = self.base.load_network()
        self.pictures = PictureCache(network, settings.buffer_mb * 2**20)
        decoder = network.config.get_text_config()
        token_bytes = decoder.num_hidden_layers * decoder.hidden_size * network.dtype.itemsize
        memory = device_bytes(network.device) or psutil.virtual_memory().total
        self.most_tokens = ACTIVATION_SHARE * memory / (ACTIVATIONS * token_bytes)
        # Given a slice of the tokens, torch would make one small product for each row.
        network.get_output_embeddings().register_forward_pre_hook(lambda _, x: x[0].contiguous())
        self.adapted = with_adapter(network, settings.rank, settings.dropout)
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
        keys = [hash(prompt.pictures) for prompt in prompts]
        return torch.tensor(lengths), torch.tensor(keys), *(inputs[name] for name in self.names)

    def forward(self, lengths: Tensor, keys: Tensor, *tensors: Tensor) -> tuple[Tensor, Tensor]:
        """Every row ends with its line, so only the last places need logits."""
        inputs = self.pictures.encoded(dict(zip(self.names, tensors, strict=True)), keys.tolist())
        if inputs["input_ids"].numel() > self.most_tokens:
            self.adapted.model.activation_checkpointing_enable()
            self.adapted.model.disable_input_require_grads()  # or the vision tower would be traced
            self.most_tokens = math.inf
        longest = int(lengths.max())
        logits = self.adapted(**inputs, logits_to_keep=longest + 1, use_cache=False).logits
        is_line = torch.arange(longest, 0, -1, device=lengths.device) <= lengths[:, None]
        targets = inputs["input_ids"][:, -longest:][is_line]
        loss = cross_entropy(logits[:, :-1][is_line].float(), targets, reduction="sum")
        return loss, lengths.sum().float()
