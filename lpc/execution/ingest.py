"""Ingest's stages as a Ray Data job: tasks read, and actors transcribe and embed."""

import math
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from lpc.execution import runtime
from lpc.execution.capacity import Capacity, threads_per_task
from lpc.execution.data import (
    BLOCK_BYTES,
    ONE_ROW,
    WHOLE_BLOCKS,
    batches_of,
    from_batches,
    source_tasks,
    streaming_data,
)
from lpc.execution.placement import off_a_small_head
from lpc.ingestion.columns import UNREAD, parts_in, to_batch, to_batches
from lpc.ingestion.commit.publishing import publish
from lpc.ingestion.driver import Executor
from lpc.ingestion.parts import Part, unread
from lpc.ingestion.stages.stage import IngestJob, Stage, StageRunner
from lpc.records import Source

# One copy of the models serves this many cores. More copies would only cost memory and start-up.
CORES_PER_ENCODER = 4
# Parts that may wait for each encoder. Without a bound, a fast decoder fills the object store.
QUEUE_BYTES_PER_ENCODER = 64 * 2**20


@contextmanager
def on_ray() -> Iterator[Executor]:
    with runtime.connected() as capacity, streaming_data(), runtime.plain_errors():
        import ray

        # They reserve no CPU, since the readers may hold them all.
        options = {"num_cpus": 0, "scheduling_strategy": "SPREAD", **off_a_small_head()}
        task = ray.remote(max_retries=100, **options)(publish)

        def submit(*arguments: Any) -> Future[Any]:
            future: Future[Any] = task.remote(*arguments).future()
            return future

        yield Executor(capacity.cpus, partial(_run, capacity), submit)


class ModelPool(NamedTuple):
    """The actors of each stage that holds a model."""

    size: int
    threads: int
    resources: dict[str, float]


def _run(
    capacity: Capacity, stages: list[Stage], sources: list[Source], job: IngestJob
) -> Generator[Part]:
    import ray.data

    cpus = max(1, int(capacity.cpus))
    models = sum(stage.resource == "model" for stage in stages)
    pool = _model_pool(capacity, models)
    options = ray.data.DataContext.get_current().execution_options
    queue_bytes = QUEUE_BYTES_PER_ENCODER * max(pool.size, cpus // CORES_PER_ENCODER)
    options.resource_limits = options.resource_limits.copy(object_store_memory=queue_bytes)

    tasks = source_tasks(sources, cpus)
    parts = from_batches([to_batch(list(map(unread, task)), UNREAD) for task in tasks])
    for stage in stages:
        if stage.resource == "cpu":
            parts = parts.map_batches(
                _as_task(stage, job, threads_per_task(capacity.cpus_per_node, len(sources))),
                # Which stage is slower depends on the videos. Without a GPU, each reserves half of
                # every core and may use all of it, so the time goes to whichever has work.
                num_cpus=0.5 if models and not capacity.gpus else 1,
                # More could take the CPUs of an actor that is restarting, and wait for it for ever.
                compute=ray.data.TaskPoolStrategy(size=min(cpus, len(tasks))),
                **WHOLE_BLOCKS,
            )
        else:
            parts = parts.map_batches(
                type(stage.name, (BatchRunner,), {}),  # under its name in Ray's dashboard
                fn_constructor_args=(stage, job, pool.threads),
                compute=ray.data.ActorPoolStrategy(min_size=1, max_size=pool.size),
                **pool.resources,
                **(ONE_ROW if capacity.gpus else WHOLE_BLOCKS),
            )
    for batch in batches_of(parts):
        # A copy, or rows that wait for their source's end would pin the object store's memory.
        yield from parts_in(batch.take(np.arange(len(batch))))


def _model_pool(capacity: Capacity, models: int) -> ModelPool:
    cpus = max(1, int(capacity.cpus))
    threads = max(1, min(CORES_PER_ENCODER, int(capacity.cpus_per_node)))
    if capacity.gpus:  # a GPU outruns many decoders, so they get every core
        size, resources = capacity.gpus, {"num_gpus": 1.0, "num_cpus": 0}
    else:
        size = math.ceil(cpus / threads)
        threads = min(threads, math.ceil(cpus / size))
        resources = {"num_cpus": max(0.5, cpus // size // 2)}
    if models > 1:  # they share what one would have had. Ray wants a whole number above 1.
        resources = {name: min(1, amount / models) for name, amount in resources.items()}
    return ModelPool(size, threads, resources)


class BatchRunner:
    """A stage, from Arrow batches to Arrow batches."""

    def __init__(self, stage: Stage, job: IngestJob, threads: int) -> None:
        self.arguments = stage, job, threads

    # Not in the constructor, whose errors Ray reports only as a dead actor.
    @cached_property
    def runner(self) -> StageRunner:
        return StageRunner(*self.arguments)

    def __call__(self, batch: pa.Table) -> Iterator[pa.Table]:
        made = chain.from_iterable(map(self.runner, parts_in(batch)))
        yield from to_batches(made, BLOCK_BYTES)


def _as_task(
    stage: Stage, job: IngestJob, threads: int
) -> Callable[[pa.Table], Iterator[pa.Table]]:
    def task(batch: pa.Table) -> Iterator[pa.Table]:
        yield from BatchRunner(stage, job, threads)(batch)

    task.__name__ = stage.name
    return task
