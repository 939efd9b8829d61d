"""Joins the Ray cluster that a job was sent to, or starts a private one on this machine.

Left to its defaults, a Ray head binds the machine's outward address and asks cloud metadata
services where it is, even with usage statistics off. The private cluster does neither.
"""

import logging
import os
import secrets
import site
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from pickle import dumps
from typing import Any
from unittest.mock import patch

from lpc.errors import LpcError
from lpc.records import Source
from lpc.storage.location import Location

TASK_BYTES = 8 * 2**20
BLOCK_BYTES = 256 * 2**10
LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"
PRIVATE = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # the node's address is 127.0.0.1, on Linux too
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled:",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_prestart_worker_first_driver": "0",  # they would lack our runtime_env, and go unused
    "GLOO_SOCKET_IFNAME": LOOPBACK,
    "NCCL_SOCKET_IFNAME": LOOPBACK,
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


@dataclass(frozen=True)
class Cluster:
    cpus: float
    gpus: int
    cpus_per_node: float  # on the largest node
    on_loopback: bool


def verbose() -> bool:
    return os.environ.get("LPC_VERBOSE", "0") != "0"


def has_cluster() -> bool:
    """Whether there is a cluster to use, so that none would have to be started."""
    connected = "ray" in sys.modules and sys.modules["ray"].is_initialized()
    return connected or os.environ.get("RAY_ADDRESS", "local") not in ("", "local")


@contextmanager
def cluster() -> Iterator[Cluster]:
    """The cluster for a stage. Nested uses share the outermost one."""
    with ExitStack() as stack:
        if not has_cluster():
            stack.enter_context(_private_cluster())
        import ray

        if not ray.is_initialized():
            _init()
            stack.callback(ray.shutdown)
        nodes = [node for node in ray.nodes() if node["Alive"]]
        resources = ray.cluster_resources()
        yield Cluster(
            cpus=resources.get("CPU", 0),
            gpus=int(resources.get("GPU", 0)),
            cpus_per_node=max(node["Resources"].get("CPU", 0) for node in nodes),
            on_loopback=all(node["NodeManagerAddress"].startswith("127.") for node in nodes),
        )


def _init(**options: Any) -> None:
    import ray

    if verbose():
        ray.init(**options)
        return
    # Ray's C++ side logs mere advice as errors. Told not to, it announces that on descriptor 2.
    stderr = os.dup(2)
    try:
        with (
            open(os.devnull, "wb") as nowhere,
            patch.dict(os.environ, RAY_BACKEND_LOG_LEVEL="fatal"),
        ):
            os.dup2(nowhere.fileno(), 2)
            ray.init(logging_level=logging.ERROR, log_to_driver=False, **options)
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


@contextmanager
def _private_cluster() -> Iterator[None]:
    environment = {"RAY_AUTH_TOKEN": secrets.token_hex(32), **os.environ, **PRIVATE}
    # The token stays for the life of the process, because Ray reads it only once.
    os.environ["RAY_AUTH_TOKEN"] = environment["RAY_AUTH_TOKEN"]
    with patch.dict(os.environ, environment), tempfile.TemporaryDirectory() as scratch_home:
        import ray

        # Ray skips its cloud probe only if it finds this file in the home folder.
        Path(scratch_home, "ray_bootstrap_config.yaml").write_text("{}")
        real_home = {"HOME": str(Path.home())}
        moved_home = {"HOME": scratch_home, "PYTHONUSERBASE": site.getuserbase()}
        # Ray read the environment on import, which may have been before it was set.
        with patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False):
            with patch.dict(os.environ, moved_home):
                _init(address="local", include_dashboard=False, runtime_env={"env_vars": real_home})
            try:
                yield
            finally:
                ray.shutdown()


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
    with DataContext.current(context):
        yield


@contextmanager
def tuning(folder: Location) -> Iterator[Callable[..., Any]]:
    """Makes Ray Tune's run configuration. Its own files are scratch, and go when it is done."""
    from ray import tune

    quieten("ray.tune")
    scratch = folder / "_ray"
    environment = {
        "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
        "TUNE_DISABLE_SIGINT_HANDLER": "1",
        "TUNE_GLOBAL_CHECKPOINT_S": "3600",
    }
    try:
        with (
            patch.dict(os.environ, environment),
            redirect_stdout(sys.stderr if verbose() else None),
        ):
            storage = {"storage_path": scratch.path, "storage_filesystem": scratch.filesystem}
            yield partial(
                tune.RunConfig, name=secrets.token_hex(8), verbose=int(verbose()), **storage
            )
    finally:
        scratch.delete_folder()


@contextmanager
def plain_errors() -> Iterator[None]:
    """Takes a message for the user out of the worker's traceback that Ray wraps it in."""
    from ray.exceptions import RayTaskError

    try:
        yield
    except RayTaskError as error:
        if isinstance(error.cause, LpcError):
            raise type(error.cause)(str(error.cause)) from None
        raise


def source_rows(sources: list[Source], cpus: int) -> Any:
    """A block for each task: one large source, or enough small ones to be worth starting it.

    The largest come first, so that no long video runs alone at the end.
    """
    import ray.data

    most_bytes = min(TASK_BYTES, sum(source.size for source in sources) / (4 * cpus))
    tasks: list[list[Source]] = []
    room = -1.0
    for source in sorted(sources, key=lambda source: -source.size):
        if source.size > room:
            tasks.append([])
            room = most_bytes
        tasks[-1].append(source)
        room -= source.size
    rows = [{"item": dumps(task)} for task in tasks]
    return ray.data.from_items(rows, override_num_blocks=len(rows))
