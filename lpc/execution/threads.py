"""Ingest's stages on threads, for input that is done before Ray would pay for its start.

Decoders run in child processes and torch releases the GIL, so every core is still used.
"""

import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import chain, takewhile
from queue import Empty, Queue

from lpc.execution.capacity import CORES, threads_per_task
from lpc.ingestion.commit.publishing import publish
from lpc.ingestion.driver import Executor
from lpc.ingestion.parts import Part, unread
from lpc.ingestion.stages.stage import IngestJob, Stage, StageRunner
from lpc.records import Source

QUEUED_PARTS = 16


@contextmanager
def on_threads() -> Iterator[Executor]:
    with ThreadPoolExecutor() as pool:
        yield Executor(CORES, _run, lambda *work: pool.submit(publish, *work))


def _through(runners: Sequence[StageRunner], part: Part) -> Iterable[Part]:
    parts: Iterable[Part] = [part]
    for runner in runners:
        parts = chain.from_iterable(map(runner, parts))
    return parts


def _run(stages: list[Stage], sources: list[Source], job: IngestJob) -> Generator[Part]:
    """The stages before the first model run on every core, and the rest in the calling thread."""
    early = list(takewhile(lambda stage: stage.resource == "cpu", stages))
    models = [StageRunner(stage, job, CORES) for stage in stages[len(early) :]]
    waiting = deque(sorted(sources, key=lambda source: source.size))
    parts: Queue[Part | Exception | None] = Queue(QUEUED_PARTS)
    threads, ended = threads_per_task(CORES, len(sources)), threading.Event()

    def read_some() -> None:
        try:
            runners = [StageRunner(stage, job, threads) for stage in early]
            for source in _popped(waiting):
                for part in _through(runners, unread(source)):
                    if ended.is_set():
                        return
                    parts.put(part)
            parts.put(None)
        except Exception as error:
            parts.put(error)

    readers = min(CORES, len(sources), QUEUED_PARTS)
    for _ in range(readers):  # daemons, so that a hung decoder does not hold up an interrupt
        threading.Thread(target=read_some, daemon=True).start()
    try:
        for _ in range(readers):
            for part in iter(parts.get, None):
                if isinstance(part, Exception):
                    raise part
                yield from _through(models, part)
    finally:
        ended.set()
        with suppress(Empty):  # frees the readers that wait for room
            while True:
                parts.get_nowait()


def _popped(shared: deque[Source]) -> Iterator[Source]:
    with suppress(IndexError):
        while True:
            yield shared.pop()
