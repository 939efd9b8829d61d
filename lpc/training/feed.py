"""Feeds one worker its batches from the dataset's Parquet files.

A split that fits the buffer is decoded once, and every worker takes its slice of the same shuffled
batches, so the result does not depend on their number. A larger split is streamed: each worker
has its own sources, and shuffles a buffer of them while it loads the next.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

import numpy as np

from lpc.models.network import Example
from lpc.records import SourceRow
from lpc.settings import TrainSettings
from lpc.training.group import Group


class Feed:
    def __init__(
        self,
        sources: list[tuple[SourceRow, int]],  # each with its number of examples
        load: Callable[[SourceRow], list[Example]],
        settings: TrainSettings,
        group: Group,
        threads: int = 1,
    ) -> None:
        self.sources, self.load, self.group, self.threads = sources, load, group, threads
        self.seed = settings.seed
        self.size = sum(count for _, count in sources)
        self.batch_size = max(group.size, min(settings.batch_size, self.size))
        self.steps = max(1, self.size // self.batch_size)
        sample = load(min(sources, key=lambda pair: pair[1])[0])
        example_bytes = np.mean([sum(array.nbytes for array in example) for example in sample])
        self.capacity = settings.buffer_mb * 2**20 / example_bytes
        fits = self.size <= self.capacity
        self.resident = self._load_all([source for source, _ in sources]) if fits else None

    def shuffled(self, epoch: int) -> Iterator[list[Example]]:
        """Exactly `steps` batches on every worker. The same epoch always gives the same ones."""
        random = np.random.default_rng([self.seed, epoch])
        if self.resident is not None:
            order = np.resize(random.permutation(self.size), (self.steps, self.batch_size))
            for places in order[:, self.group.rank :: self.group.size]:
                yield [self.resident[place] for place in places]
            return
        share = len(range(self.group.rank, self.batch_size, self.group.size))
        dealt = [self.sources[place] for place in random.permutation(len(self.sources))]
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
            buffers = self._buffers(iter(self._bufferfuls(self._own(self.sources))))
        for buffer in buffers:
            for start in range(0, len(buffer), self.batch_size):
                yield buffer[start : start + self.batch_size]

    def _own(self, sources: list[tuple[SourceRow, int]]) -> list[tuple[SourceRow, int]]:
        """Deals each source to the worker that has least so far."""
        loads = [0] * self.group.size
        own = []
        for source, count in sources:
            rank = loads.index(min(loads))
            loads[rank] += count
            if rank == self.group.rank:
                own.append((source, count))
        return own

    def _bufferfuls(self, sources: list[tuple[SourceRow, int]]) -> list[list[SourceRow]]:
        bufferfuls: list[list[SourceRow]] = []
        room = 0.0
        for source, count in sources:
            if count > room:
                bufferfuls.append([])
                room = self.capacity / 2  # two are in memory at once
            bufferfuls[-1].append(source)
            room -= count
        return bufferfuls

    def _buffers(self, bufferfuls: Iterator[list[SourceRow]]) -> Iterator[list[Example]]:
        with ThreadPoolExecutor(1) as loader:
            loading = (loader.submit(self._load_all, sources) for sources in bufferfuls)
            upcoming = next(loading, None)
            while upcoming is not None:
                buffer, upcoming = upcoming.result(), next(loading, None)
                yield buffer

    def _load_all(self, sources: list[SourceRow]) -> list[Example]:
        with ThreadPoolExecutor(self.threads) as pool:
            return [example for examples in pool.map(self.load, sources) for example in examples]
