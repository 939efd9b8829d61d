"""The Ray Data job of ingest.

    sources -> read (tasks): parts of tables -> embed (actors): staged Parquet -> receipts

Only receipts reach the driver. When it has all of a source's, a task publishes the source.
"""

import math
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pickle import dumps, loads
from typing import Any, NamedTuple

import pyarrow as pa

from lpc.encoders.embedder import Embedder
from lpc.errors import LpcError
from lpc.pipelines import runtime
from lpc.progress import Update, progress
from lpc.records import Source, SourceRow
from lpc.settings import IngestSettings
from lpc.sources.planning import IngestPlan
from lpc.sources.reader import Outcome, Part, read_source
from lpc.storage.dataset import Dataset
from lpc.storage.location import Location
from lpc.storage.tables import write_parquet

# One copy of the models serves this many cores. More copies would only cost memory and start-up.
CORES_PER_ENCODER = 4
# Parts that may wait for each encoder. Without a bound, a fast decoder fills the object store.
QUEUE_BYTES_PER_ENCODER = 64 * 2**20

Row = dict[str, Any]


class Finished(NamedTuple):
    row: SourceRow
    parts: dict[str, list[Location]]  # by table
    absorbed: list[str]  # the sources that it replaces
    only_embeds: bool


@dataclass(frozen=True)
class Staged:
    table: str
    file: Location
    share: float


def stage(staging: Location, row: Row, part: Part, rows: pa.Table) -> Row:
    # The name is fixed, so a retried task replaces its file and adds none.
    file = staging / f"{row['source_id']}-{row['index']}.part"
    write_parquet(file, rows.schema, [rows])
    return {**row, "item": dumps(Staged(part.table, file, part.share))}


def read(
    row: Row, settings: IngestSettings, dataset: Dataset, staging: Location, threads: int
) -> Iterator[Row]:
    for source in loads(row["item"]):
        for index, item in enumerate(read_source(source, settings, dataset, threads)):
            place = {"source_id": source.id, "index": index}
            if isinstance(item, Part) and not item.needs_embedding:
                yield stage(staging, place, item, item.rows)
            else:
                yield {**place, "item": dumps(item)}


class Embed:
    def __init__(self, dataset: Dataset, staging: Location, threads: int) -> None:
        self.staging = staging
        self.embedder = Embedder(dataset.encoders, dataset.settings["precision"], threads)

    def __call__(self, row: Row) -> Row:
        part = loads(row["item"])
        if not isinstance(part, Part):
            return row
        try:
            rows = self.embedder(part.table, part.rows)
        except Exception as error:  # returned, since Ray would bury it in tracebacks
            return {**row, "item": dumps(LpcError(f"cannot embed {part.table}: {error}"))}
        return stage(self.staging, row, part, rows)


def publish(dataset: Dataset, finished: list[Finished]) -> list[SourceRow]:
    for row, parts, absorbed, only_embeds in finished:
        for replaced in absorbed if row.status == "ok" else ():
            dataset.remove(replaced)
        (dataset.replace_embeddings if only_embeds else dataset.publish)(row, parts)
    return [own.row for own in finished]


def read_sources(plan: IngestPlan, dataset: Dataset, settings: IngestSettings) -> list[SourceRow]:
    job = uuid.uuid4().hex
    try:
        with progress("ingest") as update, runtime.cluster() as cluster, runtime.streaming_data():
            import ray

            publish_task = ray.remote(num_cpus=0)(publish)
            most_publishing = math.ceil(cluster.cpus / CORES_PER_ENCODER) or 1
            receipts = _pipeline(plan.todo, dataset, job, settings, cluster).iter_rows()
            publishing: list[Any] = []
            waiting: list[Finished] = []
            rows: list[SourceRow] = []
            for completed in _completed(receipts, plan.todo, update):
                if completed:
                    source, outcome, parts = completed
                    row = plan.row(source, outcome)
                    if outcome.failed and source.id in plan.intact:
                        rows.append(replace(row, error=f"{row.error}. Its earlier rows are kept"))
                    else:
                        absorbed = plan.absorbed.get(source.id, [])
                        waiting.append(Finished(row, parts, absorbed, source.only_embeds))
                if waiting and len(publishing) >= most_publishing:
                    done, publishing = ray.wait(publishing, timeout=0)
                    rows += chain(*ray.get(done))
                # While the publishers are busy, sources gather, and one task then takes them all.
                if waiting and len(publishing) < most_publishing:
                    publishing.append(publish_task.remote(dataset, waiting))
                    waiting = []
            return [*rows, *publish(dataset, waiting), *chain(*ray.get(publishing))]
    finally:
        dataset.clear_staging(job)


def _pipeline(
    sources: list[Source],
    dataset: Dataset,
    job: str,
    settings: IngestSettings,
    cluster: runtime.Cluster,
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
        encoder_resources = {"num_cpus": cpus / encoders / 2}
    decoder_threads = max(1, min(8, int(cluster.cpus_per_node) // len(sources) // 2))

    options = ray.data.DataContext.get_current().execution_options
    queue_bytes = QUEUE_BYTES_PER_ENCODER * max(encoders, cpus // CORES_PER_ENCODER)
    options.resource_limits = options.resource_limits.copy(object_store_memory=queue_bytes)
    staging = dataset.staging(job)
    needs_encoder = any(source.kind != "events" or source.subtitles for source in sources)
    parts = runtime.source_rows(sources, cpus).flat_map(
        read,
        fn_args=(settings, dataset, staging, decoder_threads),
        num_cpus=reader_cpus if needs_encoder else 1,
    )
    if not needs_encoder:
        return parts
    return parts.map(
        Embed,
        fn_constructor_args=(dataset, staging, threads),
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=encoders),
        **encoder_resources,
    )


def _completed(
    receipts: Iterable[Row], sources: list[Source], update: Update
) -> Iterator[tuple[Source, Outcome, dict[str, list[Location]]] | None]:
    """For each receipt, the source that it completes, if any."""
    waiting = {source.id: source for source in sources}
    arrived: defaultdict[str, dict[int, Any]] = defaultdict(dict)
    last_index: dict[str, int] = {}
    shares: defaultdict[str, float] = defaultdict(float)
    total_bytes = sum(source.size for source in sources) or 1
    done_bytes = 0.0
    for receipt in receipts:
        source_id, index, item = receipt["source_id"], receipt["index"], loads(receipt["item"])
        if isinstance(item, LpcError):
            raise item
        source, items = waiting[source_id], arrived[source_id]
        items[index] = item
        if isinstance(item, Outcome):
            last_index[source_id] = index
        complete = len(items) - 1 == last_index.get(source_id)
        gain = min(1 - shares[source_id], 1 if complete else getattr(item, "share", 0))
        shares[source_id] += gain
        done_bytes += gain * source.size
        if complete:
            *staged, outcome = (items[index] for index in sorted(items))
            parts = defaultdict(list)
            for part in staged:
                parts[part.table].append(part.file)
            del waiting[source_id], arrived[source_id], shares[source_id], last_index[source_id]
            yield source, outcome, dict(parts)
        else:
            yield None
        update(done_bytes / total_bytes, f"{len(sources) - len(waiting)}/{len(sources)} sources")
