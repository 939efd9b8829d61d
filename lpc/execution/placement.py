"""Options that say where a Ray task or actor runs, and in what environment."""

from typing import Any

from lpc.execution.capacity import Capacity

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


def worker_environment(capacity: Capacity) -> dict[str, Any]:
    """For a training worker. One that was given no GPU must not take another's CUDA card."""
    hidden = {} if capacity.gpus else {"CUDA_VISIBLE_DEVICES": ""}
    return {"env_vars": KEEPS_MEMORY["env_vars"] | hidden}
