"""Trains in this process, where starting Ray would only give a job the same single worker."""

import ctypes
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch

from lpc.execution import runtime
from lpc.execution.capacity import CORES
from lpc.hardware import best_device
from lpc.models.loading import trainable_class
from lpc.outputs.tensorboard import HistoryLog
from lpc.training.job import Job
from lpc.training.report import Report

# Parameters of glibc's `mallopt`: their values during a training, and afterwards.
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4
MALLOC_PARAMETERS = {M_TRIM_THRESHOLD: (2**30, 2**26), M_MMAP_MAX: (0, 2**16)}
M_MMAP_THRESHOLD, LARGEST_MMAP_THRESHOLD = -3, 2**25


def trains_in_process(job: Job) -> bool:
    """A cluster that is there is always used."""
    kind = trainable_class(job.model)
    gpus = torch.cuda.device_count() if best_device().type == "cuda" else 0
    can_use = gpus if getattr(kind, "splits_batches", False) else 1
    has_members = bool(kind and kind.member)
    return not (runtime.is_available() or has_members or (job.settings.workers or can_use) > 1)


def train_in_process(job: Job, on_report: Callable[[Report], None]) -> None:
    log = HistoryLog(job.run.root)

    def report(progress: Report) -> None:
        log.update(progress.history)
        on_report(progress)

    # The caller may be a notebook, with threads, a seed and a gradient mode of its own.
    threads, device = torch.get_num_threads(), best_device()
    torch.set_num_threads(CORES)
    seed = torch.random.fork_rng([device] * (device.type == "cuda"), device_type="cuda")
    try:
        with keeping_memory(), seed, torch.enable_grad():
            job.fit(device, report)
    finally:
        torch.set_num_threads(threads)
    torch.cuda.empty_cache()
    log.update(job.run.read().training.history)


@contextmanager
def keeping_memory() -> Iterator[None]:
    """What `placement.KEEPS_MEMORY` does for a worker, in a process that has already started."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    glibc = ctypes.CDLL(None)
    # Any call stops glibc from adapting its thresholds, so they are left where it would take them.
    glibc.mallopt(M_MMAP_THRESHOLD, LARGEST_MMAP_THRESHOLD)
    for parameter, (during, _) in MALLOC_PARAMETERS.items():
        glibc.mallopt(parameter, during)
    try:
        yield
    finally:
        for parameter, (_, afterwards) in MALLOC_PARAMETERS.items():
            glibc.mallopt(parameter, afterwards)
        glibc.malloc_trim(0)
