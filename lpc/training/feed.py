"""Feeds one worker its batches from the dataset's Parquet files.

A split that fits the buffer is decoded once, and every worker takes its slice of the same shuffled
batches, so the result does not depend on their number. A larger split is streamed: each worker
is dealt some chunks of sources, and shuffles a buffer of them while it loads the next.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from typing import Any

import numpy as np

from lpc.models.network import Example
from lpc.settings import TrainSettings
from lpc.training.group import Group

Chunk = Any  # whatever `load` takes


class Feed:
    def __init__(
        self,
        chunks: list[tuple[Chunk, int]],  # each with its number of examples
        load: Callable[[Chunk], list[Example]],
        settings: TrainSettings,
        group: Group,
        threads: int = 1,
    ) -> None:
        self.chunks, self.load, self.group, self.threads = chunks, load, group, threads
        self.seed = settings.seed
        self.size = sum(count for _, count in chunks)
        self.batch_size = max(group.size, min(settings.batch_size, self.size))
        self.steps = max(1, self.size // self.batch_size)
        sample = load(min(chunks, key=lambda pair: pair[1])[0])
        example_bytes = np.mean([sum(array.nbytes for array in example) for example in sample])
        self.capacity = settings.buffer_mb * 2**20 / example_bytes
        fits = self.size <= self.capacity
        self.resident = self._load_all([chunk for chunk, _ in chunks]) if fits else None

    def shuffled(self, epoch: int) -> Iterator[list[Example]]:
        """Exactly `steps` batches on every worker. The same epoch always gives the same ones."""
        random = np.random.default_rng([self.seed, epoch])
        if self.resident is not None:
            order = np.resize(random.permutation(self.size), (self.steps, self.batch_size))
            for places in order[:, self.group.rank :: self.group.size]:
                yield [self.resident[place] for place in places]
            return
        share = len(range(self.group.rank, self.batch_size, self.group.size))
        dealt = [self.chunks[place] for place in random.permutation(len(self.chunks))]
        share_of_chunks = self._dealt_to_me(dealt) or [dealt[self.group.rank % len(dealt)]]
        # A worker with a little less data than the others goes round again.
        examples = (
            buffer[place]
            for buffer in self._buffers(cycle(self._bufferfuls(share_of_chunks)))
            for place in random.permutation(len(buffer))
        )
        for _ in range(self.steps):
            yield list(islice(examples, share))

    def in_order(self) -> Iterator[list[Example]]:
        """Over all workers together, every example exactly once."""
        if self.resident is not None:
            buffers = iter([self.resident[self.group.rank :: self.group.size]])
        else:
            buffers = self._buffers(iter(self._bufferfuls(self._dealt_to_me(self.chunks))))
        for buffer in buffers:
            for start in range(0, len(buffer), self.batch_size):
                yield buffer[start : start + self.batch_size]

    def _dealt_to_me(self, chunks: list[tuple[Chunk, int]]) -> list[tuple[Chunk, int]]:
        """Deals each chunk to the worker that has least so far."""
        loads = [0] * self.group.size
        mine = []
        for chunk, count in chunks:
            rank = loads.index(min(loads))
            loads[rank] += count
            if rank == self.group.rank:
                mine.append((chunk, count))
        return mine

    def _bufferfuls(self, chunks: list[tuple[Chunk, int]]) -> list[list[Chunk]]:
        bufferfuls: list[list[Chunk]] = []
        room = 0.0
        for chunk, count in chunks:
            if count > room:
                bufferfuls.append([])
                room = self.capacity / 2  # two are in memory at once
            bufferfuls[-1].append(chunk)
            room -= count
        return bufferfuls

    def _buffers(self, bufferfuls: Iterator[list[Chunk]]) -> Iterator[list[Example]]:
        with ThreadPoolExecutor(1) as loader:
            loading = (loader.submit(self._load_all, chunks) for chunks in bufferfuls)
            upcoming = next(loading, None)
            while upcoming is not None:
                buffer, upcoming = upcoming.result(), next(loading, None)
                yield buffer

    def _load_all(self, chunks: list[Chunk]) -> list[Example]:
        with ThreadPoolExecutor(self.threads) as pool:
            return [example for examples in pool.map(self.load, chunks) for example in examples]
