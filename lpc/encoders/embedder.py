"""Adds the `embedding` column to a part of a table. Each encoder loads when first needed."""

from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa

from lpc.encoders.hub import Pin
from lpc.storage.tables import with_embeddings

if TYPE_CHECKING:
    from lpc.encoders.image import ImageEncoder
    from lpc.encoders.text import TextEncoder


class Embedder:
    def __init__(self, encoders: dict[str, Pin], precision: str, threads: int) -> None:
        self.encoders = encoders
        self.precision = precision
        self.threads = threads

    @cached_property
    def image_encoder(self) -> "ImageEncoder":
        from lpc.encoders.image import ImageEncoder

        return ImageEncoder(self.encoders["image"], self.precision, self.threads)

    @cached_property
    def text_encoder(self) -> "TextEncoder":
        from lpc.encoders.text import TextEncoder

        return TextEncoder(self.encoders["text"], self.precision, self.threads)

    def __call__(self, table: str, rows: pa.Table) -> pa.Table:
        if table == "frames":
            # From the stored JPEG, so that the dataset alone reproduces its embeddings.
            return with_embeddings(rows, self.image_encoder(rows["image"].to_pylist()))
        return with_embeddings(rows, self.text_encoder(rows["text"].to_pylist()))
