"""Ingest's stages as a Ray Data job: tasks read, and actors transcribe and embed."""

import math
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from typing import Any

from lpc.pipelines import runtime, wiring
from lpc.pipelines.capacity import Cluster
from lpc.pipelines.ingest_reading import Workers
from lpc.pipelines.ingest_stages import Embed, Row, Transcribe, decoder_threads, read
from lpc.records import Source
from lpc.settings import IngestSettings
from lpc.sources.publishing import publish
from lpc.storage.dataset import Dataset

# One copy of the models serves this many cores. More copies would only cost memory and start-up.
CORES_PER_ENCODER = 4
# Parts that may wait for each encoder. Without a bound, a fast decoder fills the object store.
QUEUE_BYTES_PER_ENCODER = 64 * 2**20


@contextmanager
def on_cluster() -> Iterator[Workers]:
    with runtime.cluster() as cluster, wiring.streaming_data(), wiring.plain_errors():
        import ray

        # They reserve no CPU, since the readers may hold them all.
        options = {"num_cpus": 0, "scheduling_strategy": "SPREAD", **wiring.off_a_small_head()}
        task = ray.remote(max_retries=100, **options)(publish)

        def submit(*arguments: Any) -> Future[Any]:
            future: Future[Any] = task.remote(*arguments).future()
            return future

        yield Workers(cluster.cpus, partial(_receipts, cluster), submit)


def _receipts(
    cluster: Cluster, sources: list[Source], dataset: Dataset, settings: IngestSettings, job: str
) -> Generator[Row]:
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

    options = ray.data.DataContext.get_current().execution_options
    queue_bytes = QUEUE_BYTES_PER_ENCODER * max(encoders, cpus // CORES_PER_ENCODER)
    options.resource_limits = options.resource_limits.copy(object_store_memory=queue_bytes)
    needs_encoder = any(
        source.kind != "events"
        or source.subtitles
        or source.stored_frames
        or (source.stored_lines and not source.lines_elsewhere)
        for source in sources
    )
    tasks = wiring.source_rows(sources, cpus)
    parts = tasks.flat_map(
        wiring.with_plugins(read),
        fn_args=(settings, dataset, job, decoder_threads(cluster.cpus_per_node, len(sources))),
        num_cpus=reader_cpus if needs_encoder else 1,
        # More could take the CPUs of an encoder that is restarting, and then wait for it for ever.
        compute=ray.data.TaskPoolStrategy(size=min(cpus, tasks.num_blocks())),
    )
    if any(source.transcribe for source in sources):
        # The two kinds of actor share what one would have had. Ray wants a whole number above 1.
        encoder_resources = {key: min(1, own / 2) for key, own in encoder_resources.items()}
        parts = parts.map(
            Transcribe,
            fn_constructor_args=(dataset, settings.language, threads),
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=encoders),
            **encoder_resources,
        )
    if needs_encoder:
        parts = parts.map(
            wiring.with_plugins(Embed),
            fn_constructor_args=(dataset, job, threads),
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=encoders),
            **encoder_resources,
        )
    yield from parts.iter_rows()
