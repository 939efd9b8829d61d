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
from lpc.records import now
from lpc.sources.seen import unseen
from lpc.storage.dataset import Dataset
from lpc.storage.location import Location, PathLike
from lpc.storage.receipts import require_replaceable, write_own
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
    plan, _, training = trained.read()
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
        new = unseen(trained, data, sources)
        if len(new) < len(sources):
            note(f"left out {len(sources) - len(new)} test sources that the run was trained on")
        sources = new
    if not sources:
        raise LpcError(f"nothing to score: --split {split} has no unseen {model.needs}")

    folder = trained.evaluation if out is None else Location.of(out)
    folder.require_writable()
    report, scores = folder / f"{split}.html", folder / f"{split}.json"
    subject = trained.as_subject()
    for file in (report, scores):
        require_replaceable(file, subject)
    with progress("evaluate") as update:
        evaluation = model.evaluate(data, sources, update)
    about = {
        "run": trained.root.name,
        "trained": training.finished_at or "by an earlier version of lpc",
        "dataset": data.root.name,
        "scored": now(),
    }
    values = {"model": plan.model, "split": split, "ratings": rated, "about": about}
    write_own(report, render("evaluation.html", evaluation=evaluation, **values).encode(), subject)
    result = Evaluated(evaluation, report.uri, rated)
    write_own(scores, json.dumps(result.as_json(), indent=2).encode(), subject)
    return result
