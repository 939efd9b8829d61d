"""Commentary for many sources as a Ray Data job, on a pool of actors that each hold the model."""

import json
import math
from collections.abc import Callable, Iterator
from dataclasses import fields
from typing import Any, NamedTuple

import pyarrow as pa

from lpc.execution import runtime
from lpc.execution.capacity import Capacity
from lpc.execution.data import (
    ONE_ROW,
    batches_of,
    from_batches,
    source_tasks,
    streaming_data,
)
from lpc.execution.gpus import ON_CPU, inspect_card, sharers, wants_gpu
from lpc.execution.waiting import acquire
from lpc.progress import note
from lpc.records import Chapter, Comment, Commentary, Source, Usage
from lpc.storage.source_batches import SOURCE, source_from, source_struct

WEIGHT_BYTES_PER_CORE = 10**9

_TEXT, _SECONDS = pa.string(), pa.float64()
COMMENT = pa.struct(
    {
        "start": _SECONDS,
        "end": _SECONDS,
        "text": _TEXT,
        "evidence": _TEXT,
        "by": _TEXT,
        "speaker": _TEXT,
    }
)  # evidence is JSON
CHAPTER = pa.struct({"start": _SECONDS, "title": _TEXT})
USAGE = pa.struct({field.name: pa.int64() for field in fields(Usage)})
RESULTS = pa.schema(
    {
        "key": _TEXT,
        "comments": pa.list_(COMMENT),
        "problem": _TEXT,
        "usage": USAGE,
        "chapters": pa.list_(CHAPTER),
        "end": _SECONDS,
    }
)


class CommentateBatch:
    def __init__(self, commentate: Callable[[Source], Commentary]) -> None:
        self.commentate = commentate

    def __call__(self, batch: pa.Table) -> Iterator[pa.Table]:
        for source in map(source_from, batch.to_pylist()):
            comments, problem, usage, chapters, end = self.commentate(source)
            rows = [vars(c) | {"evidence": json.dumps(c.evidence)} for c in comments or ()]
            yield pa.table(
                [
                    [source.key],
                    [None if comments is None else rows],
                    [problem],
                    [vars(usage)],
                    [list(chapters)],
                    [end],
                ],
                schema=RESULTS,
            )


class ActorPool(NamedTuple):
    size: int
    options: dict[str, Any]


def actor_pool(capacity: Capacity, weight_bytes: float) -> ActorPool:
    """An actor for each core, or for each copy of the model that fits on the GPUs."""
    if capacity.gpus and wants_gpu(weight_bytes) and acquire(gpus=1).gpus:
        card = inspect_card()
        if copies := sharers(weight_bytes, card):
            # Rounded down to Ray's precision, or the last copy would not fit.
            share = math.floor(10_000 / copies) / 10_000
            return ActorPool(min(capacity.gpus * copies, int(capacity.cpus)), {"num_gpus": share})
        if card.memory:
            note(f"the model is too large for a GPU of {card.memory / 1e9:.0f} GB, so CPUs run it")
    live = acquire(cpus=1)
    # Each copy of a large model gets more cores, so that fewer share a node's memory.
    cores = int(min(live.cpus_per_node, max(1, weight_bytes / WEIGHT_BYTES_PER_CORE)))
    options = {"num_cpus": cores, **(ON_CPU if capacity.gpus else {})}
    return ActorPool(int(capacity.cpus // cores), options)


def commentate_on_ray(
    make_worker: Callable[[int, int], Callable[[Source], Commentary]],
    sources: list[Source],
    weight_bytes: float,
    most_actors: int,
) -> Iterator[tuple[Source, Commentary]]:
    """`make_worker` is given the number of actors, and that of each one's cores."""
    by_key = {source.key: source for source in sources}
    with runtime.connected() as capacity, streaming_data(), runtime.plain_errors():
        import ray.data

        pool = actor_pool(capacity, weight_bytes)
        actors = max(1, min(len(sources), pool.size, most_actors))
        tasks = (list(map(source_struct, task)) for task in source_tasks(sources, actors))
        results = from_batches(
            [pa.Table.from_pylist(t, pa.schema(SOURCE)) for t in tasks]
        ).map_batches(
            CommentateBatch,
            fn_constructor_args=[make_worker(actors, pool.options.get("num_cpus", 1))],
            compute=ray.data.ActorPoolStrategy(
                min_size=1, max_size=actors, initial_size=actors, max_tasks_in_flight_per_actor=1
            ),
            **{"num_cpus": 1, **pool.options},
            **ONE_ROW,
        )
        needs = ["GPU"] if "num_gpus" in pool.options else []
        for row in (row for batch in batches_of(results, *needs) for row in batch.to_pylist()):
            comments = row["comments"] and [
                Comment(**c | {"evidence": json.loads(c["evidence"])}) for c in row["comments"]
            ]
            usage, chapters = Usage(**row["usage"]), [Chapter(**c) for c in row["chapters"]]
            yield (
                by_key[row["key"]],
                Commentary(comments, row["problem"], usage, chapters, row["end"]),
            )
