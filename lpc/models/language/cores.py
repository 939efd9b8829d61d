"""Keeps a local model to the cores that other jobs leave free.

A token is thousands of small operations, and at the end of each, its threads spin until all have
arrived. When one of them has been put off its core, that takes four times the CPU time.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil
import torch

# The system counts CPU time in hundredths of a second, so a shorter sample says little.
LEAST_SAMPLE_SECONDS = 0.5


class FreeCores:
    def __init__(self) -> None:
        everywhere = range(os.cpu_count() or 1)
        self.cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else everywhere
        self.count, self.sample = len(self.cores), self._sample()

    @contextmanager
    def only(self) -> Iterator[None]:
        """Within it, torch has no more threads than there were free cores since the last time."""
        (then, earlier), (now, spare) = self.sample, self._sample()
        if now - then >= LEAST_SAMPLE_SECONDS:
            self.count, self.sample = max(1, round((spare - earlier) / (now - then))), (now, spare)
        threads = torch.get_num_threads()
        torch.set_num_threads(min(threads, self.count))
        try:
            yield
        finally:
            torch.set_num_threads(threads)

    def _sample(self) -> tuple[float, float]:
        """The time, and the seconds that the cores have been idle or at work for this job."""
        times = enumerate(psutil.cpu_times(percpu=True))
        spare = sum(
            core.idle + getattr(core, "iowait", 0) for number, core in times if number in self.cores
        )
        for process in (this := psutil.Process(), *this.children()):
            with suppress(psutil.Error):
                spare += sum(process.cpu_times()[:4])
        return time.monotonic(), spare
