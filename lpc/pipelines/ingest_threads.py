"""Ingest's stages on threads, for input that is done before a cluster would pay for its start.

Decoders have processes of their own and torch releases the GIL, so every core is still used.
"""

import os
import threading
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pickle import dumps
from queue import Empty, Queue

from lpc.pipelines.ingest_reading import Workers
from lpc.pipelines.ingest_stages import Embed, Row, Transcribe, decoder_threads, read
from lpc.records import Source
from lpc.settings import IngestSettings
from lpc.sources.publishing import publish
from lpc.storage.dataset import Dataset

# About an hour of 720p. Logs count for more, since only one thread at a time can parse them.
MOST_BYTES, LOG_WEIGHT = 2**30, 5
QUEUED_PARTS = 16
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def is_small(sources: list[Source]) -> bool:
    return (
        sum(own.size * (LOG_WEIGHT if own.kind == "events" else 1) for own in sources) < MOST_BYTES
    )


@contextmanager
def on_threads() -> Iterator[Workers]:
    with ThreadPoolExecutor() as pool:
        yield Workers(CORES, _receipts, lambda *work: pool.submit(publish, *work))


def _receipts(
    sources: list[Source], dataset: Dataset, settings: IngestSettings, job: str
) -> Generator[Row]:
    unread = deque(sorted(sources, key=lambda source: source.size))
    parts: Queue[Row | Exception | None] = Queue(QUEUED_PARTS)
    threads, ended = decoder_threads(CORES, len(sources)), threading.Event()

    def read_some() -> None:
        try:
            for source in _popped(unread):
                for row in read({"item": dumps([source])}, settings, dataset, job, threads):
                    if ended.is_set():
                        return
                    parts.put(row)
            parts.put(None)
        except Exception as error:
            parts.put(error)

    transcribe, embed = Transcribe(dataset, settings.language, CORES), Embed(dataset, job, CORES)
    readers = min(CORES, len(sources), QUEUED_PARTS)
    for _ in range(readers):  # daemons, so that a hung decoder does not hold up an interrupt
        threading.Thread(target=read_some, daemon=True).start()
    try:
        for _ in range(readers):
            for part in iter(parts.get, None):
                if isinstance(part, Exception):
                    raise part
                yield embed(transcribe(part))
    finally:
        ended.set()
        with suppress(Empty):  # frees the readers that wait for room
            while True:
                parts.get_nowait()


def _popped(shared: deque[Source]) -> Iterator[Source]:
    with suppress(IndexError):
        while True:
            yield shared.pop()
