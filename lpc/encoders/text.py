"""Embeds lines of commentary as unit vectors."""

import numpy as np
import torch

from lpc.encoders.hub import Pin, load
from lpc.hardware import autocast, best_device
from lpc.vectors import Vectors


class TextEncoder:
    def __init__(self, encoder: Pin, precision: str = "auto", threads: int = 1) -> None:
        from sentence_transformers import SentenceTransformer

        self.device = best_device()
        self.model = load(SentenceTransformer, encoder, device=str(self.device)).float()
        self.threads = threads
        self.reduced = precision == "auto"

    def __call__(self, texts: list[str]) -> Vectors:
        torch.set_num_threads(self.threads)
        with autocast(self.device, self.reduced):
            batch_size = 512 if self.device.type == "cuda" else 32
            vectors = self.model.encode(texts, batch_size=batch_size, convert_to_tensor=True)
        return np.asarray(torch.nn.functional.normalize(vectors.float()).cpu())
