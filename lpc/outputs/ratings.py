"""Merges the files that raters export from review pages."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from lpc.errors import SourceError, UsageError
from lpc.evaluation.agreement import krippendorff_alpha
from lpc.evaluation.bootstrap import cluster_totals, estimates, means
from lpc.evaluation.scores import Estimate
from lpc.files.location import Location
from lpc.files.text import parse_file

Criterion = Literal["correctness", "fluency", "strategic_depth"]
CRITERIA: tuple[Criterion, ...] = get_args(Criterion)


class Rating(BaseModel):
    source: str
    start: float
    system: str
    text: str
    criterion: Criterion
    score: int = Field(ge=1, le=5)
    at: float  # when it was given


class Export(BaseModel):
    rater: str
    ratings: list[Rating]


@dataclass(frozen=True)
class Ratings:
    systems: dict[str, dict[str, Estimate]]  # by system, then by criterion
    agreement: dict[str, float | None]  # Krippendorff's alpha, by criterion
    raters: int
    scores: int

    def as_json(self) -> dict[str, Any]:
        tables = self.systems.items()
        return vars(self) | {
            "systems": {s: {c: e._asdict() for c, e in row.items()} for s, row in tables}
        }


def read_ratings(places: Iterable[Location]) -> Ratings:
    """Each place is a file or a folder of them. A rater's latest score of a passage counts."""
    given = [
        (export.rater.strip().casefold(), rating)
        for place in places
        for export in map(_read, _files(place))
        for rating in export.ratings
    ]
    if not given:
        raise UsageError("the --ratings hold no scores")
    # (criterion, system) -> passage -> rater -> score
    scores: Any = defaultdict(lambda: defaultdict(dict))
    # The same scores, exported again under another name, are not a second opinion.
    given = list({rating.model_dump_json(): (rater, rating) for rater, rating in given}.values())
    for rater, latest in sorted(given, key=lambda pair: pair[1].at):
        scores[latest.criterion, latest.system][latest.source, latest.start, latest.text][rater] = (
            latest.score
        )

    systems: defaultdict[str, dict[str, Estimate]] = defaultdict(dict)
    units = defaultdict[str, list[list[int]]](list)
    for criterion, system in sorted(scores, key=lambda key: (key[1], CRITERIA.index(key[0]))):
        passages = [list(by_rater.values()) for by_rater in scores[criterion, system].values()]
        units[criterion] += passages
        # Each passage counts once, however many rated it.
        averages = np.array([[np.mean(passage)] for passage in passages])
        totals = cluster_totals(averages, np.arange(len(passages)))
        systems[system] |= estimates(totals, [criterion], means)
    alphas = {criterion: krippendorff_alpha(units[criterion]) for criterion in CRITERIA}
    return Ratings(
        dict(systems),
        {criterion: None if math.isnan(alpha) else alpha for criterion, alpha in alphas.items()},
        len({rater for rater, _ in given}),
        sum(len(passage) for passages in units.values() for passage in passages),
    )


def _files(place: Location) -> list[Location]:
    if not place.exists():
        raise UsageError(f"{place} does not exist")
    if not place.is_folder():
        return [place]
    return [file for file in place.files() if file.suffix == ".json" and file.name[0] != "."]


def _read(file: Location) -> Export:
    try:
        return parse_file(file, Export.model_validate_json)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        raise UsageError(f"{file} is not an export of ratings: {where} {fault['msg']}") from None
    except SourceError as error:
        raise UsageError(str(error)) from None
