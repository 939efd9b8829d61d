"""Waits for a Ray cluster's resources: never in silence, and never for ever."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from lpc.errors import LpcError, UsageError
from lpc.execution.capacity import Capacity, capacity_of
from lpc.progress import note

WAIT_VARIABLE = "LPC_WAIT_MINUTES"
WAIT_MINUTES = 15  # a new node takes several to start and to install lpc
FIRST_NOTE_SECONDS, NOTE_SECONDS = 20.0, 60.0
QUOTAS = {
    "CPU": "All Standard Spot Instance Requests",
    "GPU": "Running On-Demand G and VT instances",
}

# The clusters in which a wait for GPUs has run out. A job's later stages do not wait again.
_short_of_gpus: set[str] = set()


def acquire(cpus: int = 0, gpus: int = 0) -> Capacity:
    """Waits until that many are free. Gives the nodes there are by then, with the GPUs it got.

    It fails if no CPU comes. The caller decides whether fewer than it asked for will do.
    """
    import ray

    job = ray.get_runtime_context().get_job_id() + ray.get_runtime_context().gcs_address
    if job in _short_of_gpus:
        gpus = min(gpus, int(ray.cluster_resources().get("GPU", 0)))
    wanted = {"CPU": cpus, "GPU": gpus}
    free = ray.available_resources()
    is_free = all(free.get(name, 0) >= count for name, count in wanted.items())
    got = wanted if is_free else _wait_for(wanted)
    if cpus and not got["CPU"]:
        raise LpcError(
            f"no CPU came within {_wait_minutes():g} minutes. {_likely_cause('CPU', 1)} "
            f"Repeat the command when that is mended, or set {WAIT_VARIABLE} to wait longer"
        )
    live = capacity_of(ray.nodes(), may_grow=False, may_be_empty=True)
    for name, count in wanted.items():
        if got[name] < count:
            note(f"going on with {got[name]} of the {count} {name}s that were asked for")
    if got["GPU"] < gpus:
        _short_of_gpus.add(job)
    return replace(live, gpus=got["GPU"], cpus=got["CPU"] if got["CPU"] < cpus else live.cpus)


def _wait_for(wanted: dict[str, int]) -> dict[str, int]:
    """A placement group for each unit makes the autoscaler start nodes, and shows which came."""
    import ray
    from ray.util import placement_group, placement_group_table, remove_placement_group

    groups = {name: [placement_group([{name: 1}]) for _ in range(n)] for name, n in wanted.items()}
    started, noted = time.monotonic(), FIRST_NOTE_SECONDS - NOTE_SECONDS
    try:
        while True:
            got = {
                name: sum(placement_group_table(group)["state"] == "CREATED" for group in asked)
                for name, asked in groups.items()
            }
            waited = time.monotonic() - started
            if got == wanted or waited >= 60 * _wait_minutes():
                return got
            if waited - noted >= NOTE_SECONDS:
                noted = waited
                for name in (name for name in wanted if got[name] < wanted[name]):
                    note(
                        f"waiting for {name}s: {got[name]} of {wanted[name]} after {waited:.0f} s, "
                        f"for up to {_wait_minutes():g} minutes. "
                        + _likely_cause(name, wanted[name])
                    )
            time.sleep(min(1, 0.05 + waited / 10))
    finally:
        for group in (group for asked in groups.values() for group in asked):
            if ray.is_initialized():
                remove_placement_group(group)


def _likely_cause(resource: str, count: float) -> str:
    import ray

    if ray.cluster_resources().get(resource, 0) >= count:
        return "Other work on the cluster is using them; `ray status` shows it."
    return (
        "A node takes a few minutes to start. If none comes, the likely cause is the account's "
        f'quota, which on AWS is "{QUOTAS[resource]}"; `ray status` shows launches that failed.'
    )


def _wait_minutes() -> float:
    try:
        return float(os.environ.get(WAIT_VARIABLE, WAIT_MINUTES))
    except ValueError as error:
        raise UsageError(f"{WAIT_VARIABLE} must be a number: {error}") from None


@contextmanager
def noting_lost_nodes(*resources: str) -> Iterator[None]:
    """For work that is under way: says so whenever no node has one of these resources."""
    import ray

    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(NOTE_SECONDS / 2):
            for name in (name for name in resources if not ray.cluster_resources().get(name)):
                note(f"waiting for a node with a {name}. {_likely_cause(name, 1)}")

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
