"""The Ray parts of clustering: candidate Ks as Ray Tune trials, and assignment with Ray Data."""

import math
from collections.abc import Callable, Iterator
from pickle import dumps, loads

import numpy as np
import pyarrow as pa

from lpc.clustering.assignment import Sizes
from lpc.clustering.kmedoids import Fit, fit_medoids
from lpc.errors import LpcError
from lpc.execution import runtime
from lpc.execution.data import WHOLE_BLOCKS, batches_of, from_batches, streaming_data
from lpc.execution.experiments import tuning
from lpc.records import SourceRow
from lpc.storage.source_batches import SOURCE_ROW
from lpc.vectors import Vectors


def as_trials(distances: Vectors, ks: list[int], seed: int) -> list[Fit]:
    from ray import tune

    def trial(config: dict[str, int], distances: Vectors) -> None:
        tune.report({"fit": dumps(fit_medoids(distances, config["k"], seed)).hex()})

    # The matrix goes into the object store once, and every trial on a node reads that copy.
    trainable = tune.with_parameters(trial, distances=distances)
    with tuning() as run_config:
        results = tune.Tuner(
            trainable,
            param_space={"k": tune.grid_search(ks[::-1])},
            tune_config=tune.TuneConfig(reuse_actors=True),
            run_config=run_config(),
        ).fit()
        if results.errors:
            raise LpcError(f"K-medoids failed: {results.errors[0]}")
        fits = {
            result.config["k"]: loads(bytes.fromhex(result.metrics["fit"])) for result in results
        }
    return [fits[k] for k in ks]


def with_ray_data(
    assign: Callable[[SourceRow], Sizes], sources: list[SourceRow]
) -> Iterator[Sizes]:
    def assign_batch(batch: pa.Table) -> pa.Table:
        sizes = (assign(SourceRow(**row)) for row in batch.to_pylist())
        return pa.Table.from_pylist([size._asdict() for size in sizes])

    with runtime.connected() as capacity, streaming_data(), runtime.plain_errors():
        rows = pa.Table.from_pylist(list(map(vars, sources)), pa.schema(SOURCE_ROW))
        step = len(rows) // (4 * math.ceil(capacity.cpus)) + 1
        tasks = from_batches(
            [rows.take(np.arange(len(rows))[n : n + step]) for n in range(0, len(rows), step)]
        )
        for batch in batches_of(tasks.map_batches(assign_batch, **WHOLE_BLOCKS)):
            yield from (Sizes(**row) for row in batch.to_pylist())
