"""Feeds one worker its batches from the dataset's Parquet files.

A split that fits the buffer is decoded once, and every worker takes its slice of the same shuffled
batches, so the result does not depend on their number. A larger split is streamed: each worker
has its own stretches of sources, and shuffles a buffer of them while it loads the next.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from typing import Any

import numpy as np

from lpc.models.network import Example
from lpc.settings import TrainSettings
from lpc.training.group import Group

Stretch = Any  # whatever `load` takes


class Feed:
    def __init__(
        self,
        stretches: list[tuple[Stretch, int]],  # each with its number of examples
        load: Callable[[Stretch], list[Example]],
        settings: TrainSettings,
        group: Group,
        threads: int = 1,
    ) -> None:
        self.stretches, self.load, self.group, self.threads = stretches, load, group, threads
        self.seed = settings.seed
        self.size = sum(count for _, count in stretches)
        self.batch_size = max(group.size, min(settings.batch_size, self.size))
        self.steps = max(1, self.size // self.batch_size)
        sample = load(min(stretches, key=lambda pair: pair[1])[0])
        example_bytes = np.mean([sum(array.nbytes for array in example) for example in sample])
        self.capacity = settings.buffer_mb * 2**20 / example_bytes
        fits = self.size <= self.capacity
        self.resident = self._load_all([stretch for stretch, _ in stretches]) if fits else None

    def shuffled(self, epoch: int) -> Iterator[list[Example]]:
        """Exactly `steps` batches on every worker. The same epoch always gives the same ones."""
        random = np.random.default_rng([self.seed, epoch])
        if self.resident is not None:
            order = np.resize(random.permutation(self.size), (self.steps, self.batch_size))
            for places in order[:, self.group.rank :: self.group.size]:
                yield [self.resident[place] for place in places]
            return
        share = len(range(self.group.rank, self.batch_size, self.group.size))
        dealt = [self.stretches[place] for place in random.permutation(len(self.stretches))]
        own = self._own(dealt) or [dealt[self.group.rank % len(dealt)]]
        # A worker with a little less data than the others goes round again.
        examples = (
            buffer[place]
            for buffer in self._buffers(cycle(self._bufferfuls(own)))
            for place in random.permutation(len(buffer))
        )
        for _ in range(self.steps):
            yield list(islice(examples, share))

    def in_order(self) -> Iterator[list[Example]]:
        """Over all workers together, every example exactly once."""
        if self.resident is not None:
            buffers = iter([self.resident[self.group.rank :: self.group.size]])
        else:
            buffers = self._buffers(iter(self._bufferfuls(self._own(self.stretches))))
        for buffer in buffers:
            for start in range(0, len(buffer), self.batch_size):
                yield buffer[start : start + self.batch_size]

    def _own(self, stretches: list[tuple[Stretch, int]]) -> list[tuple[Stretch, int]]:
        """Deals each stretch to the worker that has least so far."""
        loads = [0] * self.group.size
        own = []
        for stretch, count in stretches:
            rank = loads.index(min(loads))
            loads[rank] += count
            if rank == self.group.rank:
                own.append((stretch, count))
        return own

    def _bufferfuls(self, stretches: list[tuple[Stretch, int]]) -> list[list[Stretch]]:
        bufferfuls: list[list[Stretch]] = []
        room = 0.0
        for stretch, count in stretches:
            if count > room:
                bufferfuls.append([])
                room = self.capacity / 2  # two are in memory at once
            bufferfuls[-1].append(stretch)
            room -= count
        return bufferfuls

    def _buffers(self, bufferfuls: Iterator[list[Stretch]]) -> Iterator[list[Example]]:
        with ThreadPoolExecutor(1) as loader:
            loading = (loader.submit(self._load_all, stretches) for stretches in bufferfuls)
            upcoming = next(loading, None)
            while upcoming is not None:
                buffer, upcoming = upcoming.result(), next(loading, None)
                yield buffer

    def _load_all(self, stretches: list[Stretch]) -> list[Example]:
        with ThreadPoolExecutor(self.threads) as pool:
            return [example for examples in pool.map(self.load, stretches) for example in examples]
