"""What a cluster has, or can grow to. Work is planned for that, so that it can start from zero."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import yaml

from lpc.errors import UsageError

# `ray up` leaves its config here on the head. Ray has no call that tells how far it can scale.
LAUNCHED_WITH = "~/ray_bootstrap_config.yaml"

CORES: int = joblib.cpu_count()  # of this machine. Like Ray's count, it heeds a container's quota.

Resources = dict[str, float]


@dataclass(frozen=True)
class Capacity:
    cpus: float
    gpus: int
    cpus_per_node: float  # on the largest node
    on_loopback: bool

    @property
    def unit(self) -> str:
        """What a training worker needs one of."""
        return "GPU" if self.gpus else "CPU"

    @property
    def room(self) -> int:
        """For training workers."""
        return self.gpus or max(1, int(self.cpus))

    def threads_each(self, workers: int) -> int:
        return max(1, int(min(self.cpus / workers, self.cpus_per_node)))


def capacity_of(
    nodes: list[dict[str, Any]], may_grow: bool, may_be_empty: bool = False
) -> Capacity:
    """`nodes` are as `ray.nodes()` gives them."""
    alive = [node for node in nodes if node["Alive"]]
    now = [node["Resources"] for node in alive]
    possible = nodes_allowed(_config()) if may_grow else []

    def most(resource: str) -> float:
        return float(max(sum(node.get(resource, 0) for node in each) for each in (now, possible)))

    if not most("CPU") and not may_be_empty:
        raise UsageError(
            "the cluster has no CPUs; if it scales from zero, describe its nodes in a file that "
            "LPC_CLUSTER_CONFIG names"
        )
    return Capacity(
        cpus=most("CPU"),
        gpus=int(most("GPU")),
        cpus_per_node=max(node.get("CPU", 0) for node in (*now, *possible)),
        on_loopback=all(node["NodeManagerAddress"].startswith("127.") for node in alive),
    )


def nodes_allowed(config: dict[str, Any]) -> list[Resources]:
    """The nodes of a cluster launcher's config at its largest, those with GPUs first."""
    types = config.get("available_node_types", {})
    head = config.get("head_node_type")
    limit = config.get("max_workers")
    workers = [
        node_type.get("resources", {})
        for name, node_type in types.items()
        for _ in range(node_type.get("max_workers", 0 if name == head else limit or 0))
    ]
    workers.sort(key=lambda node: -node.get("GPU", 0))
    return [*workers[:limit], types.get(head, {}).get("resources", {})]


def _config() -> dict[str, Any]:
    named = os.environ.get("LPC_CLUSTER_CONFIG")
    file = Path(named or LAUNCHED_WITH).expanduser()
    try:
        return dict(yaml.safe_load(file.read_bytes()) or {}) if named or file.exists() else {}
    except (OSError, ValueError, TypeError, yaml.YAMLError) as error:
        raise UsageError(f"cannot read the cluster's config {file}: {error}") from error


def threads_per_task(cores: float, tasks: int) -> int:
    """For a decoder. With few tasks, each may use some of the idle cores."""
    return max(1, min(8, int(cores) // tasks // 2))
