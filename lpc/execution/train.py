"""Runs a training job on Ray Train workers, and passes their reports to the driver."""

import json
import os
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import ray.train
import torch
from ray.actor import ActorHandle
from ray.train import (
    Checkpoint,
    CheckpointUploadMode,
    FailureConfig,
    RunConfig,
    ScalingConfig,
    TrainingFailedError,
)
from ray.train.torch import TorchTrainer
from ray.train.v2._internal.execution.callback import ControllerCallback
from ray.util.queue import Empty, Queue

from lpc.environment import environment
from lpc.errors import LpcError, UsageError
from lpc.execution import runtime
from lpc.execution.capacity import Capacity
from lpc.execution.experiments import scratch_storage
from lpc.execution.gpus import inspect_card
from lpc.execution.members import reports_from_members
from lpc.execution.placement import near_driver, worker_environment
from lpc.execution.task import STOP_SECONDS, TaskFailedError, reports_from_task
from lpc.execution.torch_backend import DeviceConfig, worker_device
from lpc.execution.waiting import acquire, noting_lost_nodes
from lpc.models.loading import trainable_class
from lpc.outputs.tensorboard import HistoryLog
from lpc.progress import note
from lpc.training.job import Job
from lpc.training.report import Report

MOST_FAILURES_IN_A_ROW = 3  # with no new checkpoint between them
START_NOTE_SECONDS = 50
STARTED = "started"
RESTARTED = "a training worker was lost or failed; going on from the last checkpoint"
# Unless the user has set them.
TRAIN_VARIABLES = {
    # The default is a minute. Starting a node and installing on it takes longer.
    "RAY_TRAIN_WORKER_GROUP_START_TIMEOUT_S": "1800",
    "RAY_TRAIN_HEALTH_CHECK_INTERVAL_S": "0.5",  # also how soon the end is noticed
    "RAY_TRAIN_ENABLE_PREEMPTION_WATCHER": "0",  # one more process, whose news lpc never reads
}


def reports_of(job: Job, capacity: Capacity, as_task: bool = False) -> Generator[Report]:
    """Trains on the given share of a cluster, and keeps the TensorBoard log up to date.

    A job that has one worker may run `as_task`, which starts sooner than Ray Train.
    """
    kind, log = trainable_class(job.model), HistoryLog(job.run.root)
    has_members = kind and kind.member
    with closing(
        reports_from_members(job, capacity) if has_members else _resuming(job, capacity, as_task)
    ) as reports:
        for report in reports:
            log.update(report.history)
            yield report
    log.update(job.run.read().training.history)


def training_capacity(planned: Capacity, workers: int | None, most_gpus: int) -> Capacity:
    """Waits for what a training wants of a cluster, and gives what it may use.

    `workers` is a number that the user chose. Otherwise any number of GPUs will do, or none.
    """
    if (workers or 0) > (planned.gpus or planned.cpus) and not runtime.is_private():
        return planned  # it is refused at once
    if planned.gpus:
        live = acquire(gpus=min(planned.gpus, workers or most_gpus))
        # Only this machine is asked, since a cluster's GPUs are declared by whoever set it up.
        if live.gpus and (not runtime.is_private() or inspect_card().device == "cuda"):
            return live
    return acquire(cpus=min(workers or 1, int(planned.cpus)))


def _resuming(job: Job, capacity: Capacity, as_task: bool) -> Generator[Report]:
    """Ray Train restarts a group that loses a worker, and the loop resumes from its checkpoint.

    Ray counts failures over a whole training, and keeps the number of workers. So a training that
    is still advancing is started anew here, as is one that may have to make do with fewer GPUs.
    """
    runtime.quieten("ray.train")
    job.spec()
    failures = 0
    while True:
        may_shrink = not job.settings.workers and capacity.gpus > 1
        restarts = 0 if may_shrink or as_task else MOST_FAILURES_IN_A_ROW
        saved = job.run.checkpoint.info().mtime_ns
        try:
            yield from (
                reports_from_task(job, capacity) if as_task else _fit(job, capacity, restarts)
            )
            return
        except (TrainingFailedError, TaskFailedError) as error:
            has_advanced = job.run.checkpoint.info().mtime_ns != saved
            failures = 1 if has_advanced else failures + 1 + restarts
            if failures > MOST_FAILURES_IN_A_ROW:
                raise LpcError(f"training failed; repeat the command to resume.\n{error}") from None
            note(RESTARTED)
        # A node may be gone for good.
        capacity = training_capacity(capacity, job.settings.workers, capacity.gpus)


def _train_on_worker(job: Job, threads: int, messages: Queue, pointer: Checkpoint) -> None:
    is_first = ray.train.get_context().get_world_rank() == 0

    def report(progress: Report) -> None:
        if is_first:
            messages.put_nowait(progress)
        losses = progress.history[-1] if progress.history else {}
        ray.train.report(
            {"progress": progress.share, "epochs": len(progress.history), **losses},
            pointer if progress.has_new_checkpoint else None,
            checkpoint_upload_mode=CheckpointUploadMode.NO_UPLOAD,
        )

    torch.set_num_threads(threads)
    if is_first:
        messages.put(STARTED)
    try:
        job.fit_as_worker(worker_device(), report)
    except LpcError as error:  # it would only happen again
        messages.put(error)


def _pointer(storage: dict[str, str], job: Job) -> Checkpoint:
    """Ray Train's checkpoint only names the run's, which outlives the job and needs no Ray."""
    folder = Path(storage["storage_path"], storage["name"], "checkpoint")
    folder.mkdir(parents=True)
    (folder / "pointer.json").write_text(json.dumps({"uri": job.run.checkpoint.uri}))
    return Checkpoint.from_directory(folder)


class SendsController(ControllerCallback):
    """Ray Train can be stopped only from the main thread, or else by ending its controller."""

    def __init__(self, messages: Queue) -> None:
        self.messages = messages

    def after_controller_start(self, train_run_context: Any) -> None:
        # Twice, since a `get` that was interrupted still takes the next message.
        self.messages.put_nowait_batch([ray.get_runtime_context().current_actor] * 2)


def _fit(job: Job, capacity: Capacity, restarts: int) -> Iterator[Report]:
    scaling, threads = _scaling(job, capacity)
    options = {"num_cpus": 0, "scheduling_strategy": "DEFAULT", "resources": near_driver()}
    messages = Queue(actor_options=options)  # `fit` gives nothing until it ends
    failures: list[Exception] = []

    def fit(trainer: TorchTrainer) -> None:
        try:
            trainer.fit()
        except Exception as error:
            failures.append(error)
        with suppress(Exception):  # the queue is gone if its reader has left
            messages.put(None)

    with scratch_storage() as storage, environment({**TRAIN_VARIABLES, **os.environ}):
        pointer = _pointer(storage, job)
        trainer = TorchTrainer(
            lambda: _train_on_worker(job, threads, messages, pointer),
            torch_config=DeviceConfig(on_loopback=capacity.on_loopback),
            scaling_config=scaling,
            run_config=RunConfig(
                failure_config=FailureConfig(max_failures=restarts, controller_failure_limit=0),
                callbacks=[SendsController(messages)],
                worker_runtime_env=worker_environment(capacity),
                **storage,
            ),
        )
        fitting = threading.Thread(target=fit, args=[trainer], daemon=True)
        fitting.start()
        controller, has_started = None, False
        try:
            with noting_lost_nodes(capacity.unit):
                for message in _until_end(messages):
                    if isinstance(message, LpcError):
                        raise message
                    if isinstance(message, ActorHandle):
                        controller = message
                    elif message != STARTED:
                        yield message
                    elif has_started:
                        note(RESTARTED)
                    has_started |= message == STARTED
        except BaseException:
            # A thread that is still in Ray when Ray shuts down ends the process, with no message.
            with suppress(Exception):
                ray.kill(controller or messages.get(timeout=STOP_SECONDS))
            fitting.join(STOP_SECONDS)
            raise
        finally:
            messages.shutdown(force=True)
    if failures:
        raise failures[0]


def _until_end(messages: Queue) -> Iterator[Any]:
    """Says so if the workers have not started, which Ray would wait for in silence."""
    patience: float | None = START_NOTE_SECONDS
    while True:
        try:
            message = messages.get(timeout=patience)
        except Empty:
            note("waiting for the training workers to start; `ray status` shows what they lack")
            continue
        if message is None:
            return
        patience = None
        yield message


def _scaling(job: Job, capacity: Capacity) -> tuple[ScalingConfig, int]:
    """Refuses a plan that the cluster cannot hold, since Ray would wait for it for ever."""
    workers = job.settings.workers or min(capacity.gpus or 1, job.settings.batch_size)
    if workers > capacity.room:
        raise UsageError(
            f"each worker needs a {capacity.unit}, and there are {capacity.room}: lower --workers"
        )
    if workers > job.settings.batch_size:
        raise UsageError(f"{workers} workers cannot share a batch of {job.settings.batch_size}")
    threads = capacity.threads_each(workers)
    resources = {"GPU": 1} if capacity.gpus else {"CPU": threads if workers == 1 else 1}
    scaling = ScalingConfig(
        num_workers=workers, use_gpu=bool(capacity.gpus), resources_per_worker=resources
    )
    return scaling, threads
