"""Commentary for many sources as a Ray Data job, on a pool of actors that each hold the model."""

import json
from collections.abc import Callable, Iterator

import pyarrow as pa

from lpc.execution import runtime
from lpc.execution.data import (
    ONE_ROW,
    batches_of,
    from_batches,
    source_tasks,
    streaming_data,
)
from lpc.records import Comment, Commentary, Source
from lpc.storage.source_batches import SOURCE, source_from, source_struct

ACTORS_PER_GPU = 8

_TEXT, _SECONDS = pa.string(), pa.float64()
COMMENT = pa.struct(
    {"start": _SECONDS, "end": _SECONDS, "text": _TEXT, "evidence": _TEXT, "by": _TEXT}
)  # evidence is JSON
RESULTS = pa.schema({"key": _TEXT, "comments": pa.list_(COMMENT), "problem": _TEXT})


class CommentateBatch:
    def __init__(self, commentate: Callable[[Source], Commentary]) -> None:
        self.commentate = commentate

    def __call__(self, batch: pa.Table) -> Iterator[pa.Table]:
        for source in map(source_from, batch.to_pylist()):
            comments, problem = self.commentate(source)
            rows = [vars(c) | {"evidence": json.dumps(c.evidence)} for c in comments or ()]
            yield pa.table(
                [[source.key], [None if comments is None else rows], [problem]], schema=RESULTS
            )


def commentate_on_ray(
    commentate: Callable[[Source], Commentary], sources: list[Source]
) -> Iterator[tuple[Source, Commentary]]:
    by_key = {source.key: source for source in sources}
    with runtime.connected() as capacity, streaming_data(), runtime.plain_errors():
        import ray.data

        # Decoding is most of the work, so each core gets an actor, and they share any GPUs.
        on_gpus = capacity.gpus * ACTORS_PER_GPU or len(sources)
        actors = max(1, min(len(sources), int(capacity.cpus), on_gpus))
        tasks = (list(map(source_struct, task)) for task in source_tasks(sources, actors))
        results = from_batches(
            [pa.Table.from_pylist(t, pa.schema(SOURCE)) for t in tasks]
        ).map_batches(
            CommentateBatch,
            fn_constructor_args=[commentate],
            compute=ray.data.ActorPoolStrategy(
                min_size=1, max_size=actors, initial_size=actors, max_tasks_in_flight_per_actor=1
            ),
            num_cpus=1,
            num_gpus=1 / ACTORS_PER_GPU if capacity.gpus else 0,
            **ONE_ROW,
        )
        for row in (row for batch in batches_of(results) for row in batch.to_pylist()):
            comments = row["comments"] and [
                Comment(**c | {"evidence": json.loads(c["evidence"])}) for c in row["comments"]
            ]
            yield by_key[row["key"]], Commentary(comments, row["problem"])
