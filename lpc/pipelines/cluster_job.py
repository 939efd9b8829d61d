"""The Ray parts of clustering: candidate Ks as Ray Tune trials, and assignment with Ray Data."""

from collections.abc import Callable
from pickle import dumps, loads
from typing import Any

from lpc.analysis.kmedoids import Fit, distance_matrix, fit_medoids
from lpc.clustering import assignment
from lpc.clustering.choice import Choice, candidates
from lpc.clustering.router import MEDOIDS
from lpc.clustering.sample import draw_sample
from lpc.errors import LpcError
from lpc.pipelines import wiring
from lpc.progress import Update
from lpc.records import SourceRow
from lpc.settings import ClusterSettings
from lpc.storage.dataset import Dataset
from lpc.storage.location import Location
from lpc.storage.metadata import write_metadata
from lpc.storage.tables import SHARD_FILE, Vectors

SUMMARY = "clusters.json"

Search = Callable[[Vectors, list[int], int], list[Fit]]


def in_turn(distances: Vectors, ks: list[int], seed: int) -> list[Fit]:
    return [fit_medoids(distances, k, seed) for k in ks]


def as_trials(distances: Vectors, ks: list[int], seed: int) -> list[Fit]:
    from ray import tune

    def trial(config: dict[str, int], distances: Vectors) -> None:
        tune.report({"fit": dumps(fit_medoids(distances, config["k"], seed)).hex()})

    # The matrix goes into the object store once, and every trial on a node reads that copy.
    trainable = tune.with_parameters(trial, distances=distances)
    with wiring.tuning() as run_config:
        results = tune.Tuner(
            trainable,
            param_space={"k": tune.grid_search(ks[::-1])},
            tune_config=tune.TuneConfig(reuse_actors=True),
            run_config=run_config(),
        ).fit()
        if results.errors:
            raise LpcError(f"K-medoids failed: {results.errors[0]}")
        fits = {
            result.config["k"]: loads(bytes.fromhex(result.metrics["fit"])) for result in results
        }
    return [fits[k] for k in ks]


def make_clusters(
    dataset: Dataset,
    splits: tuple[str, ...],
    settings: ClusterSettings,
    out: Location,
    search: Search,
    update: Update,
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
    for own in map(assign, sources) if small else _with_ray_data(assign, sources):
        sizes.append(own)
        update(0.6 + 0.4 * len(sizes) / len(sources), "assigning")
    moments = choice.moments(dataset)
    totals = map(sum, zip(*(own.frames for own in sizes), strict=True))
    medoids = [
        {"cluster": cluster, "size": size, **{k: v for k, v in own[0].items() if k != "image"}}
        for cluster, (size, own) in enumerate(zip(totals, moments, strict=True))
    ]
    summary = {**choice.summary(), "medoids": medoids, "settings": settings.essentials()}
    write_metadata(out / SUMMARY, summary | {"encoders": dataset.encoders})
    return summary, moments, sizes


def _with_ray_data(assign: Callable[[SourceRow], Any], sources: list[SourceRow]) -> Any:
    import ray.data

    with wiring.streaming_data(), wiring.plain_errors():
        rows = ray.data.from_items([{"item": dumps(source)} for source in sources])
        done = rows.map(lambda row: {"item": dumps(assign(loads(row["item"])))})
        yield from (loads(row["item"]) for row in done.iter_rows())
