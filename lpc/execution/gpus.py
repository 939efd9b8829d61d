"""What a cluster's GPUs are good for. Ray counts any that it finds, whether or not torch can."""

import math
import os
from typing import Any, NamedTuple

from lpc.environment import DEVICE_VARIABLE
from lpc.progress import note

# A model with smaller weights is done on a core before a GPU's node would have started.
LEAST_WEIGHT_BYTES = 200 * 10**6
# A process needs its weights and half as much again, and then its CUDA context and activations.
MEMORY_PER_WEIGHT, PROCESS_BYTES = 1.5, 1.5 * 10**9
MOST_SHARERS = 8

# Ray leaves a node's GPUs visible to a worker that asked for none.
ON_CPU: dict[str, Any] = {"runtime_env": {"env_vars": {DEVICE_VARIABLE: "cpu"}}}


class Card(NamedTuple):
    device: str  # as torch names it: "cpu" if it cannot use the card
    memory: int


def inspect_card() -> Card:
    """Asks torch, on a node that has a GPU."""
    import ray

    def inspect() -> tuple[str, int]:
        from lpc.hardware import best_device, device_bytes

        return best_device().type, device_bytes(best_device())

    card = Card(*ray.get(ray.remote(num_cpus=0, num_gpus=1)(inspect).remote()))
    if card.device == "cpu" and DEVICE_VARIABLE not in os.environ:
        note("Ray counts a GPU that torch cannot use, so the CPUs do the work; see `lpc doctor`")
    return card


def wants_gpu(weight_bytes: float) -> bool:
    return weight_bytes >= LEAST_WEIGHT_BYTES


def sharers(weight_bytes: float, card: Card) -> int:
    """How many copies of a model fit on a card. One of unknown size has a card to itself."""
    if math.isinf(weight_bytes):
        return int(card.memory > 0)
    fitting = int(card.memory // (MEMORY_PER_WEIGHT * weight_bytes + PROCESS_BYTES))
    return min(MOST_SHARERS, fitting or int(weight_bytes + PROCESS_BYTES <= card.memory))
