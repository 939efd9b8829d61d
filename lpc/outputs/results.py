"""What each command returns. `str()` of a result is the summary that the command prints.

Those that describe a dataset's sources are in `dataset_results`.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from lpc.errors import escaped
from lpc.outputs.labels import counted, interval, metric_label, setting
from lpc.records import Estimate, Evaluation
from lpc.storage.run import Training
from lpc.storage.text import clock

if TYPE_CHECKING:
    from lpc.outputs.ratings import Ratings

LISTED_IN_SUMMARY = 10


def first_few(items: list[Any], rest: str = "") -> Iterator[str]:
    yield from map(str, items[:LISTED_IN_SUMMARY])
    if len(items) > LISTED_IN_SUMMARY:
        yield f"  and {len(items) - LISTED_IN_SUMMARY:,} more{rest}"


class Problem(NamedTuple):
    path: str
    cause: str
    partial: bool = False  # the rest of the source was kept

    def __str__(self) -> str:
        return f"  {'damaged' if self.partial else 'failed'}: {self.path}: {self.cause}"


class Result:
    @property
    def exit_status(self) -> int:
        return 3 if getattr(self, "problems", None) else 0

    def rows(self) -> Iterator[str]:
        raise NotImplementedError

    def __str__(self) -> str:
        return "\n".join(map(escaped, self.rows()))


@dataclass(frozen=True, kw_only=True)
class Trained(Training, Result):
    run: str
    model: str
    seconds: float | None  # None if it had been trained already

    def rows(self) -> Iterator[str]:
        if not self.history:
            yield f"{self.model} is ready in {self.run}, and took no training."
            return
        losses = ", ".join(
            f"{name.replace('_', ' ')} {own:.4g}" for name, own in self.losses.items()
        )
        if self.seconds is None:
            yield f"{self.model} is already trained in {self.run} ({losses})."
        else:
            yield (
                f"Trained {self.model} into {self.run} in {clock(self.seconds)} on "
                f"{counted(self.examples, 'example')}: kept epoch {self.kept_epoch} of "
                f"{len(self.history)} ({losses}). {self.note}"
            ).strip()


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
                yield f"  {system}: " + ", ".join(f"{k} {own.value:.2f}" for k, own in row.items())
            alphas = (f"{k} {a:.2f}" for k, a in self.ratings.agreement.items() if a is not None)
            yield f"  agreement (Krippendorff's alpha): {', '.join(alphas) or 'unknown'}"
        yield f"Report: {self.report}"


class Moment(NamedTuple):
    path: str
    time: float
    text: str
    score: float


@dataclass(frozen=True)
class Searched(Result):
    moments: list[Moment]  # best first
    written: list[str]
    problems: list[Problem]

    def as_json(self) -> list[dict[str, Any]]:
        return [moment._asdict() for moment in self.moments]

    def rows(self) -> Iterator[str]:
        for path, time, text, score in self.moments:
            yield f"{score:.2f}  {path}  {clock(time)}  {text}".rstrip()
        yield from [] if self.moments else ["Nothing was found."]
        yield from (f"Wrote {file}" for file in self.written)
        yield from map(str, self.problems)


@dataclass(frozen=True)
class Reviewed(Result):
    index: str
    pages: int
    problems: list[Problem]

    @property
    def exit_status(self) -> int:
        return super().exit_status if self.pages else 1

    def rows(self) -> Iterator[str]:
        yield from map(str, self.problems)
        yield f"To watch, compare and rate {counted(self.pages, 'source')}, open {self.index}"


@dataclass(frozen=True)
class Commentated(Result):
    folder: str
    lines: dict[str, int]  # by the stem of the files written
    problems: list[Problem]
    voiced: bool = False

    @property
    def exit_status(self) -> int:
        return super().exit_status if self.lines else 1

    def rows(self) -> Iterator[str]:
        yield (
            f"Wrote {counted(sum(self.lines.values()), 'line')} for "
            f"{counted(len(self.lines), 'source')} to {self.folder} (.srt, .vtt, "
            f".jsonl{', .voiced.*' * self.voiced})."
        )
        if silent := [stem for stem, count in self.lines.items() if not count]:
            yield (
                f"No line fitted {counted(len(silent), 'source')}. A higher --talkativeness, or a "
                "model trained on more of that game, may find some:"
            )
            yield from first_few([f"  {stem}" for stem in silent])
        yield from map(str, self.problems)


@dataclass(frozen=True)
class Clustered(Result):
    summary: dict[str, Any]  # as in clusters.json
    report: str

    def rows(self) -> Iterator[str]:
        own = self.summary
        point = own["curve"][own["k"] - 1]
        silhouette = f", silhouette {point['silhouette']:.3f}" if own["k"] > 1 else ""
        yield (
            f"K = {own['k']} (f = {point['f']:.3f}{silhouette}), fitted on {own['fitted_on']:,} "
            "frames."
        )
        if own["structure"] == "weak":
            yield "The structure is weak: these groups are little better than any others."
        for medoid in own["medoids"]:
            words = medoid["text"] or f"{medoid['name']} at {clock(medoid['time'])}"
            yield f"  {medoid['cluster']}: {counted(medoid['size'], 'frame')}: {words[:100]}"
        yield f"Report: {self.report}"


@dataclass(frozen=True)
class Tuned(Result):
    trials: list[Any]  # best first
    best: str
    report: str

    def rows(self) -> Iterator[str]:
        ends = Counter(trial.status for trial in self.trials)
        yield (
            f"{counted(len(self.trials), 'trial')}: "
            f"{', '.join(f'{n} {s}' for s, n in ends.items())}."
        )
        for trial in self.trials[:5]:
            point = ", ".join(f"{key} {setting(value)}" for key, value in trial.point.items())
            yield f"  {trial.number}: {setting(trial.loss) or trial.status}: {point}"
        yield f"Best run: {self.best}"
        yield f"Leaderboard: {self.report}"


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


@dataclass(frozen=True)
class Chain(Result):
    """The results of several stages, in order."""

    stages: list[Result]
    notes: list[str] = field(default_factory=list)

    @property
    def exit_status(self) -> int:
        return 3 if any(stage.exit_status for stage in self.stages) else 0

    def rows(self) -> Iterator[str]:
        for stage in self.stages:
            yield from stage.rows()
        yield from self.notes
