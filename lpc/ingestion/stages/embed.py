"""The embed stage: adds the encoders' vectors to frames and lines."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa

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

    def together(self, parts: list[Part]) -> list[Part]:
        """Embeds like rows of different sources as one batch, since a short clip has few."""
        alike: defaultdict[Any, list[tuple[Part, Rows]]] = defaultdict(list)
        done = []
        for part in parts:
            if isinstance(rows := part.content, Rows) and rows.needs_embedding:
                alike[rows.table, rows.kind, rows.data.schema].append((part, rows))
            else:
                done.append(part)
        for group in alike.values():
            first, joined = group[0], pa.concat_tables(rows.data for _, rows in group)
            (batch,) = self(replace(first[0], content=replace(first[1], data=joined)))
            start = 0
            for part, rows in group:
                if isinstance(batch.content, Rows):
                    data = batch.content.data.slice(start, len(rows.data))
                    done.append(replace(part, content=replace(rows, data=data)))
                else:  # one at a time, to find the source that is to blame
                    done.extend(self(part))
                start += len(rows.data)
        return done
