"""The embed stage: adds the encoders' vectors to frames and lines."""

from collections.abc import Iterator
from dataclasses import replace

from lpc.encoders.embedder import Embedder
from lpc.errors import SetupError
from lpc.ingestion.parts import Failure, Part, Rows
from lpc.settings import IngestSettings
from lpc.storage.dataset import Dataset


class EmbedRows:
    def __init__(self, dataset: Dataset, settings: IngestSettings, threads: int) -> None:
        self.embedder = Embedder(dataset.encoders, dataset.settings["precision"], threads)

    def __call__(self, part: Part) -> Iterator[Part]:
        rows = part.content
        if isinstance(rows, Rows) and rows.needs_embedding:
            try:
                data = self.embedder(rows.table, rows.data, rows.kind)
                part = replace(part, content=replace(rows, data=data))
            except SetupError:
                raise
            except Exception as error:  # whatever one part does to a model, other sources go on
                part = replace(part, content=Failure(f"cannot embed its {rows.table}: {error}"))
        yield part
