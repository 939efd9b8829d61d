"""Ray Data, Train and Tune, set up for lpc's work and kept quiet."""

import logging
import secrets
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pickle import dumps
from typing import Any

from lpc.environment import environment
from lpc.errors import LpcError
from lpc.pipelines.runtime import verbose
from lpc.plugins import Registrations
from lpc.records import Source

TASK_BYTES = 8 * 2**20
BLOCK_BYTES = 256 * 2**10
# For a process that trains a network. By default glibc hands each large tensor back to the kernel,
# and faulting its pages in again takes a quarter of a training step.
KEEPS_MEMORY = {
    "env_vars": {
        "MALLOC_ARENA_MAX": "1",
        "MALLOC_MMAP_MAX_": "0",
        "MALLOC_TRIM_THRESHOLD_": str(2**30),
        "THP_MEM_ALLOC_ENABLE": "1",  # while the heap still grows, torch asks for huge pages
    }
}


def quieten(library: str) -> None:
    """Ray's libraries set up their own logging on import, so call this after importing one."""
    if not verbose():
        logging.getLogger(library).setLevel(logging.CRITICAL)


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


def with_plugins(stage: Any) -> Any:
    """A function or class for Ray Data that brings the registered plugins to its worker."""
    registrations = Registrations()
    if not registrations.plugins:
        return stage
    if isinstance(stage, type):
        return type(stage.__name__, (stage,), {"registrations": registrations})
    return lambda *arguments, _=registrations: stage(*arguments)


def near_driver() -> dict[str, float]:
    """Resources that keep a small actor on this node, since any other may be taken away."""
    import ray

    return {f"node:{ray.util.get_node_ip_address()}": 0.001}


def off_a_small_head() -> dict[str, Any]:
    """Options that keep a task off this node, if it offers no CPUs."""
    import ray

    here = ray.get_runtime_context().get_node_id()
    (node,) = (node for node in ray.nodes() if node["NodeID"] == here)
    return (
        {} if node["Resources"].get("CPU") else {"label_selector": {"ray.io/node-id": f"!{here}"}}
    )


@contextmanager
def scratch_storage() -> Iterator[dict[str, str]]:
    """Where Ray Train or Tune keeps its own files, which lpc never reads.

    Not in the user's folder: Ray would pickle the filesystem there, with its credentials.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield {"storage_path": folder, "name": secrets.token_hex(8)}


@contextmanager
def tuning() -> Iterator[Callable[..., Any]]:
    """Makes Ray Tune's run configuration."""
    from ray import tune

    quieten("ray.tune")
    variables = {
        "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
        "TUNE_DISABLE_SIGINT_HANDLER": "1",
        "TUNE_GLOBAL_CHECKPOINT_S": "3600",
    }
    with (
        scratch_storage() as storage,
        environment(variables),
        redirect_stdout(sys.stderr if verbose() else None),
    ):
        yield partial(tune.RunConfig, verbose=int(verbose()), **storage)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Takes a message for the user out of the worker's traceback that Ray wraps it in."""
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while cause is not None:
            # Ray raises a mix of its own class and the original's, which it keeps in `cause`.
            own = getattr(cause, "cause", None)
            if isinstance(own, LpcError):
                raise type(own)(str(own)) from None
            if isinstance(own, OSError):
                raise LpcError(f"{own}; repeat the command to go on from here") from None
            cause = own or cause.__cause__
        raise


def source_rows(sources: list[Source], cpus: int) -> Any:
    """A block for each task: one large source, or enough small ones to be worth starting it.

    The largest come first, so that no long video runs alone at the end.
    """
    import ray.data

    most_bytes = min(TASK_BYTES, sum(source.size or 1 for source in sources) / (4 * cpus))
    tasks: list[list[Source]] = []
    room = -1.0
    for source in sorted(sources, key=lambda source: -source.size):
        if (source.size or 1) > room:
            tasks.append([])
            room = most_bytes
        tasks[-1].append(source)
        room -= source.size or 1
    rows = [{"item": dumps(task)} for task in tasks]
    return ray.data.from_items(rows, override_num_blocks=len(rows))
