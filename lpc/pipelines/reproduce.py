"""`lpc reproduce`: the first paper's Table 1, under its split by frame and ours by video."""

from collections.abc import Iterator
from typing import Any

from lpc.errors import LpcError
from lpc.models.base import load_model
from lpc.models.frames.clustered import ClusteredSettings, FrameCnnClustered
from lpc.models.frames.cnn import FrameCnnSettings
from lpc.outputs.results import Reproduced, TableRow
from lpc.pipelines import runtime
from lpc.pipelines.train import train
from lpc.progress import note
from lpc.settings import IngestSettings, Values, chosen_values
from lpc.storage.dataset import Dataset
from lpc.storage.location import Location, PathLike
from lpc.storage.metadata import claim, differences
from lpc.storage.receipts import require_replaceable, write_own
from lpc.storage.run import Run
from lpc.training.frame_split import split_by_frame

LARGEST = 3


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
    if not any(row.split == "test" for row in FrameCnnClustered.usable(data)):
        raise LpcError(f"the test split has no {FrameCnnClustered.needs}")
    papers = IngestSettings.presets["paper"]
    if changed := differences({key: data.settings[key] for key in papers}, papers):
        note(f"unlike the paper's, this dataset was not ingested with --preset paper ({changed})")
    claim(folder, "reproduction", r"table\.md")
    require_replaceable(table := folder / "table.md")
    datasets = {"by frame": split_by_frame(data, folder / "by-frame" / "dataset"), "by video": data}
    with runtime.cluster():
        tables = {
            split: list(_rows(own, folder / split.replace(" ", "-"), *chosen))
            for split, own in datasets.items()
        }
    result = Reproduced(tables)
    write_own(table, f"{result}\n".encode())
    return result


def _rows(
    dataset: Dataset, folder: Location, single: Values, clustered: Values
) -> Iterator[TableRow]:
    test = [row for row in FrameCnnClustered.usable(dataset) if row.split == "test"]

    def scored(model: Any) -> Any:
        return model.evaluate(dataset, test, lambda *_: None)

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
