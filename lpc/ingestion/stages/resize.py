"""The resize stage: decodes frames for the image encoder on CPU workers, so a GPU need not wait."""

from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from lpc.encoders.embedder import PIXELS_COLUMN
from lpc.encoders.hub import input_side, preprocessing
from lpc.encoders.pixels import to_pixels
from lpc.errors import loading
from lpc.ingestion.parts import Failure, Part, Rows
from lpc.settings import IngestSettings
from lpc.storage.dataset import Dataset


class Resize:
    def __init__(self, dataset: Dataset, settings: IngestSettings, threads: int) -> None:
        with loading(dataset.encoders["image"]["name"]):
            self.side = input_side(preprocessing(dataset.encoders["image"]))

    def __call__(self, part: Part) -> Iterator[Part]:
        rows = part.content
        if isinstance(rows, Rows) and rows.table == "frames" and rows.needs_embedding:
            try:
                jpegs = rows.data["image"].to_pylist()
                pixels = pa.array([to_pixels(jpeg, self.side).tobytes() for jpeg in jpegs])
                data = rows.data.append_column(PIXELS_COLUMN, pixels)
                part = replace(part, content=replace(rows, data=data))
            except OSError as error:
                part = replace(part, content=Failure(f"cannot embed its frames: {error}"))
        yield part
