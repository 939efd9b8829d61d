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
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from lpc.environment import environment
from lpc.errors import LpcError
from lpc.execution.capacity import Capacity, capacity_of

LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"
PRIVATE = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # the node's address is 127.0.0.1, on Linux too
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled:",
    "RAY_ENABLE_AUTO_CONNECT": "0",  # or a late call from a thread would start a default cluster
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_prestart_worker_first_driver": "0",  # they would lack our runtime_env, and go unused
    # An idle worker is kept for the next task, since a new one spends seconds on imports.
    "RAY_idle_worker_killing_time_threshold_ms": "30000",
    # At Ray's default of 15, any other busy program would take nearly all of the cores.
    "RAY_worker_niceness": "0",
    "RAY_enable_metrics_collection": "0",  # there is no dashboard to show them
    "GLOO_SOCKET_IFNAME": LOOPBACK,
    "NCCL_SOCKET_IFNAME": LOOPBACK,
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


def verbose() -> bool:
    return os.environ.get("LPC_VERBOSE", "0") != "0"


def is_available() -> bool:
    """Whether there is a Ray cluster to use, so that none would have to be started."""
    connected = "ray" in sys.modules and sys.modules["ray"].is_initialized()
    return connected or os.environ.get("RAY_ADDRESS", "local") not in ("", "local")


def is_private() -> bool:
    """Whether the cluster is one that lpc started on this machine."""
    return "LPC_PRIVATE_CLUSTER" in os.environ


@contextmanager
def connected() -> Iterator[Capacity]:
    """Connects to Ray, and gives what its nodes can hold. Nested uses share the outermost."""
    with ExitStack() as stack:
        if not is_available():
            stack.enter_context(_private_ray())
        import ray

        if not ray.is_initialized():
            _init()
            stack.callback(ray.shutdown)
        yield capacity_of(ray.nodes(), may_grow=not is_private())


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
            environment({"RAY_BACKEND_LOG_LEVEL": "fatal"}),
        ):
            os.dup2(nowhere.fileno(), 2)
            ray.init(logging_level=logging.ERROR, log_to_driver=False, **options)
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


@contextmanager
def _private_ray() -> Iterator[None]:
    variables = {"RAY_AUTH_TOKEN": secrets.token_hex(32), **os.environ, **PRIVATE}
    variables["LPC_PRIVATE_CLUSTER"] = "1"
    # The token stays for the life of the process, because Ray reads it only once.
    os.environ["RAY_AUTH_TOKEN"] = variables["RAY_AUTH_TOKEN"]
    with environment(variables), tempfile.TemporaryDirectory() as scratch_home:
        from ray._private import ray_constants

        # Ray skips its cloud probe only if it finds this file in the home folder.
        Path(scratch_home, "ray_bootstrap_config.yaml").write_text("{}")
        workers = {
            "env_vars": {"HOME": str(Path.home())},
            "worker_process_setup_hook": "lpc.garbage.collect_rarely",
        }
        moved_home = {"HOME": scratch_home, "PYTHONUSERBASE": site.getuserbase()}
        # Ray read the environment on import, which may have been before it was set.
        was_enabled, ray_constants.ENABLE_RAY_CLUSTER = ray_constants.ENABLE_RAY_CLUSTER, False
        try:
            with environment(moved_home):
                _init(address="local", include_dashboard=False, runtime_env=workers)
            yield
        finally:
            _shut_down(scratch_home)
            ray_constants.ENABLE_RAY_CLUSTER = was_enabled


def _shut_down(scratch_home: str) -> None:
    """Also ends the node's agents and workers, which would outlive it by 15 s."""
    import psutil
    import ray

    started = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if child.name().startswith("raylet") and child.environ().get("HOME") == scratch_home:
                started += [child, *child.children(recursive=True)]
    ray.shutdown()
    for process in started:
        with suppress(psutil.Error):
            process.kill()


def quieten(library: str) -> None:
    """Ray's libraries set up their logging on import, so call this after importing one."""
    if not verbose():
        logging.getLogger(library).setLevel(logging.CRITICAL)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Takes a message for the user out of the worker's traceback that Ray wraps it in."""
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while cause is not None:
            # Ray raises a mix of its class and the original's, which it keeps in `cause`.
            original = getattr(cause, "cause", None)
            if isinstance(original, LpcError):
                raise type(original)(str(original)) from None
            if isinstance(original, OSError):
                raise LpcError(f"{original}; repeat the command to go on from here") from None
            cause = original or cause.__cause__
        raise


def describe(address: str) -> tuple[Capacity, Capacity]:
    """A cluster as it is, and at its largest. `address` may be that of its dashboard."""
    import ray

    if address.startswith("http"):
        from ray.util.state import list_nodes

        nodes = [
            {
                "Alive": n.state == "ALIVE",
                "Resources": n.resources_total,
                "NodeManagerAddress": n.node_ip,
            }
            for n in list_nodes(address, timeout=5, raise_on_missing_output=False)
        ]
    else:
        with ExitStack() as stack:
            if not ray.is_initialized():
                _init()
                stack.callback(ray.shutdown)
            nodes = ray.nodes()
    now, largest = (
        capacity_of(nodes, grows, may_be_empty=True) for grows in (False, not is_private())
    )
    return now, largest
