"""Runs a training job on Ray Train workers, and passes their reports to the driver."""

import os
import tempfile
import threading
import uuid
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import ray.train
import torch
import torch.distributed as dist
from ray.train import FailureConfig, RunConfig, ScalingConfig
from ray.train.backend import Backend
from ray.train.torch import TorchConfig, TorchTrainer, get_device
from ray.util.queue import Empty, Queue

from lpc.errors import LpcError, UsageError
from lpc.pipelines import runtime
from lpc.records import Report
from lpc.training.job import Job

# A lost worker is replaced, and the group resumes from the run's checkpoint.
MAX_FAILURES = 3


class LoopbackBackend(Backend):
    """Workers on one machine meet through a file. Torch's TCP store listens on every address."""

    share_cuda_visible_devices = True

    def on_start(self, worker_group: Any, backend_config: Any) -> None:
        def join(url: str, backend: str) -> None:
            os.environ["GLOO_SOCKET_IFNAME"] = os.environ["NCCL_SOCKET_IFNAME"] = runtime.LOOPBACK
            context = ray.train.get_context()
            rank, size = context.get_world_rank(), context.get_world_size()
            dist.init_process_group(backend, url, rank=rank, world_size=size)

        if len(worker_group) > 1:
            meeting = os.path.join(tempfile.gettempdir(), f"lpc-{uuid.uuid4().hex}")
            worker_group.execute(join, f"file://{meeting}", backend_config.backend)


class LoopbackConfig(TorchConfig):
    @property
    def backend_cls(self) -> Any:
        return LoopbackBackend


def reports_from(job: Job, cluster: runtime.Cluster) -> Iterator[Report]:
    runtime.quieten("ray.train")
    scaling, threads = _scaling(job, cluster)
    messages = Queue(actor_options={"num_cpus": 0, "scheduling_strategy": "DEFAULT"})

    def work() -> None:
        torch.set_num_threads(threads)
        try:
            job.fit(get_device(), messages.put_nowait)
        except LpcError as error:  # it would only happen again, so Ray must not retry
            messages.put(error)

    # Ray Train keeps its own bookkeeping here. Checkpoints are the loop's, and outlive it.
    scratch = job.run.root / "_ray"
    trainer = TorchTrainer(
        work,
        torch_config=LoopbackConfig() if cluster.on_loopback else TorchConfig(),
        scaling_config=scaling,
        run_config=RunConfig(
            name=uuid.uuid4().hex,
            storage_path=scratch.path,
            storage_filesystem=scratch.filesystem,
            failure_config=FailureConfig(
                max_failures=MAX_FAILURES, controller_failure_limit=MAX_FAILURES
            ),
        ),
    )

    def fit() -> None:
        try:
            trainer.fit()
            messages.put(None)
        except Exception as error:
            messages.put(LpcError(f"training failed; repeat the command to resume it.\n{error}"))

    threading.Thread(target=fit, daemon=True).start()
    try:
        while True:
            with suppress(Empty):
                message = messages.get(timeout=1)
                if isinstance(message, LpcError):
                    raise message
                if message is None:
                    return
                yield message
    finally:
        messages.shutdown(force=True)
        scratch.delete_folder()


def _scaling(job: Job, cluster: runtime.Cluster) -> tuple[ScalingConfig, int]:
    """Refuses a plan that the cluster cannot hold, since Ray would wait for it for ever."""
    room = cluster.gpus or int(cluster.cpus)
    workers = job.settings.workers or min(cluster.gpus or 1, job.settings.batch_size)
    if workers > room:
        unit = "GPU" if cluster.gpus else "CPU"
        raise UsageError(f"each worker needs a {unit}, and there are {room}: lower --workers")
    if workers > job.settings.batch_size:
        raise UsageError(f"{workers} workers cannot share a batch of {job.settings.batch_size}")
    threads = max(1, int(min(cluster.cpus / workers, cluster.cpus_per_node)))
    resources = {"GPU": 1} if cluster.gpus else {"CPU": threads if workers == 1 else 1}
    scaling = ScalingConfig(
        num_workers=workers, use_gpu=bool(cluster.gpus), resources_per_worker=resources
    )
    return scaling, threads
