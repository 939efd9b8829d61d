"""Trains a job that has one worker as a Ray task.

Ray Train starts new processes for each group, and they spend seconds on imports. A task takes a
process that is already there, which matters when many small jobs follow each other.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any

import ray
import torch
from ray.exceptions import RayError

from lpc.errors import LpcError
from lpc.execution.capacity import Capacity
from lpc.execution.placement import worker_environment
from lpc.execution.waiting import noting_lost_nodes
from lpc.hardware import best_device
from lpc.training.job import Job
from lpc.training.report import Report

STOP_SECONDS, POLL_SECONDS = 15, 0.1


class TaskFailedError(Exception):
    """Its process was lost, or it raised something that might not happen again."""


def training_task(
    function: Callable[..., Any], capacity: Capacity, threads: int, retries: int
) -> Any:
    resources = {"num_gpus": 1, "num_cpus": 0} if capacity.gpus else {"num_cpus": threads}
    options = {"scheduling_strategy": "DEFAULT", "runtime_env": worker_environment(capacity)}
    return ray.remote(max_retries=retries, **options, **resources)(function)


def reports_from_task(job: Job, capacity: Capacity) -> Iterator[Report]:
    threads = capacity.threads_each(1)
    # Ray could retry it only if it gave the same reports each time.
    messages = training_task(_fit, capacity, threads, retries=0).remote(job, threads)
    try:
        with noting_lost_nodes(capacity.unit):
            for message in map(ray.get, messages):
                if isinstance(message, LpcError):
                    raise message
                yield message
    except RayError as error:
        raise TaskFailedError(str(error)) from None
    finally:
        with suppress(RayError):  # so that it writes nothing more to its run
            ray.cancel(messages)
            ray.wait([messages.completed()], timeout=STOP_SECONDS)


def _fit(job: Job, threads: int) -> Iterator[Report | LpcError]:
    reports, is_cancelled = SimpleQueue[Report](), Event()

    def report(progress: Report) -> None:
        if is_cancelled.is_set():
            raise CancelledError
        reports.put(progress)

    def fit() -> None:
        torch.set_num_threads(threads)
        job.fit_as_worker(best_device(), report)

    with ThreadPoolExecutor(1) as pool:
        try:
            fitting = pool.submit(fit)
            while not (fitting.done() and reports.empty()):
                with suppress(Empty):  # Ray cannot cancel a task that waits without end
                    yield reports.get(timeout=POLL_SECONDS)
            fitting.result()
        except LpcError as error:  # it would only happen again
            yield error
        finally:
            is_cancelled.set()
