"""Embeds lines with the text side of an image-text model, so that they compare with frames."""

import numpy as np
import torch

from lpc.encoders.hub import Pin, load
from lpc.hardware import autocast, best_device
from lpc.vectors import Vectors


class CaptionEncoder:
    def __init__(self, encoder: Pin, precision: str = "auto", threads: int = 1) -> None:
        from transformers import AutoModel, AutoTokenizer

        self.device, self.threads, self.reduced = best_device(), threads, precision == "auto"
        self.tokenizer = load(AutoTokenizer.from_pretrained, encoder)
        self.model = load(AutoModel.from_pretrained, encoder, dtype=torch.float32)
        self.model.vision_model = None
        self.model.eval().to(self.device)
        config = self.model.config
        self.length = config.text_config.max_position_embeddings
        # SigLIP reads its vector off the last place, and learned from full-length, lower-case text.
        self.is_siglip = config.model_type.startswith("siglip")

    @torch.inference_mode()
    def __call__(self, texts: list[str]) -> Vectors:
        torch.set_num_threads(self.threads)
        size = 512 if self.device.type == "cuda" else 16
        vectors = []
        for first in range(0, len(texts), size):
            tokens = self.tokenizer(
                [text.lower() if self.is_siglip else text for text in texts[first : first + size]],
                padding="max_length" if self.is_siglip else True,
                max_length=self.length,
                truncation=True,
                return_attention_mask=not self.is_siglip,
                return_tensors="pt",
            )
            with autocast(self.device, self.reduced):
                features = self.model.get_text_features(**tokens.to(self.device))
            vectors.append(features.pooler_output.float())
        return np.asarray(torch.nn.functional.normalize(torch.cat(vectors)).cpu())
