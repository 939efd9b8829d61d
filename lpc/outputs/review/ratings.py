"""Merges the files that raters export. Each score is one rater's, and is of exact words."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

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


class Version(BaseModel):
    """Of what a system says about a source. lpc 0.1.0 exported none."""

    page: str = ""
    system: str
    version: str = ""
    written: str = ""  # when a review first had it
    ids: list[str] = []  # of its passages


class Words(Version):
    id: str = ""
    source: str
    start: float
    text: str

    @property
    def key(self) -> tuple[str, float, str, str]:
        return self.page or self.source, self.start, self.system, self.text


class Rating(Words):
    criterion: Criterion
    score: int = Field(ge=1, le=5)
    at: float  # when it was given


class Choice(BaseModel):
    options: tuple[Words, Words]
    winner: Literal[0, 1] | None  # None is a tie
    at: float


class Export(BaseModel):
    rater: str
    ratings: list[Rating]
    choices: list[Choice] = []
    versions: list[Version] = []  # those on the pages at the time


class Preference(NamedTuple):
    system: str
    other: str
    share: Estimate  # of the choices that went to `system`. A tie counts as half.
    passages: int

    @property
    def verdict(self) -> str:
        if self.share.low > 0.5 and self.passages >= LEAST_PASSAGES:
            return f"Raters prefer {self.system} to {self.other}."
        return f"Raters have not separated {self.system} from {self.other}."


LEAST_PASSAGES = 6  # even a clean sweep of fewer is too often luck


@dataclass(frozen=True)
class Ratings:
    systems: dict[str, dict[str, Estimate]]  # by system, then by criterion
    agreement: dict[str, float | None]  # Krippendorff's alpha, by criterion
    preferences: list[Preference]
    raters: int
    scores: int
    choices: int

    def as_json(self) -> dict[str, Any]:
        tables = self.systems.items()
        return vars(self) | {
            "systems": {s: {c: e._asdict() for c, e in row.items()} for s, row in tables},
            "preferences": [p._asdict() | {"share": p.share._asdict()} for p in self.preferences],
        }


def read_ratings(places: Iterable[Location]) -> Ratings:
    """Each place is a file or a folder of them. A rater's latest verdict on some words counts."""
    exports = [_read(file) for place in places for file in _files(place)]
    names = _names(exports)
    ratings = list(_once((export, rating) for export in exports for rating in export.ratings))
    choices = list(_once((export, choice) for export in exports for choice in export.choices))
    if not ratings and not choices:
        raise UsageError("the --ratings hold no scores")
    # (system, criterion) or (system, other) -> passage -> rater -> score
    scores: Any = defaultdict(lambda: defaultdict(dict))
    wins: Any = defaultdict(lambda: defaultdict(dict))
    for rater, rating in ratings:
        scores[names[rating.key], rating.criterion][rating.key][rater] = rating.score
    for rater, choice in choices:
        one, other = sorted(choice.options, key=lambda words: names[words.key])
        won = 0.5 if choice.winner is None else float(choice.options[choice.winner] is one)
        wins[names[one.key], names[other.key]][one.key, other.key][rater] = won

    systems: defaultdict[str, dict[str, Estimate]] = defaultdict(dict)
    units: dict[str, dict[Any, list[int]]] = {criterion: {} for criterion in CRITERIA}
    for system, criterion in sorted(scores, key=lambda key: (key[0], CRITERIA.index(key[1]))):
        systems[system][criterion] = _mean(scores[system, criterion])
        for (page, start, _, text), by_rater in scores[system, criterion].items():
            # Words that two systems share were rated once.
            units[criterion][page, start, text] = list(by_rater.values())
    alphas = {name: krippendorff_alpha(list(unit.values())) for name, unit in units.items()}
    return Ratings(
        dict(systems),
        {criterion: None if math.isnan(alpha) else alpha for criterion, alpha in alphas.items()},
        [_preference(one, other, passages) for (one, other), passages in sorted(wins.items())],
        len({rater for rater, _ in (*ratings, *choices)}),
        *(
            sum(len(by) for row in table.values() for by in row.values())
            for table in (scores, wins)
        ),
    )


def _once[T: (Rating, Choice)](given: Iterable[tuple[Export, T]]) -> Iterator[tuple[str, T]]:
    """In order of time. What is exported again under another name is no second opinion."""
    distinct = {}
    for export, item in given:
        about = (item.key, item.criterion) if isinstance(item, Rating) else item.options[0].key
        distinct[about, item.at] = " ".join(export.rater.casefold().split()), item
    return iter(sorted(distinct.values(), key=lambda pair: pair[1].at))


def _names(exports: list[Export]) -> dict[Any, str]:
    """Each rated passage's system. Words that it no longer says go under another name."""
    rated = [
        words
        for export in exports
        for words in (*export.ratings, *(o for choice in export.choices for o in choice.options))
    ]
    known = [*rated, *(version for export in exports for version in export.versions)]
    latest = {(v.page, v.system): v for v in sorted(known, key=lambda v: v.written)}
    names = {
        w.key: f"{w.system}, as of {w.written}" for w in sorted(rated, key=lambda w: w.written)
    }
    for words in rated:
        current = latest[words.page, words.system]
        if words.version == current.version or words.id in current.ids:
            names[words.key] = words.system
    return names


def _mean(passages: dict[Any, dict[str, float]]) -> Estimate:
    """Each passage counts once, however many rated it."""
    averages = np.array([[np.mean(list(by_rater.values()))] for by_rater in passages.values()])
    return estimates(cluster_totals(averages, np.arange(len(averages))), ["mean"], means)["mean"]


def _preference(one: str, other: str, passages: dict[Any, dict[str, float]]) -> Preference:
    share = _mean(passages)
    if share.value >= 0.5:
        return Preference(one, other, share, len(passages))
    flipped = Estimate(1 - share.value, 1 - share.high, 1 - share.low)
    return Preference(other, one, flipped, len(passages))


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
