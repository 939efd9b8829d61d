"""How Ray Train's workers find their device and each other."""

import os
import tempfile
import uuid
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import ray.train
import torch
import torch.distributed as dist
from ray.train.torch import TorchConfig, get_device
from ray.train.torch.config import _TorchBackend

from lpc.execution import runtime
from lpc.hardware import best_device


class DeviceBackend(_TorchBackend):
    """Ray would take NCCL for any worker that holds a GPU, even one that torch cannot use."""

    def on_start(self, worker_group: Any, backend_config: Any) -> None:
        def join(url: str, backend: str) -> None:
            os.environ["GLOO_SOCKET_IFNAME"] = os.environ["NCCL_SOCKET_IFNAME"] = runtime.LOOPBACK
            context = ray.train.get_context()
            rank, size = context.get_world_rank(), context.get_world_size()
            dist.init_process_group(backend, url, rank=rank, world_size=size)

        if len(worker_group) == 1:
            return
        on_cuda = all(worker_group.execute(lambda: best_device().type == "cuda"))
        backend = "nccl" if on_cuda else "gloo"
        if not backend_config.on_loopback:
            super().on_start(worker_group, replace(backend_config, backend=backend))
            return
        # Workers on one machine meet through a file. Torch's TCP store listens on every address.
        meeting = Path(tempfile.gettempdir(), f"lpc-{uuid.uuid4().hex}")
        worker_group.execute(join, meeting.as_uri(), backend)

    def on_shutdown(self, worker_group: Any, backend_config: Any) -> None:
        """The workers end with their group, so there is nothing to free."""


@dataclass
class DeviceConfig(TorchConfig):
    on_loopback: bool = False

    @property
    def backend_cls(self) -> Any:
        return DeviceBackend

    @property
    def train_func_context(self) -> Any:
        return nullcontext  # `worker_device` sets the device


def worker_device() -> torch.device:
    device = best_device()
    if device.type == "cuda":
        torch.cuda.set_device(device := get_device())
    # Gloo cannot reduce tensors on MPS.
    return torch.device("cpu") if device.type == "mps" and dist.is_initialized() else device
