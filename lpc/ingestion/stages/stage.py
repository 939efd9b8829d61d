"""What a stage is, and what is done around every one: timing it, and spilling finished rows."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

from lpc.ingestion.parts import Part, Rows, Spilled
from lpc.plugins import Registrations
from lpc.settings import IngestSettings
from lpc.storage.dataset import METADATA, Dataset
from lpc.storage.tables import write_parquet

INLINE_BYTES = 2 * 2**20

# Gives parts for a part. It passes on, unchanged, any whose content is not its business.
Transform = Callable[[Part], Iterable[Part]]


class Stage(NamedTuple):
    name: str
    make: Callable[[Dataset, IngestSettings, int], Transform]  # given its number of threads
    # "cpu" runs once for each core. "model" keeps its weights loaded, on a GPU if there is one.
    resource: Literal["cpu", "model"]


class IngestJob(NamedTuple):
    dataset: Dataset
    settings: IngestSettings
    name: str  # of its folder of spilled parts
    plugins: Registrations  # for its workers


class StageRunner:
    def __init__(self, stage: Stage, job: IngestJob, threads: int) -> None:
        self.name, self.job = stage.name, job
        self.transform = stage.make(job.dataset, job.settings, threads)
        (job.dataset.root / METADATA).require_shared()

    def __call__(self, part: Part) -> Iterator[Part]:
        earlier, started = part.seconds, time.perf_counter()
        for made in self.transform(part):
            made = self._spilled(made)
            yield replace(made, seconds={**earlier, self.name: time.perf_counter() - started})
            earlier, started = {}, time.perf_counter()  # waiting for the next stage is not work

    def _spilled(self, part: Part) -> Part:
        """Finished rows go to a file, so that a long video never gathers on the driver."""
        rows = part.content
        if not isinstance(rows, Rows) or rows.needs_embedding:
            return part
        if rows.is_inline and rows.size <= INLINE_BYTES:
            return part
        file = self.job.dataset.spill_file(self.job.name, *part.place)  # a retry replaces it
        write_parquet(file, rows.data.schema, [rows.data])
        return replace(part, content=Spilled(rows.table, file, rows.size, rows.share))
