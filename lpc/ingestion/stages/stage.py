"""What a stage is, and what is done around every one: timing it, and spilling finished rows."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain
from typing import Literal, NamedTuple

from lpc.ingestion.parts import Part, Rows, Spilled
from lpc.plugins import Registrations
from lpc.settings import IngestSettings
from lpc.storage.dataset import METADATA, Dataset
from lpc.storage.tables import write_parquet

INLINE_BYTES = 2 * 2**20

# Gives parts for a part. It passes on, unchanged, any whose content is not its business.
Transform = Callable[[Part], Iterable[Part]]
# "cpu" runs on every core. "model" and "gpu" keep their weights loaded. "io" mostly waits.
Resource = Literal["cpu", "model", "gpu", "io"]


class Stage(NamedTuple):
    name: str
    make: Callable[[Dataset, IngestSettings, int], Transform]  # given its number of threads
    resource: Resource


class PassOn:
    """Changes nothing. It is there to spill the rows that a GPU has finished."""

    def __init__(self, dataset: Dataset, settings: IngestSettings, threads: int) -> None:
        pass

    def __call__(self, part: Part) -> list[Part]:
        return [part]


class IngestJob(NamedTuple):
    dataset: Dataset
    settings: IngestSettings
    name: str  # of its folder of spilled parts
    plugins: Registrations  # for its workers


class StageRunner:
    def __init__(self, stage: Stage, job: IngestJob, threads: int) -> None:
        self.name, self.resource, self.job = stage.name, stage.resource, job
        self.transform = stage.make(job.dataset, job.settings, threads)
        (job.dataset.root / METADATA).require_shared()

    def __call__(self, part: Part) -> Iterator[Part]:
        earlier, started = part.seconds, time.perf_counter()
        for made in self.transform(part):
            made = self._spilled(made)
            yield replace(made, seconds={**earlier, self.name: time.perf_counter() - started})
            earlier, started = {}, time.perf_counter()  # waiting for the next stage is not work

    def run_together(self, parts: list[Part]) -> Iterable[Part]:
        """Several sources' parts at once: as one batch for a GPU, or on threads for a store."""
        if self.resource == "io":
            with ThreadPoolExecutor(len(parts)) as pool:
                return chain.from_iterable(pool.map(lambda part: list(self(part)), parts))
        if self.resource != "gpu" or not (together := getattr(self.transform, "together", None)):
            return chain.from_iterable(map(self, parts))
        started = time.perf_counter()
        made: list[Part] = together(parts)
        share = {self.name: (time.perf_counter() - started) / len(made)}
        return [replace(part, seconds={**part.seconds, **share}) for part in made]

    def _spilled(self, part: Part) -> Part:
        """Finished rows go to a file, so that a long video never gathers on the driver."""
        rows = part.content
        if self.resource == "gpu" or not isinstance(rows, Rows) or rows.needs_embedding:
            return part
        if rows.is_inline and rows.size <= INLINE_BYTES:
            return part
        file = self.job.dataset.spill_file(self.job.name, *part.place)  # a retry replaces it
        write_parquet(file, rows.data.schema, [rows.data])
        return replace(part, content=Spilled(rows.table, file, rows.size, rows.share))
