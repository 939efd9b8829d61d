"""`lpc reproduce`: the first paper's Table 1, under its split by frame and ours by video."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from lpc.commands.train import train
from lpc.errors import LpcError
from lpc.evaluation.models import evaluate_model
from lpc.evaluation.scores import Estimate
from lpc.execution import runtime
from lpc.files.location import Location, PathLike
from lpc.models.defaults import scorable_sources
from lpc.models.frames.clustered import ClusteredSettings, FrameCnnClustered
from lpc.models.frames.cnn import FrameCnnSettings
from lpc.models.loading import load_model
from lpc.outputs.labels import interval
from lpc.outputs.summary import Result
from lpc.progress import note
from lpc.settings import IngestSettings, Values, chosen_values
from lpc.storage.dataset import Dataset
from lpc.storage.metadata import claim, differences
from lpc.storage.receipts import require_replaceable, write_with_receipt
from lpc.storage.run import Run
from lpc.training.frame_split import split_by_frame

LARGEST = 3


class TableRow(NamedTuple):
    model: str
    scores: dict[str, Estimate]
    examples: int | None


@dataclass(frozen=True)
class Reproduced(Result):
    tables: dict[str, list[TableRow]]  # by how the data was split

    def rows(self) -> Iterator[str]:
        yield "| Split | Model | Cosine distance | Percentile rank | Training set size |"
        yield "|---|---|---|---|---|"
        for split, table in self.tables.items():
            for model, scores, examples in table:
                cells = (scores[metric] for metric in ("cosine_distance", "percentile_rank"))
                spelt = " | ".join(f"{cell.value:.3f} ({interval(cell)})" for cell in cells)
                yield f"| {split} | {model} | {spelt} | {examples or ''} |"


def reproduce(
    dataset: PathLike,
    out: PathLike,
    *,
    preset: str | None = "paper",
    config: PathLike | None = None,
    **settings: Any,
) -> Reproduced:
    """Trains the CNN and the clustered CNNs under both splits, and writes `table.md`."""
    chosen = chosen_values([FrameCnnSettings, ClusteredSettings], preset, config, settings)
    data, folder = Dataset.open(dataset), Location.of(out)
    if not any(row.split == "test" for row in scorable_sources(FrameCnnClustered, data)):
        raise LpcError(f"the test split has no {FrameCnnClustered.needs}")
    papers = IngestSettings.presets["paper"]
    if changed := differences({key: data.settings[key] for key in papers}, papers):
        note(f"unlike the paper's, this dataset was not ingested with --preset paper ({changed})")
    claim(folder, "reproduction", r"table\.md")
    require_replaceable(table := folder / "table.md")
    datasets = {"by frame": split_by_frame(data, folder / "by-frame" / "dataset"), "by video": data}
    with runtime.connected():
        tables = {
            split: list(_rows(data, folder / split.replace(" ", "-"), *chosen))
            for split, data in datasets.items()
        }
    result = Reproduced(tables)
    write_with_receipt(table, f"{result}\n".encode())
    return result


def _rows(
    dataset: Dataset, folder: Location, single: Values, clustered: Values
) -> Iterator[TableRow]:
    test = [row for row in scorable_sources(FrameCnnClustered, dataset) if row.split == "test"]

    def scored(model: Any) -> Any:
        return evaluate_model(model, dataset, test)

    cnn = train(dataset.root, folder / "frame-cnn", model="frame-cnn", **single)
    evaluation = scored(load_model(Run.at(cnn.run)))
    yield TableRow("CNN", evaluation.model, cnn.examples)
    run = train(
        dataset.root, folder / "frame-cnn-clustered", model="frame-cnn-clustered", **clustered
    )
    whole: Any = load_model(Run.at(run.run))
    sizes = whole.spec["sizes"]
    for cluster in sorted(range(len(sizes)), key=lambda number: -sizes[number])[:LARGEST]:
        yield TableRow(
            f"Cluster {cluster} CNN", scored(whole.members[cluster]).model, sizes[cluster]
        )
    yield TableRow(f"All {len(sizes)} clusters, routed", scored(whole).model, run.examples)
    yield TableRow("Random line (chance)", evaluation.baselines["random_line"], None)
    yield TableRow("Mean line", evaluation.baselines["mean_line"], None)
