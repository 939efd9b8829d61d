"""Runs the stages over some sources, and commits each source once all its parts have arrived."""

import uuid
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from lpc.ingestion.commit.publisher import Publisher, Submit
from lpc.ingestion.commit.tally import Tally
from lpc.ingestion.parts import Part
from lpc.ingestion.plan.planning import Reading
from lpc.ingestion.stages import stages_for
from lpc.ingestion.stages.stage import IngestJob, Stage
from lpc.plugins import Registrations
from lpc.progress import progress
from lpc.records import Segment, Source, SourceRow
from lpc.settings import IngestSettings
from lpc.storage.commits import recover
from lpc.storage.dataset import Dataset

# A smaller segment is not worth a task's seek. A larger one loses too much work with a lost node.
SEGMENT_BYTES = 32 * 2**20, 512 * 2**20


class Executor(NamedTuple):
    """What runs the stages: Ray Data, or threads of this process."""

    cpus: float
    run: Callable[[list[Stage], list[Source], IngestJob], Generator[Part]]
    publish: Submit
    on_gpu: bool = False


def read_sources(
    todo: list[Reading],
    existing: list[SourceRow],
    dataset: Dataset,
    settings: IngestSettings,
    executor: Executor,
    check_lock: Callable[[], None],
) -> tuple[dict[str, str], dict[str, float]]:
    """Gives the cause for each source that failed, by its id, and the seconds of each stage."""
    segments = in_segments([reading.source for reading in todo], executor.cpus)
    tally, stages = Tally(segments), stages_for(segments, dataset, executor.on_gpu)
    seconds = {stage.name: 0.0 for stage in stages}
    publisher = Publisher(todo, existing, dataset, executor.cpus, executor.publish, check_lock)
    job = IngestJob(dataset, settings, uuid.uuid4().hex, Registrations())
    try:
        with progress("ingest") as update, closing(executor.run(stages, segments, job)) as parts:
            for part in parts:
                for stage, spent in part.seconds.items():
                    seconds[stage] += spent
                if complete := tally.add(part):
                    publisher.add(complete)
                publisher.step()
                update(*tally.progress())
        for complete in tally.incomplete():
            publisher.add(complete)
    finally:  # what is finished is kept, whatever else went wrong
        publisher.finish()
        check_lock()
        recover(dataset)
    return publisher.failures, seconds | {"commit": publisher.seconds}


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
