"""The Ray Data job of ingest.

    segments -> read (tasks) -> transcribe (actors) -> embed (actors): staged Parquet -> receipts

Only receipts reach the driver. When it has all of a source's, a task publishes the source.
"""

import math
import uuid
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from pickle import dumps, loads
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from lpc.encoders.embedder import Embedder
from lpc.encoders.hub import Pin
from lpc.errors import LpcError, SetupError
from lpc.pipelines import runtime, wiring
from lpc.pipelines.capacity import Cluster
from lpc.pipelines.ingest_publishing import Publisher
from lpc.pipelines.ingest_receipts import Place, Staged, Tally
from lpc.progress import progress
from lpc.records import Segment, Sound, Source, SourceRow
from lpc.settings import IngestSettings
from lpc.sources.languages import code_of
from lpc.sources.planning import IngestPlan
from lpc.sources.reader import Part, line_part, read_source
from lpc.sources.subtitles import lines_of
from lpc.sources.subtitles.cues import Cue
from lpc.storage.dataset import METADATA, Dataset
from lpc.storage.tables import write_parquet

if TYPE_CHECKING:
    from lpc.encoders.speech import Transcriber

# One copy of the models serves this many cores. More copies would only cost memory and start-up.
CORES_PER_ENCODER = 4
# Parts that may wait for each encoder. Without a bound, a fast decoder fills the object store.
QUEUE_BYTES_PER_ENCODER = 64 * 2**20
# The least is worth a task's seek and run-up. The most is what a lost node can cost a task.
SEGMENT_BYTES = 32 * 2**20, 512 * 2**20

Row = dict[str, bytes]


def stage(dataset: Dataset, job: str, place: Place, part: Part, rows: pa.Table) -> Row:
    # The name is fixed, so a retried task replaces its file and adds none.
    file = dataset.staged(job, *place)
    write_parquet(file, rows.schema, [rows])
    return {"item": dumps((place, Staged(part.table, file, part.share)))}


def read(
    row: Row, settings: IngestSettings, dataset: Dataset, job: str, threads: int
) -> Iterator[Row]:
    (dataset.root / METADATA).require_shared()
    for source in loads(row["item"]):
        for number, item in enumerate(read_source(source, settings, dataset, threads)):
            place = Place(source.id, source.segment.number, number)
            if isinstance(item, Part) and not item.needs_embedding:
                yield stage(dataset, job, place, item, item.rows)
            else:
                yield {"item": dumps((place, item))}


class Transcribe:
    def __init__(self, model: Pin, language: str, threads: int) -> None:
        self.arguments = model, language, threads

    @cached_property
    def transcriber(self) -> "Transcriber":
        from lpc.encoders.speech import Transcriber

        return Transcriber(*self.arguments)

    def __call__(self, row: Row) -> Row:
        place, sound = loads(row["item"])
        if not isinstance(sound, Sound):
            return row
        try:
            heard = self.transcriber(sound)
        except SetupError:
            raise
        except Exception as error:
            raise LpcError(f"cannot transcribe: {error}") from error
        lines = lines_of([Cue(start, end, [text]) for start, end, text in heard])
        return {
            "item": dumps((place, line_part(place.source_id, "video", lines) if lines else None))
        }


class Embed:
    def __init__(self, dataset: Dataset, job: str, threads: int) -> None:
        self.dataset, self.job = dataset, job
        self.embedder = Embedder(dataset.encoders, dataset.settings["precision"], threads)

    def __call__(self, row: Row) -> Row:
        place, part = loads(row["item"])
        if not isinstance(part, Part):
            return row
        (self.dataset.root / METADATA).require_shared()
        try:
            rows = self.embedder(part.table, part.rows, part.kind)
        except SetupError:
            raise
        except Exception as error:
            raise LpcError(f"cannot embed {part.table}: {error}") from error
        return stage(self.dataset, self.job, place, part, rows)


def read_sources(
    plan: IngestPlan, dataset: Dataset, settings: IngestSettings, check_lock: Callable[[], None]
) -> list[SourceRow]:
    with (
        progress("ingest") as update,
        runtime.cluster() as cluster,
        wiring.streaming_data(),
        wiring.plain_errors(),
    ):
        segments = in_segments(plan.todo, cluster.cpus)
        tally = Tally(segments)
        publisher = Publisher(plan, dataset, cluster.cpus, check_lock)
        try:
            for receipt in _pipeline(segments, dataset, settings, cluster).iter_rows():
                if complete := tally.add(*loads(receipt["item"])):
                    publisher.add(complete)
                publisher.step()
                update(*tally.progress())
            for complete in tally.incomplete():
                publisher.add(complete)
        finally:  # what is finished is kept, whatever else went wrong
            publisher.finish()
            check_lock()
            dataset.clear_staging()
        return publisher.rows


def in_segments(sources: list[Source], cpus: float) -> list[Source]:
    """Cuts long videos by time, so that even one of them gives every core a few tasks."""
    least, most = SEGMENT_BYTES
    size = min(most, max(least, sum(source.size for source in sources) / (4 * cpus)))
    segments = []
    for source in sources:
        is_decoded = source.kind == "video" and not source.earlier
        total = max(1, int(source.size / size)) if is_decoded else 1
        segments += [
            replace(source, segment=Segment(number, total), size=source.size // total)
            for number in range(total)
        ]
    return segments


def _pipeline(
    sources: list[Source], dataset: Dataset, settings: IngestSettings, cluster: Cluster
) -> Any:
    import ray.data

    cpus = max(1, int(cluster.cpus))
    threads = max(1, min(CORES_PER_ENCODER, int(cluster.cpus_per_node)))
    if cluster.gpus:
        # A GPU outruns many decoders, so they get every core.
        encoders, reader_cpus, encoder_resources = (
            cluster.gpus,
            1.0,
            {"num_gpus": 1.0, "num_cpus": 0},
        )
    else:
        # Which stage is slower depends on the videos. Each reserves half of every core and may
        # use all of it, so the kernel gives the time to whichever has work.
        encoders, reader_cpus = math.ceil(cpus / threads), 0.5
        threads = min(threads, math.ceil(cpus / encoders))
        encoder_resources = {"num_cpus": max(0.5, cpus // encoders // 2)}
    decoder_threads = max(1, min(8, int(cluster.cpus_per_node) // len(sources) // 2))

    options = ray.data.DataContext.get_current().execution_options
    queue_bytes = QUEUE_BYTES_PER_ENCODER * max(encoders, cpus // CORES_PER_ENCODER)
    options.resource_limits = options.resource_limits.copy(object_store_memory=queue_bytes)
    job = uuid.uuid4().hex
    needs_encoder = any(
        source.kind != "events" or source.subtitles or source.earlier for source in sources
    )
    parts = wiring.source_rows(sources, cpus).flat_map(
        read,
        fn_args=(settings, dataset, job, decoder_threads),
        num_cpus=reader_cpus if needs_encoder else 1,
    )
    if not needs_encoder:
        return parts
    if any(source.speech and source.kind == "video" for source in sources):
        # The two kinds of actor share what one would have had. Ray wants a whole number above 1.
        encoder_resources = {key: min(1, own / 2) for key, own in encoder_resources.items()}
        parts = parts.map(
            Transcribe,
            fn_constructor_args=(
                dataset.encoders["speech"],
                code_of(settings.language) or settings.language,
                threads,
            ),
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=encoders),
            **encoder_resources,
        )
    return parts.map(
        Embed,
        fn_constructor_args=(dataset, job, threads),
        runtime_env=wiring.KEEPS_MEMORY,
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=encoders),
        **encoder_resources,
    )
