"""Embeds lines with the text side of an image-text model, so that they compare with frames."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lpc.encoders.hub import Pin, load
from lpc.encoders.precision import fastest
from lpc.hardware import best_device
from lpc.vectors import Vectors

# For a reduced precision. They are short and long, since padding is most of a short one's input.
CHECK_LINES = [
    "a stone bridge",
    "Oh no, that's a lot of lava.",
    "I think we should head back to the village before it gets dark, what do you reckon?",
    "He takes the corner far too fast!",
]
CALIBRATION_LINES = [
    "Wow.",
    "a dark cave",
    "Let me check my inventory.",
    "Is that a dragon over there?",
    "Okay, I need 12 more of these, and then we can build the roof.",
    "What a shot from the edge of the box, and it's two all!",
    "so yeah I was going to go left here but honestly I don't remember where I put the key and "
    "there's this huge spider in the way so we might just have to run past it and hope for the "
    "best because I've got no health and no arrows",
    "Hey everyone, welcome back to part three. Last time we got lost in the forest, found an old "
    "tower, and met a merchant who sold us a rusty sword for far too much gold.",
]


class CaptionEncoder:
    def __init__(self, encoder: Pin, precision: str = "auto", threads: int = 1) -> None:
        from transformers import AutoTokenizer

        self.device, self.threads = best_device(), threads
        self.tokenizer = load(AutoTokenizer.from_pretrained, encoder)
        self.precision, self.network = fastest(
            partial(_load, encoder),
            encoder,
            "lines",
            calibrate=partial(self._features, CALIBRATION_LINES),
            check=partial(self._features, CHECK_LINES),
            is_exact=precision == "fp32",
        )

    @torch.inference_mode()
    def __call__(self, texts: list[str]) -> Vectors:
        torch.set_num_threads(self.threads)
        size = 512 if self.device.type == "cuda" else 16
        batches = (texts[first : first + size] for first in range(0, len(texts), size))
        vectors = torch.cat([self._features(batch, self.network) for batch in batches])
        return np.asarray(torch.nn.functional.normalize(vectors).cpu())

    def _features(self, texts: list[str], network: Any) -> Tensor:
        # SigLIP reads its vector off the last place, and learned from full-length, lower-case text.
        is_siglip = network.config.model_type.startswith("siglip")
        tokens = self.tokenizer(
            [text.lower() if is_siglip else text for text in texts],
            padding="max_length" if is_siglip else True,
            max_length=network.config.text_config.max_position_embeddings,
            truncation=True,
            return_attention_mask=not is_siglip,
            return_tensors="pt",
        )
        return network.get_text_features(**tokens.to(self.device)).pooler_output.float()


def _load(encoder: Pin) -> Any:
    from transformers import AutoModel

    model = load(AutoModel.from_pretrained, encoder, dtype=torch.float32)
    model.vision_model = None
    return model.eval().to(best_device())
