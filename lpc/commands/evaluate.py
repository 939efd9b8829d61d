"""`lpc evaluate`: scores runs or anyone's subtitles beside baselines, and writes the report."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, get_args

from lpc.commands.systems import System, names_for, open_system
from lpc.commentary.answers import ANSWERS_FOLDER, Answers
from lpc.errors import LpcError, UsageError, unknown
from lpc.evaluation.models import evaluate_systems
from lpc.evaluation.scores import HUMAN, MODEL, Evaluation
from lpc.files.location import Location, PathLike
from lpc.files.text import counted
from lpc.models.language import language_model
from lpc.outputs.labels import interval, metric_label, row_name
from lpc.outputs.report import render
from lpc.outputs.review.ratings import Ratings, read_ratings
from lpc.outputs.summary import Result
from lpc.outputs.terms import terms_of
from lpc.outputs.verdicts import best_by_metric, standings, verdicts
from lpc.progress import note, progress
from lpc.records import SourceRow, digest, now
from lpc.settings import EvaluateSettings, resolve
from lpc.storage.dataset import Dataset
from lpc.storage.receipts import Subject, require_replaceable, write_with_receipt
from lpc.storage.run import Run

JUDGE_KEY = "LPC_JUDGE_KEY"
BASELINES = (HUMAN, "random_window", "nearest_window", "random_line", "mean_line")

SplitChoice = Literal["test", "validation", "all"]


@dataclass(frozen=True)
class Evaluated(Result):
    evaluation: Evaluation
    report: str
    ratings: Ratings | None = None
    reference: str = HUMAN

    def as_json(self) -> dict[str, Any]:
        rated = {"ratings": self.ratings.as_json()} if self.ratings else {}
        return self.evaluation.as_json() | {"verdicts": list(verdicts(self.evaluation))} | rated

    def rows(self) -> Iterator[str]:
        evaluation = self.evaluation
        table = [["", *(row_name(name, self.reference) for name in evaluation.rows)]]
        for metric in evaluation.metrics:
            spelt = [metric_label(metric)]
            for name, row in evaluation.rows.items():
                spelt.append(f"{row[metric].value:.3f}" if metric in row else "")
                if metric in row and name in evaluation.controls:  # the report has the rest
                    spelt[-1] += f" ({interval(row[metric])})"
            table.append(spelt)
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        yield from ("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in table)
        counts = (f"{name.replace('_', ' ')}: {n:,}" for name, n in evaluation.counts.items())
        yield f"{', '.join(counts).capitalize()}. {evaluation.method}"
        yield from verdicts(evaluation)
        if self.ratings:
            yield f"Ratings from 1 to 5, by {counted(self.ratings.raters, 'rater')}:"
            for system, row in self.ratings.systems.items():
                yield f"  {system}: " + ", ".join(
                    f"{k} {score.value:.2f}" for k, score in row.items()
                )
            alphas = (f"{k} {a:.2f}" for k, a in self.ratings.agreement.items() if a is not None)
            yield f"  agreement (Krippendorff's alpha): {', '.join(alphas) or 'unknown'}"
            for choice in self.ratings.preferences:
                share = f"{choice.share.value:.0%} of the choices"
                yield f"  {choice.verdict} It wins {share}."
        yield f"Report: {self.report}"


def evaluate(
    run: PathLike | Sequence[PathLike],
    dataset: PathLike,
    *,
    split: SplitChoice = "test",
    out: PathLike | None = None,
    ratings: PathLike | Sequence[PathLike] = (),
    config: PathLike | None = None,
    **settings: Any,
) -> Evaluated:
    """Scores a run or a folder of subtitles, or several in one report.

    Writes `<split>.html` and `<split>.json` to `out`. By default that is `evaluation` in the
    folder, or for several `comparison` in the first.
    """
    if split not in get_args(SplitChoice):
        raise unknown("split", split, get_args(SplitChoice))
    chosen = resolve(EvaluateSettings, None, config, settings)
    rated = read_ratings(Location.each(ratings)) if ratings else None
    places, data = list(dict.fromkeys(Location.each(run))), Dataset.open(dataset)
    if not places:
        raise UsageError("give a run or a folder of subtitles, and then the dataset")
    names = names_for(places, BASELINES) if len(places) > 1 else [MODEL]
    systems = {n: open_system(p, data, split) for n, p in zip(names, places, strict=True)}
    sources = _shared_sources(list(systems.values()))
    if chosen.judge and sources[0].kind != "events":
        raise UsageError("a judge compares lines about a log's events, and these sources have none")

    default = "comparison" if len(places) > 1 else Run(places[0]).evaluation.name
    folder = places[0] / default if out is None else Location.of(out)
    folder.require_writable()
    report, scores = folder / f"{split}.html", folder / f"{split}.json"
    subject = _subject_of(list(systems.values()))
    for file in (report, scores):
        require_replaceable(file, subject)
    judge = None
    if chosen.judge:
        model = language_model(chosen.judge, chosen.judge_url, JUDGE_KEY)
        judge = partial(model.choose, answers=Answers(folder / ANSWERS_FOLDER / "judge.json"))
    with progress("evaluate") as update:
        speakers = {name: system.speaker for name, system in systems.items()}
        evaluation = evaluate_systems(speakers, data, sources, chosen, judge, update)
    page = render(
        "evaluation.html",
        evaluation=evaluation,
        verdicts=[*verdicts(evaluation), *standings(evaluation)],
        best=best_by_metric(evaluation),
        terms=list(terms_of(evaluation, chosen.reference)),
        titles={MODEL: systems[MODEL].title} if MODEL in systems else {},
        systems=list(systems.values()),
        split=split,
        reference=chosen.reference,
        ratings=rated,
        about={"dataset": data.root.name, "scored": now(), "judge": chosen.judge},
    )
    write_with_receipt(report, page.encode(), subject)
    result = Evaluated(evaluation, report.uri, rated, chosen.reference)
    write_with_receipt(scores, json.dumps(result.as_json(), indent=2).encode(), subject)
    return result


def _shared_sources(systems: list[System]) -> list[SourceRow]:
    """Those that every system has, so that their scores can be paired."""
    if empty := [system for system in systems if not system.sources]:
        raise LpcError(f"nothing to score: {empty[0].lack}")
    counts = Counter(row.source_id for system in systems for row in system.sources)
    shared = [row for row in systems[0].sources if counts[row.source_id] == len(systems)]
    if not shared:
        raise LpcError("nothing to score: the systems have no source in common")
    if len(shared) < len(counts):
        note(f"left out {counted(len(counts) - len(shared), 'source')} that some systems lack")
    logs = [row for row in shared if row.kind == "events"]
    if 0 < len(logs) < len(shared):
        note("scored the logs alone; put the videos' subtitles in another folder to score them")
    return logs or shared


def _subject_of(systems: list[System]) -> Subject:
    if len(systems) == 1:
        return systems[0].subject
    paths = [system.subject.path for system in systems]
    return Subject(" and ".join(paths), digest(sorted(paths)))
