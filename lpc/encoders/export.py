"""Writes an encoder of text as an ONNX graph and a tokenizer, which need no torch."""

import logging
import shutil
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer, normalizers
from torch import Tensor, nn

from lpc.encoders.caption import CHECK_LINES, CaptionEncoder
from lpc.encoders.exported import GRAPH, PIECES, TOKENIZER, ExportedEncoder
from lpc.encoders.hub import Pin

LEAST_COSINE = 0.999


class Graph(nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.is_caption = isinstance(encoder, CaptionEncoder)
        self.network = encoder.network if self.is_caption else encoder.model

    def forward(self, ids: Tensor) -> Any:
        if self.is_caption:
            return self.network.get_text_features(input_ids=ids).pooler_output
        features = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
        return self.network(features)["sentence_embedding"]


def export(encoder: Any, pin: Pin, folder: Path) -> None:
    """Leaves the folder empty unless the export gives the encoder's vectors."""
    expected = encoder(CHECK_LINES)  # which also sets the tokenizer's padding and truncation
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            _write(Graph(encoder).cpu().eval(), _tokenizer(encoder), folder)
        if isinstance(encoder, CaptionEncoder) and encoder.network.config.model_type == "siglip":
            with suppress(Exception):  # it only saves time, and not every model has one
                shutil.copy(hf_hub_download(pin["name"], PIECES, revision=pin["revision"]), folder)
        exported = ExportedEncoder(folder, 1)
        holds = (np.stack(list(map(exported, CHECK_LINES))) * expected).sum(1).min() > LEAST_COSINE
    except OSError:
        raise
    except Exception:  # neither the exporter nor the runtime has one base class for its errors
        holds = False
    for file in () if holds else folder.iterdir():
        file.unlink()


def _tokenizer(encoder: Any) -> Tokenizer:
    is_caption = isinstance(encoder, CaptionEncoder)
    owner = encoder if is_caption else encoder.model
    tokenizer = Tokenizer.from_str(owner.tokenizer.backend_tokenizer.to_str())
    if is_caption and encoder.network.config.model_type.startswith("siglip"):
        steps = filter(None, [normalizers.Lowercase(), tokenizer.normalizer])
        tokenizer.normalizer = normalizers.Sequence(list(steps))
    return tokenizer


def _write(graph: Graph, tokenizer: Tokenizer, folder: Path) -> None:
    ids = torch.tensor([tokenizer.encode(CHECK_LINES[1]).ids])
    has_fixed_length = bool(tokenizer.padding and tokenizer.padding["length"])
    torch.onnx.export(
        graph,
        (ids,),
        folder / GRAPH,
        input_names=["ids"],
        dynamic_shapes=None if has_fixed_length else ({1: torch.export.Dim.DYNAMIC},),
        verbose=False,
    )
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
