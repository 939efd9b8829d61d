"""Ingest's stages as a Ray Data job: tasks read, and actors transcribe and embed."""

import math
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from lpc.execution import runtime
from lpc.execution.capacity import Capacity, threads_per_task
from lpc.execution.data import (
    BLOCK_BYTES,
    WHOLE_BLOCKS,
    batches_of,
    from_batches,
    source_tasks,
    streaming_data,
)
from lpc.execution.gpus import ON_CPU, inspect_card
from lpc.execution.placement import off_a_small_head
from lpc.execution.waiting import acquire
from lpc.ingestion.columns import UNREAD, parts_in, to_batch, to_batches
from lpc.ingestion.commit.publishing import publish
from lpc.ingestion.driver import Executor
from lpc.ingestion.parts import Part, unread
from lpc.ingestion.stages import gains_from_gpu
from lpc.ingestion.stages.stage import IngestJob, Stage, StageRunner
from lpc.records import Source
from lpc.storage.dataset import Dataset

# One copy of the models serves this many cores. More copies would only cost memory and start-up.
CORES_PER_ENCODER = 4
# Parts that may wait for each encoder. Without a bound, a fast decoder fills the object store.
QUEUE_BYTES_PER_ENCODER = 64 * 2**20
QUEUE_BYTES_PER_GPU = 2**30  # resized frames are five times as large
PARTS_PER_GPU_BATCH, WRITERS_PER_GPU = 8, 3
# An estimate of how many cores encode as fast as one GPU. It has not been measured on an L4.
CORES_PER_GPU = 64


@contextmanager
def on_ray(sources: list[Source], dataset: Dataset) -> Iterator[Executor]:
    with runtime.connected() as planned, streaming_data(), runtime.plain_errors():
        import ray

        capacity = _obtained(planned, gains_from_gpu(sources, dataset))
        # They reserve no CPU, since the readers may hold them all.
        options = {"num_cpus": 0, "scheduling_strategy": "SPREAD", **off_a_small_head()}
        task = ray.remote(max_retries=100, **options)(publish)

        def submit(*arguments: Any) -> Future[Any]:
            future: Future[Any] = task.remote(*arguments).future()
            return future

        yield Executor(
            capacity.cpus, partial(_run, capacity, planned.gpus > 0), submit, capacity.gpus > 0
        )


def _obtained(planned: Capacity, gains: bool) -> Capacity:
    """The cluster to plan for, with no GPUs unless they are there and will make ingest faster."""
    # With GPUs, they do all the encoding. Without, that takes about half of the cores.
    outruns_cores = planned.gpus * CORES_PER_GPU >= planned.cpus / 2
    live = acquire(cpus=1, gpus=int(gains and outruns_cores))
    if live.gpus and (not runtime.is_private() or inspect_card().device != "cpu"):
        return planned
    return replace(planned, gpus=0, cpus_per_node=live.cpus_per_node)


class ModelPool(NamedTuple):
    """The actors of each stage that holds a model."""

    size: int
    threads: int
    resources: dict[str, float]


def _run(
    capacity: Capacity, has_gpus: bool, stages: list[Stage], sources: list[Source], job: IngestJob
) -> Generator[Part]:
    import ray.data

    cpus = max(1, int(capacity.cpus))
    models = sum(stage.resource in ("model", "gpu") for stage in stages)
    pool = _model_pool(capacity, models)
    options = ray.data.DataContext.get_current().execution_options
    queue_bytes = QUEUE_BYTES_PER_ENCODER * max(pool.size, cpus // CORES_PER_ENCODER)
    queue_bytes += QUEUE_BYTES_PER_GPU * capacity.gpus
    options.resource_limits = options.resource_limits.copy(object_store_memory=queue_bytes)

    tasks = source_tasks(sources, cpus)
    parts = from_batches([to_batch(list(map(unread, task)), UNREAD) for task in tasks])
    together = WHOLE_BLOCKS | {"batch_size": PARTS_PER_GPU_BATCH}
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
        elif stage.resource == "io":
            parts = parts.map_batches(
                _as_task(stage, job, 1),
                num_cpus=0,  # the readers may hold them all
                compute=ray.data.TaskPoolStrategy(size=WRITERS_PER_GPU * capacity.gpus),
                **off_a_small_head(),
                **together,
            )
        else:
            # A second thread fetches the next batch while the GPU works.
            on_gpu = together | {"max_concurrency": 2}
            on_cpu = WHOLE_BLOCKS | (ON_CPU if has_gpus else {})
            parts = parts.map_batches(
                type(stage.name, (BatchRunner,), {}),  # under its name in Ray's dashboard
                fn_constructor_args=(stage, job, pool.threads),
                compute=ray.data.ActorPoolStrategy(min_size=1, max_size=pool.size),
                **pool.resources,
                **(on_gpu if stage.resource == "gpu" else on_cpu),
            )
    for batch in batches_of(parts, *["GPU"] * bool(capacity.gpus)):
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
        yield from to_batches(self.runner.run_together(list(parts_in(batch))), BLOCK_BYTES)


def _as_task(
    stage: Stage, job: IngestJob, threads: int
) -> Callable[[pa.Table], Iterator[pa.Table]]:
    def task(batch: pa.Table) -> Iterator[pa.Table]:
        yield from BatchRunner(stage, job, threads)(batch)

    task.__name__ = stage.name
    return task
