"""Ray Data, set up for lpc's work: few, heavy rows of Arrow columns."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from lpc.execution.runtime import quieten, verbose
from lpc.execution.waiting import noting_lost_nodes
from lpc.files.location import Location
from lpc.progress import note
from lpc.records import Source

TASK_BYTES = 8 * 2**20
BLOCK_BYTES = 2**20
WHOLE_BLOCKS: dict[str, Any] = {"batch_size": None, "batch_format": "pyarrow"}
ONE_ROW = WHOLE_BLOCKS | {"batch_size": 1}  # Ray wants a size wherever there is a GPU


@contextmanager
def streaming_data() -> Iterator[None]:
    """Ray Data set up for few, heavy rows that must flow on as soon as they are made."""
    from ray.data import DataContext

    quieten("ray.data")
    with warnings.catch_warnings(action="ignore"):  # copying reads its deprecated fields
        context = DataContext.get_current().copy()
    context.enable_progress_bars = context.print_on_execution_start = verbose()
    context.target_max_block_size = BLOCK_BYTES
    context.raise_original_map_exception = True
    with DataContext.current(context):
        yield


def source_tasks(sources: list[Source], cpus: int) -> list[list[Source]]:
    """The work of each task: one large source, or enough small ones to be worth starting it.

    The largest come first, so that no long video runs alone at the end.
    """
    most_bytes = min(TASK_BYTES, sum(source.size or 1 for source in sources) / (4 * cpus))
    tasks: list[list[Source]] = []
    room = -1.0
    for source in sorted(sources, key=lambda source: -source.size):
        if (source.size or 1) > room:
            tasks.append([])
            room = most_bytes
        tasks[-1].append(source)
        room -= source.size or 1
    return tasks


def from_batches(batches: list[pa.Table]) -> Any:
    """A Ray dataset with a block, and so a task, for each batch."""
    import ray.data

    return ray.data.from_blocks([batch.combine_chunks() for batch in batches])


def batches_of(dataset: Any, *needs: str) -> Iterator[pa.Table]:
    """Runs a Ray dataset, and gives each block as soon as it is made. It `needs` CPUs too."""
    with noting_lost_nodes("CPU", *needs):
        yield from dataset.iter_batches(prefetch_batches=0, **WHOLE_BLOCKS)
    if verbose():
        note(dataset.stats())


def read_table(files: list[Location], source_ids: list[str], columns: list[str]) -> Any:
    """A Ray dataset of some sources' rows. Ray must be running."""
    import ray.data
    from ray.data.expressions import col

    rows = ray.data.read_parquet([file.path for file in files], filesystem=files[0].filesystem)
    return rows.filter(expr=col("source_id").is_in(source_ids)).select_columns(columns)
