"""Embeds a query in ONNX Runtime, since torch and transformers take seconds just to be imported.

Each encoder is exported once, into the cache. One that cannot be exported runs as it is.
"""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from lpc.encoders.custom import is_custom
from lpc.encoders.embedder import Embedder
from lpc.encoders.exported import TOKENIZER, ExportedEncoder
from lpc.encoders.hub import cache_folder
from lpc.progress import note
from lpc.records import digest
from lpc.vectors import Vectors

VERSION = 1  # of the export

Role = Literal["text", "image"]


def query_encoder(embedder: Embedder, role: Role) -> Callable[[str], Vectors]:
    """For `image`, it is the text side of that model."""
    pin = embedder.encoders[role]
    folder = Path((cache_folder() / "queries" / digest(VERSION, role, pin["revision"])).path)
    if not (is_custom(pin) or folder.exists()):
        from lpc.encoders.export import export  # here, since it imports torch

        with suppress(OSError):  # the cache is read-only, or another search was quicker
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                note(f"Preparing {pin['name']} for quick searches, once.")
                (draft := Path(scratch, "draft")).mkdir()
                exact = Embedder(embedder.encoders, "fp32", embedder.threads)
                export(exact.text_encoder if role == "text" else exact.caption_encoder, pin, draft)
                os.rename(draft, folder)
    if (folder / TOKENIZER).exists():
        return ExportedEncoder(folder, embedder.threads)
    embed = embedder.text_encoder if role == "text" else embedder.caption_encoder
    return lambda text: embed([text])[0]
