"""`lpc cluster`: groups a dataset's moments by K-medoids, and reports on the groups."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, Literal, get_args

from lpc.clustering.fitting import in_turn, make_clusters
from lpc.errors import unknown
from lpc.execution import runtime
from lpc.execution.clustering import as_trials, with_ray_data
from lpc.execution.waiting import acquire
from lpc.files.location import Location, PathLike
from lpc.files.text import clock, counted
from lpc.outputs import plots
from lpc.outputs.report import render
from lpc.outputs.summary import Result
from lpc.progress import progress
from lpc.records import SPLITS, now
from lpc.settings import ClusterSettings, resolve
from lpc.storage.dataset import Dataset
from lpc.storage.metadata import claim
from lpc.storage.receipts import require_replaceable, write_with_receipt

SplitChoice = Literal["train", "all"]
# Up to this many, every K is fitted before Ray would have started.
WORTH_RAY_FRAMES = 8000


@dataclass(frozen=True)
class Clustered(Result):
    summary: dict[str, Any]  # as in clusters.json
    report: str

    def rows(self) -> Iterator[str]:
        summary = self.summary
        yield from (_verdict(summary), _counts(summary))
        for medoid in summary["medoids"]:
            words = medoid["text"] or f"{medoid['name']} at {clock(medoid['time'])}"
            yield f"  {medoid['cluster']}: {counted(medoid['size'], 'frame')}: {words[:100]}"
        yield f"Report: {self.report}"


def cluster(
    dataset: PathLike,
    out: PathLike,
    *,
    split: SplitChoice = "train",
    preset: str | None = None,
    config: PathLike | None = None,
    **settings: Any,
) -> Clustered:
    """Fits on `split` and assigns every frame. Writes `clusters.json` and `report.html`."""
    if split not in get_args(SplitChoice):
        raise unknown("split", split, get_args(SplitChoice))
    chosen = resolve(ClusterSettings, preset, config, settings)
    data, folder = Dataset.open(dataset), Location.of(out)
    claim(folder, "clustering", r"report\.html")
    require_replaceable(report := folder / "report.html")
    frames = sum(row.frames for row in data.finished())
    on_ray = frames > min(WORTH_RAY_FRAMES, chosen.sample_size) or runtime.is_available()
    with progress("cluster") as update, runtime.connected() if on_ray else nullcontext():
        if on_ray:
            acquire(cpus=1)
        search = as_trials if on_ray else in_turn
        splits = SPLITS if split == "all" else (split,)
        summary, moments, _ = make_clusters(
            data, splits, chosen, folder, update, search, with_ray_data
        )
    page = render(
        "clusters.html",
        summary=summary,
        verdict=_verdict(summary),
        counts=_counts(summary),
        moments=moments,
        plots=plots.distortion_curves(summary["curve"], summary["k"]),
        encoders=[data.encoders[role]["name"] for role in ("image", "text")],
        dataset=data.root.name,
        made=now(),
    )
    write_with_receipt(report, page.encode())
    return Clustered(summary, report.uri)


def _verdict(summary: dict[str, Any]) -> str:
    k, point = summary["k"], summary["curve"][summary["k"] - 1]
    figures = f"f = {point['f']:.3f}" + (f", silhouette {point['silhouette']:.3f}" if k > 1 else "")
    how = "given" if summary["settings"]["k"] else "chosen"
    if summary["structure"] == "clear":
        return f"K = {k} was {how}, and the clusters are distinct ({figures})."
    return f"K = {k} was {how}, but the structure is weak: the clusters overlap ({figures})."


def _counts(summary: dict[str, Any]) -> str:
    assigned = sum(medoid["size"] for medoid in summary["medoids"])
    return f"They were fitted on {summary['fitted_on']:,} frames, and hold all {assigned:,}."
