"""`lpc evaluate`: scores a run on a dataset beside its baselines, and writes the report."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from lpc.errors import LpcError, UsageError, unknown
from lpc.evaluation.models import evaluate_model
from lpc.evaluation.scores import Evaluation
from lpc.files.location import Location, PathLike
from lpc.ingestion.seen import unseen
from lpc.models.defaults import scorable_sources
from lpc.models.loading import load_model
from lpc.models.trainable import Trainable
from lpc.outputs.labels import counted, interval, metric_label
from lpc.outputs.ratings import Ratings, read_ratings
from lpc.outputs.report import render
from lpc.outputs.summary import Result
from lpc.progress import note, progress
from lpc.records import now
from lpc.storage.dataset import Dataset
from lpc.storage.receipts import require_replaceable, write_with_receipt
from lpc.storage.run import Run

SplitChoice = Literal["test", "validation", "all"]


@dataclass(frozen=True)
class Evaluated(Result):
    evaluation: Evaluation
    report: str
    ratings: Ratings | None = None

    def as_json(self) -> dict[str, Any]:
        rated = {"ratings": self.ratings.as_json()} if self.ratings else {}
        return self.evaluation.as_json() | rated

    def rows(self) -> Iterator[str]:
        scored = self.evaluation.rows
        table = [["", *(name.replace("_", " ") for name in scored)]]
        for metric in self.evaluation.model:
            cells = (row.get(metric) for row in scored.values())
            spelt = [f"{cell.value:.3f}" if cell else "" for cell in cells]
            spelt[0] += f" ({interval(self.evaluation.model[metric])})"  # the report has the rest
            table.append([metric_label(metric), *spelt])
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        yield from ("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in table)
        counts = (f"{name.replace('_', ' ')}: {n:,}" for name, n in self.evaluation.counts.items())
        yield f"{', '.join(counts).capitalize()}. {self.evaluation.method}"
        if self.ratings:
            yield f"Ratings from 1 to 5, by {counted(self.ratings.raters, 'rater')}:"
            for system, row in self.ratings.systems.items():
                yield f"  {system}: " + ", ".join(
                    f"{k} {score.value:.2f}" for k, score in row.items()
                )
            alphas = (f"{k} {a:.2f}" for k, a in self.ratings.agreement.items() if a is not None)
            yield f"  agreement (Krippendorff's alpha): {', '.join(alphas) or 'unknown'}"
        yield f"Report: {self.report}"


def evaluate(
    run: PathLike,
    dataset: PathLike,
    *,
    split: SplitChoice = "test",
    out: PathLike | None = None,
    ratings: PathLike | Sequence[PathLike] = (),
) -> Evaluated:
    """Writes `<split>.html` and `<split>.json` to `out`, which is `RUN/evaluation` by default."""
    if split not in get_args(SplitChoice):
        raise unknown("split", split, get_args(SplitChoice))
    rated = read_ratings(Location.each(ratings)) if ratings else None
    trained, data = Run.at(run), Dataset.open(dataset)
    plan, _, training = trained.read()
    model = load_model(trained)
    for role in model.encoder_roles if isinstance(model, Trainable) else ():
        if plan.encoders[role]["revision"] != data.encoders[role]["revision"]:
            raise UsageError(
                f"the run's {role} encoder is {plan.encoders[role]}, and the dataset's is "
                f"{data.encoders[role]}; their vectors cannot be compared"
            )
    sources = [row for row in scorable_sources(type(model), data) if split in ("all", row.split)]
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
        evaluation = evaluate_model(model, data, sources, update)
    about = {
        "run": trained.root.name,
        "trained": training.finished_at or "by an earlier version of lpc",
        "dataset": data.root.name,
        "scored": now(),
    }
    values = {"model": plan.model, "split": split, "ratings": rated, "about": about}
    write_with_receipt(
        report, render("evaluation.html", evaluation=evaluation, **values).encode(), subject
    )
    result = Evaluated(evaluation, report.uri, rated)
    write_with_receipt(scores, json.dumps(result.as_json(), indent=2).encode(), subject)
    return result
