"""`lpc evaluate`: scores a run on a dataset beside its baselines, and writes the report."""

import json
from collections.abc import Sequence
from typing import Literal, get_args

from lpc.errors import LpcError, UsageError, unknown
from lpc.models.base import load_model
from lpc.outputs.ratings import read_ratings
from lpc.outputs.report import render
from lpc.outputs.results import Evaluated
from lpc.progress import note, progress
from lpc.storage.dataset import Dataset
from lpc.storage.location import Location, PathLike
from lpc.storage.receipts import write_own
from lpc.storage.run import Run

Part = Literal["test", "validation", "all"]


def evaluate(
    run: PathLike,
    dataset: PathLike,
    *,
    split: Part = "test",
    out: PathLike | None = None,
    ratings: PathLike | Sequence[PathLike] = (),
) -> Evaluated:
    """Writes `<split>.html` and `<split>.json` to `out`, which is `RUN/evaluation` by default."""
    if split not in get_args(Part):
        raise unknown("split", split, get_args(Part))
    rated = read_ratings(Location.each(ratings)) if ratings else None
    trained, data = Run.at(run), Dataset.open(dataset)
    plan = trained.read().plan
    model = load_model(trained)
    for role in model.encoder_roles:
        if plan.encoders[role]["revision"] != data.encoders[role]["revision"]:
            raise UsageError(
                f"the run's {role} encoder is {plan.encoders[role]}, and the dataset's is "
                f"{data.encoders[role]}; their vectors cannot be compared"
            )
    sources = [row for row in model.usable(data) if split in ("all", row.split)]
    if split == "test":
        # Another dataset may have put a video in its test split that this run learned from.
        seen = set(plan.seen)
        unseen = [row for row in sources if seen.isdisjoint((row.source_id, row.version))]
        if len(unseen) < len(sources):
            note(f"left out {len(sources) - len(unseen)} test sources that the run was trained on")
        sources = unseen
    if not sources:
        raise LpcError(f"nothing to score: --split {split} has no unseen {model.needs}")

    folder = trained.root / "evaluation" if out is None else Location.of(out)
    folder.require_writable()
    with progress("evaluate") as update:
        evaluation = model.evaluate(data, sources, update)
    report = folder / f"{split}.html"
    page = render(
        "evaluation.html", evaluation=evaluation, model=plan.model, split=split, ratings=rated
    )
    write_own(report, page.encode())
    result = Evaluated(evaluation, report.uri, rated)
    write_own(folder / f"{split}.json", json.dumps(result.as_json(), indent=2).encode())
    return result
