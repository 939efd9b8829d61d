"""Adds its embeddings to a part of a table. Each encoder loads when first needed."""

from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from lpc.encoders.custom import Embed, custom_encoder, is_custom
from lpc.encoders.hub import Pin, reads_text
from lpc.errors import loading
from lpc.language.sayable import is_sayable
from lpc.records import SourceKind
from lpc.storage.tables import CONTENT, EMBEDDED, with_embeddings, with_visual_embeddings

if TYPE_CHECKING:
    from lpc.encoders.caption import CaptionEncoder

# A column of frames that have already been decoded and resized for the image encoder.
PIXELS_COLUMN = "pixels"


class Embedder:
    def __init__(self, encoders: dict[str, Pin], precision: str, threads: int) -> None:
        self.encoders = encoders
        self.precision = precision
        self.threads = threads

    @cached_property
    def image_encoder(self) -> Embed:
        if is_custom(self.encoders["image"]):
            return custom_encoder(self.encoders["image"])
        from lpc.encoders.image import ImageEncoder

        with loading(self.encoders["image"]["name"]):
            return ImageEncoder(self.encoders["image"], self.precision, self.threads)

    @cached_property
    def text_encoder(self) -> Embed:
        if is_custom(self.encoders["text"]):
            return custom_encoder(self.encoders["text"], unit_length=True)
        from lpc.encoders.text import TextEncoder

        with loading(self.encoders["text"]["name"]):
            return TextEncoder(self.encoders["text"], self.precision, self.threads)

    @cached_property
    def caption_encoder(self) -> CaptionEncoder:
        from lpc.encoders.caption import CaptionEncoder

        with loading(self.encoders["image"]["name"]):
            return CaptionEncoder(self.encoders["image"], self.precision, self.threads)

    @cached_property
    def reads_text(self) -> bool:
        return reads_text(self.encoders["image"])

    def __call__(self, table: str, rows: pa.Table, kind: SourceKind) -> pa.Table:
        if table == "frames" and PIXELS_COLUMN in rows.column_names:
            encoder: Any = self.image_encoder
            squares = [np.frombuffer(cell.as_buffer(), np.uint8) for cell in rows[PIXELS_COLUMN]]
            pixels = np.stack(squares).reshape(len(rows), encoder.side, encoder.side, 3)
            return with_embeddings(rows.drop_columns(PIXELS_COLUMN), encoder.of_pixels(pixels))
        if table == "frames":
            # From the stored JPEG, so that the dataset alone is enough to embed it again.
            return with_embeddings(rows, self.image_encoder(rows["image"].to_pylist()))
        texts = rows["text"].to_pylist()
        if "embedding" not in rows.column_names:
            rows = with_embeddings(rows, self.text_encoder(texts))
        if "visual_embedding" not in rows.column_names:
            # A line with no frames is of use to a frame model only if it can be said again.
            is_visual = kind != "events" and self.reads_text
            wanted = [is_visual and (kind != "subtitles" or is_sayable(text)) for text in texts]
            chosen = list(compress(texts, wanted))
            vectors = self.caption_encoder(chosen) if chosen else np.zeros((0, 0), np.float32)
            rows = with_visual_embeddings(rows, vectors, wanted)
        return rows.select([*CONTENT[table].names, *EMBEDDED[table]])
