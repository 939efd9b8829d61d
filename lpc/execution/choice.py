"""Chooses what runs an ingest: Ray Data, or threads where Ray would not pay for its start."""

from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from lpc.execution import runtime
from lpc.records import Source
from lpc.storage.dataset import Dataset

if TYPE_CHECKING:
    from lpc.ingestion.driver import Executor

# About an hour of 720p. Logs count for more, since only one thread at a time can parse them.
MOST_BYTES, LOG_WEIGHT = 2**30, 5


def is_small(sources: list[Source]) -> bool:
    weights = (source.size * (LOG_WEIGHT if source.kind == "events" else 1) for source in sources)
    return sum(weights) < MOST_BYTES


def uses_ray(sources: list[Source]) -> bool:
    """Small input starts no Ray, but uses one that is there."""
    return runtime.is_available() or not is_small(sources)


def ray_for(sources: list[Source]) -> AbstractContextManager[object]:
    return runtime.connected() if uses_ray(sources) else nullcontext()


def executor_for(sources: list[Source], dataset: Dataset) -> AbstractContextManager[Executor]:
    # Here, since a rerun that has nothing to read should not wait for the decoders' imports.
    from lpc.execution.ingest import on_ray
    from lpc.execution.threads import on_threads

    return on_ray(sources, dataset) if uses_ray(sources) else on_threads()
