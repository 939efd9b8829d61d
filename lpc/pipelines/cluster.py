"""`lpc cluster`: groups a dataset's moments by K-medoids, and reports on the groups."""

from contextlib import nullcontext
from typing import Any, Literal, get_args

from lpc.errors import unknown
from lpc.outputs import plots
from lpc.outputs.report import render
from lpc.outputs.results import Clustered
from lpc.pipelines import runtime
from lpc.pipelines.cluster_job import as_trials, in_turn, make_clusters
from lpc.progress import progress
from lpc.records import SPLITS
from lpc.settings import ClusterSettings, resolve
from lpc.storage.dataset import Dataset
from lpc.storage.location import Location, PathLike
from lpc.storage.metadata import claim
from lpc.storage.receipts import require_replaceable, write_own

Part = Literal["train", "all"]
# Up to this many, every K is fitted before a cluster would have started.
WORTH_A_CLUSTER_FRAMES = 8000


def cluster(
    dataset: PathLike,
    out: PathLike,
    *,
    split: Part = "train",
    preset: str | None = None,
    config: PathLike | None = None,
    **settings: Any,
) -> Clustered:
    """Fits on `split` and assigns every frame. Writes `clusters.json` and `report.html`."""
    if split not in get_args(Part):
        raise unknown("split", split, get_args(Part))
    chosen = resolve(ClusterSettings, preset, config, settings)
    data, folder = Dataset.open(dataset), Location.of(out)
    claim(folder, "clustering", r"report\.html")
    require_replaceable(report := folder / "report.html")
    frames = sum(row.frames for row in data.finished())
    on_ray = frames > min(WORTH_A_CLUSTER_FRAMES, chosen.sample_size) or runtime.has_cluster()
    with progress("cluster") as update, runtime.cluster() if on_ray else nullcontext():
        search = as_trials if on_ray else in_turn
        splits = SPLITS if split == "all" else (split,)
        summary, moments, _ = make_clusters(data, splits, chosen, folder, search, update)
    plot = plots.distortion_curve(summary["curve"], summary["k"])
    write_own(report, render("clusters.html", summary=summary, moments=moments, plot=plot).encode())
    return Clustered(summary, report.uri)
