"""Runs an encoder of text that was exported to ONNX."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

from lpc.vectors import Vectors, unit

GRAPH, TOKENIZER = "model.onnx", "tokenizer.json"
# SigLIP 2's tokenizer takes 2 s to load from JSON, and a tenth of that from this.
PIECES = "tokenizer.model"


class ExportedEncoder:
    def __init__(self, folder: Path, threads: int) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 3
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.session = onnxruntime.InferenceSession(
            str(folder / GRAPH), options, providers=["CPUExecutionProvider"]
        )
        length = self.session.get_inputs()[0].shape[1]
        has_pieces = (folder / PIECES).exists()
        self.encode = _by_pieces(folder / PIECES, length) if has_pieces else _by_json(folder)

    def __call__(self, text: str) -> Vectors:
        ids = np.array([self.encode(text)], np.int64)
        return unit(self.session.run(None, {"ids": ids})[0][0])


def _by_json(folder: Path) -> Callable[[str], list[int]]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    return lambda text: list(tokenizer.encode(text).ids)


def _by_pieces(file: Path, length: int) -> Callable[[str], list[int]]:
    from sentencepiece import SentencePieceProcessor

    pieces = SentencePieceProcessor(str(file))

    def encode(text: str) -> list[int]:
        ids = [*pieces.encode(text.lower())[: length - 1], pieces.eos_id()]
        return ids + [pieces.pad_id()] * (length - len(ids))

    return encode
