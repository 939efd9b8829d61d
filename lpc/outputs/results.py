"""What each command returns. `str()` of a result is the summary that the command prints."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from lpc.errors import escaped
from lpc.outputs.labels import clock, counted, interval, metric_label, setting
from lpc.records import SPLITS, Estimate, Evaluation, SourceRow

if TYPE_CHECKING:
    from lpc.outputs.ratings import Ratings

LISTED_IN_SUMMARY = 10


class Problem(NamedTuple):
    path: str
    cause: str
    partial: bool = False  # the rest of the source was kept

    def __str__(self) -> str:
        return f"  {'damaged' if self.partial else 'failed'}: {self.path}: {self.cause}"


def _label(row: SourceRow) -> str:
    return row.path if row.period is None else f"{row.path} (period {row.period})"


def problems_of(rows: list[SourceRow]) -> list[Problem]:
    return [Problem(_label(row), row.error, row.status == "ok") for row in rows if row.error]


class Result:
    @property
    def exit_status(self) -> int:
        return 3 if getattr(self, "problems", None) else 0

    def rows(self) -> Iterator[str]:
        raise NotImplementedError

    def __str__(self) -> str:
        return "\n".join(map(escaped, self.rows()))


def _first_few(items: list[Any], rest: str) -> Iterator[str]:
    yield from map(str, items[:LISTED_IN_SUMMARY])
    if len(items) > LISTED_IN_SUMMARY:
        yield f"  and {len(items) - LISTED_IN_SUMMARY:,} more{rest}"


def _notes(rows: list[SourceRow]) -> list[str]:
    return [f"  note: {_label(row)}: {row.note}" for row in rows if row.note]


def _unpaired(row: SourceRow) -> str | None:
    if row.status == "ok" and row.kind == "subtitles":
        return "subtitles with no video or log; a frame-matcher can still say their lines"
    if not row.frames or row.lines:
        return None
    if row.kind != "video" or row.subtitles:
        return "frames with no words"
    if row.transcribed:
        return "no speech was heard; is it on another --audio-track?"
    return "no subtitles; to get lines from the speech, ingest with --transcribe small"


def _contents(rows: list[SourceRow]) -> str:
    totals = {
        noun: sum(getattr(row, f"{noun}s") for row in rows)
        for noun in ("frame", "event", "line", "pair")
    }
    return ", ".join(counted(total, noun) for noun, total in totals.items() if total) or "no rows"


@dataclass(frozen=True)
class Ingested(Result):
    dataset: str
    sources: list[SourceRow]  # all that were asked for, read now or before
    skipped: int
    ignored: dict[str, str]  # path -> why
    seconds: float

    @property
    def problems(self) -> list[Problem]:
        return problems_of(self.sources)

    def rows(self) -> Iterator[str]:
        failed = sum(row.status == "failed" for row in self.sources)
        read = len(self.sources) - self.skipped - failed
        yield (
            f"Ingested {counted(read, 'source')} into {self.dataset} in {clock(self.seconds)} "
            f"({self.skipped:,} already done, {failed:,} failed): {_contents(self.sources)}."
        )
        for why, count in Counter(filter(None, map(_unpaired, self.sources))).items():
            yield f"  {counted(count, 'source')} unpaired ({why})"
        yield from _first_few(_notes(self.sources), "; `lpc status` lists them")
        yield from _first_few(self.problems, "; `lpc status` lists them")
        for reason, count in Counter(self.ignored.values()).items():
            example = next(path for path, why in self.ignored.items() if why == reason)
            yield f"  {counted(count, 'file')} ignored ({reason}), such as {example}"


@dataclass(frozen=True)
class Planned(Result):
    steps: list[tuple[str, str]]  # what is done, and to which path

    def rows(self) -> Iterator[str]:
        yield from (f"{action}: {path}" for action, path in self.steps)
        yield f"{counted(len(self.steps), 'source')} in all."


@dataclass(frozen=True)
class Trained(Result):
    run: str
    model: str
    examples: int
    workers: int
    kept_epoch: int
    history: list[dict[str, float]]
    seconds: float | None  # None if it had been trained already
    note: str = ""

    def rows(self) -> Iterator[str]:
        if not self.history:
            yield f"{self.model} is ready in {self.run}, and took no training."
            return
        kept = self.history[self.kept_epoch - 1]
        losses = ", ".join(f"{name.replace('_', ' ')} {value:.4g}" for name, value in kept.items())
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
    ratings: "Ratings | None" = None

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
        yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)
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
        yield from map(str, self.problems)


@dataclass(frozen=True)
class Status(Result):
    dataset: str
    settings: dict[str, Any]
    encoders: dict[str, dict[str, str]]
    sources: list[SourceRow]
    stale: dict[str, str]  # path -> why
    ignored: dict[str, str]

    def rows(self) -> Iterator[str]:
        ok = [row for row in self.sources if row.status == "ok"]
        kinds = ", ".join(f"{n:,} {kind}" for kind, n in Counter(row.kind for row in ok).items())
        yield f"Dataset {self.dataset}"
        yield (
            f"  {counted(len(ok), 'source')} ({kinds or 'none'}), "
            f"{len(self.sources) - len(ok):,} failed, {clock(sum(r.duration for r in ok))} in all"
        )
        for split in SPLITS:
            part = [row for row in ok if row.split == split]
            yield f"  {split}: {counted(len(part), 'source')}, {_contents(part)}"
        for role, encoder in self.encoders.items():
            yield f"  {role} encoder: {encoder['name']} at {encoder['revision'][:12]}"
        others = (f"{k} = {v}" for k, v in self.settings.items() if "encoder" not in k)
        yield f"  settings: {', '.join(others)}"
        yield from _notes(self.sources)
        yield from map(str, problems_of(self.sources))
        yield from (f"  stale: {path}: {why}" for path, why in self.stale.items())
        yield from (f"  unpaired: {r.path}: {why}" for r in self.sources if (why := _unpaired(r)))
        yield from (f"  ignored: {path}: {why}" for path, why in self.ignored.items())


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
