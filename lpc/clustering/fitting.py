"""Clusters a dataset: samples it, fits each K, chooses one, and assigns every frame."""

from collections.abc import Callable, Iterable
from typing import Any

from lpc.clustering import assignment
from lpc.clustering.choice import Choice, candidates
from lpc.clustering.kmedoids import Fit, distance_matrix, fit_medoids
from lpc.clustering.router import MEDOIDS
from lpc.clustering.sample import draw_sample
from lpc.files.location import Location
from lpc.progress import Update
from lpc.records import SourceRow
from lpc.settings import ClusterSettings
from lpc.storage.dataset import Dataset
from lpc.storage.metadata import write_metadata
from lpc.storage.tables import SHARD_FILE
from lpc.vectors import Vectors

SUMMARY = "clusters.json"
Search = Callable[[Vectors, list[int], int], list[Fit]]
# Assigns each source, in any order.
Spread = Callable[
    [Callable[[SourceRow], assignment.Sizes], list[SourceRow]], Iterable[assignment.Sizes]
]


def in_turn(distances: Vectors, ks: list[int], seed: int) -> list[Fit]:
    return [fit_medoids(distances, k, seed) for k in ks]


def make_clusters(
    dataset: Dataset,
    splits: tuple[str, ...],
    settings: ClusterSettings,
    out: Location,
    update: Update,
    search: Search = in_turn,
    spread: Spread = map,
) -> tuple[dict[str, Any], list[list[dict[str, Any]]], list[assignment.Sizes]]:
    """Fits on the given splits and assigns all frames. Gives the summary, examples and sizes."""
    sources = [row for row in dataset.finished() if row.frames]
    update(0, "sampling")
    sample = draw_sample(dataset, [row for row in sources if row.split in splits], settings)
    update(0.3, "fitting")
    fits = search(distance_matrix(sample.points), candidates(sample, settings), settings.seed)
    choice = Choice(sample, fits, fixed=settings.k is not None)
    router = choice.router()
    router.save(out)

    def assign(source: SourceRow) -> assignment.Sizes:
        (out / MEDOIDS).require_shared()
        return assignment.assign(dataset, source, router, source.split in splits, out)

    (out / assignment.FOLDER).delete_files(SHARD_FILE)
    sizes = []
    small = sum(source.frames for source in sources) <= settings.sample_size
    for counts in map(assign, sources) if small else spread(assign, sources):
        sizes.append(counts)
        update(0.6 + 0.4 * len(sizes) / len(sources), "assigning")
    moments = choice.moments(dataset)
    totals = map(sum, zip(*(counts.frames for counts in sizes), strict=True))
    medoids = [
        {"cluster": cluster, "size": size, **{k: v for k, v in examples[0].items() if k != "image"}}
        for cluster, (size, examples) in enumerate(zip(totals, moments, strict=True))
    ]
    summary = {**choice.summary(), "medoids": medoids, "settings": settings.essentials()}
    write_metadata(out / SUMMARY, summary | {"encoders": dataset.encoders})
    return summary, moments, sizes
