"""Runs a training job on Ray Train workers, and passes their reports to the driver."""

import os
import tempfile
import threading
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import astuple
from typing import Any

import ray.train
import torch
import torch.distributed as dist
from ray.train import FailureConfig, RunConfig, ScalingConfig, TrainingFailedError
from ray.train.backend import Backend
from ray.train.torch import TorchConfig, TorchTrainer, get_device
from ray.util.queue import Queue

from lpc.environment import environment
from lpc.errors import LpcError, UsageError
from lpc.pipelines import runtime, wiring
from lpc.pipelines.capacity import Cluster
from lpc.progress import note
from lpc.records import Report
from lpc.storage.dataset import METADATA
from lpc.storage.run import PLAN
from lpc.training.job import Job

MOST_FAILURES_IN_A_ROW = 3  # with no new checkpoint between them
# Unless the user has set them.
TRAIN_VARIABLES = {
    # The default is a minute. Starting a node and installing on it takes longer.
    "RAY_TRAIN_WORKER_GROUP_START_TIMEOUT_S": "1800",
    "RAY_TRAIN_HEALTH_CHECK_INTERVAL_S": "0.5",  # also how soon the end is noticed
    "RAY_TRAIN_ENABLE_PREEMPTION_WATCHER": "0",  # one more process, whose news lpc never reads
}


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


def reports_from(job: Job, cluster: Cluster) -> Iterator[Report]:
    """A group that loses a worker starts again from the checkpoint, for as long as that helps."""
    wiring.quieten("ray.train")
    failures = 0
    while True:
        saved = job.run.checkpoint.info().mtime_ns
        try:
            yield from _one_group(job, cluster)
            return
        except TrainingFailedError as error:
            failures = 1 + failures * (job.run.checkpoint.info().mtime_ns == saved)
            if failures > MOST_FAILURES_IN_A_ROW:
                raise LpcError(f"training failed; repeat the command to resume.\n{error}") from None
            note("a training worker was lost or failed; going on from the last checkpoint")
        with runtime.cluster() as now:  # a node may be gone for good
            if not job.settings.workers and bool(now.gpus) == bool(cluster.gpus):
                cluster = Cluster(*map(min, astuple(cluster), astuple(now), strict=True))


def _one_group(job: Job, cluster: Cluster) -> Iterator[Report]:
    scaling, threads = _scaling(job, cluster)
    options = {"num_cpus": 0, "scheduling_strategy": "DEFAULT", "resources": wiring.near_driver()}
    messages = Queue(actor_options=options)

    def work() -> None:
        torch.set_num_threads(threads)
        try:
            for file in (job.run.root / PLAN, job.dataset.root / METADATA):
                file.require_shared()
            if not job.is_done():  # a worker can be lost just after the work is
                job.fit(get_device(), messages.put_nowait)
        except LpcError as error:  # it would only happen again
            messages.put(error)

    def fit(trainer: TorchTrainer) -> None:
        try:
            trainer.fit()
        except Exception as error:
            failures.append(error)
        with suppress(Exception):  # the queue is gone if its reader has left
            messages.put(None)

    failures: list[Exception] = []
    with (
        wiring.scratch_storage() as storage,
        environment({**TRAIN_VARIABLES, **os.environ}),
    ):
        trainer = TorchTrainer(
            work,
            torch_config=LoopbackConfig() if cluster.on_loopback else TorchConfig(),
            scaling_config=scaling,
            run_config=RunConfig(
                failure_config=FailureConfig(controller_failure_limit=0),
                worker_runtime_env=wiring.KEEPS_MEMORY,
                **storage,
            ),
        )
        threading.Thread(target=fit, args=[trainer], daemon=True).start()
        try:
            for message in iter(messages.get, None):
                if isinstance(message, LpcError):
                    raise message
                yield message
        finally:
            messages.shutdown(force=True)
    if failures:
        raise failures[0]


def _scaling(job: Job, cluster: Cluster) -> tuple[ScalingConfig, int]:
    """Refuses a plan that the cluster cannot hold, since Ray would wait for it for ever."""
    workers = job.settings.workers or min(cluster.gpus or 1, job.settings.batch_size)
    if workers > cluster.room:
        raise UsageError(
            f"each worker needs a {cluster.unit}, and there are {cluster.room}: lower --workers"
        )
    if workers > job.settings.batch_size:
        raise UsageError(f"{workers} workers cannot share a batch of {job.settings.batch_size}")
    threads = cluster.threads_each(workers)
    resources = {"GPU": 1} if cluster.gpus else {"CPU": threads if workers == 1 else 1}
    scaling = ScalingConfig(
        num_workers=workers, use_gpu=bool(cluster.gpus), resources_per_worker=resources
    )
    return scaling, threads
