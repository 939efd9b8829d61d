"""Drives an ingest. A source is published once the receipts of all its parts have arrived."""

import uuid
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from pickle import loads
from typing import NamedTuple

from lpc.pipelines.ingest_publishing import Publisher, Submit
from lpc.pipelines.ingest_receipts import Tally
from lpc.pipelines.ingest_stages import Row
from lpc.progress import progress
from lpc.records import Segment, Source, SourceRow
from lpc.settings import IngestSettings
from lpc.sources.planning import Reading
from lpc.storage.commits import recover
from lpc.storage.dataset import Dataset

# The least is worth a task's seek and run-up. The most is what a lost node can cost a task.
SEGMENT_BYTES = 32 * 2**20, 512 * 2**20


class Workers(NamedTuple):
    """What runs the stages: a cluster, or this process."""

    cpus: float
    receipts: Callable[[list[Source], Dataset, IngestSettings, str], Generator[Row]]
    publish: Submit


def read_sources(
    todo: list[Reading],
    held: list[SourceRow],
    dataset: Dataset,
    settings: IngestSettings,
    workers: Workers,
    check_lock: Callable[[], None],
) -> dict[str, str]:
    """Gives the cause for each source that failed, by its id."""
    segments = in_segments([reading.source for reading in todo], workers.cpus)
    tally = Tally(segments)
    publisher = Publisher(todo, held, dataset, workers.cpus, workers.publish, check_lock)
    receipts = workers.receipts(segments, dataset, settings, uuid.uuid4().hex)
    try:
        with progress("ingest") as update, closing(receipts):
            for receipt in receipts:
                if complete := tally.add(*loads(receipt["item"])):
                    publisher.add(complete)
                publisher.step()
                update(*tally.progress())
        for complete in tally.incomplete():
            publisher.add(complete)
    finally:  # what is finished is kept, whatever else went wrong
        publisher.finish()
        check_lock()
        recover(dataset)
    return publisher.failures


def in_segments(sources: list[Source], cpus: float) -> list[Source]:
    """Cuts long videos by time, so that even one of them gives every core a few tasks."""
    least, most = SEGMENT_BYTES
    size = min(most, max(least, sum(source.size for source in sources) / (4 * cpus)))
    segments = []
    for source in sources:
        is_decoded = source.kind == "video" and not source.stored_frames
        total = max(1, int(source.size / size)) if is_decoded else 1
        segments += [
            replace(source, segment=Segment(number, total), size=source.size // total)
            for number in range(total)
        ]
    return segments
