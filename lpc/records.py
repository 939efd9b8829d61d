"""The record types that every layer shares. Times are seconds from the start of the recording."""

import hashlib
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")

SourceKind = Literal["video", "frames", "images", "subtitles"]


def digest(*parts: object) -> str:
    """A short hash of plain values that is the same on every machine."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Source:
    """One input, as found before any of it is read."""

    kind: SourceKind
    path: str
    name: str  # below the folder that was searched, so it survives moving the archive
    subtitles: str | None = None
    game: str | None = None
    group: str | None = None
    split: Split | None = None  # only when the manifest fixes it
    size: int = 0
    version: str = ""  # changes whenever one of its files does

    @property
    def id(self) -> str:
        return digest(self.path)

    @property
    def fingerprint(self) -> str:
        return digest(self.subtitles, self.game, self.group, self.split, self.version)


@dataclass(frozen=True)
class SourceRow:
    """A row of the `sources` table: what came of reading one input."""

    source_id: str
    path: str
    name: str
    kind: SourceKind
    subtitles: str | None
    game: str | None
    group: str
    split: Split
    status: Literal["ok", "failed"]
    error: str | None  # with status "ok": damage that cost part of the source
    duration: float
    frames: int
    lines: int
    pairs: int  # examples to learn from: frames that have a line
    version: str
    fingerprint: str

    def source(self) -> Source:
        return Source(self.kind, self.path, self.name, self.subtitles, self.game)


class Frame(NamedTuple):
    time: float
    image: bytes  # JPEG


class Line(NamedTuple):
    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Comment:
    """A line of generated commentary, and what it rests on."""

    start: float
    end: float
    text: str
    evidence: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Commentary:
    comments: list[Comment]
    damage: str | None = None  # why part of the source went without


class Estimate(NamedTuple):
    """A score and its 95% confidence interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Evaluation:
    """A model's scores beside its baselines, with examples for the report."""

    model: dict[str, Estimate]
    baselines: dict[str, dict[str, Estimate]]
    counts: dict[str, int]
    method: str
    template: str  # the report section that can show `examples`
    examples: list[dict[str, Any]]

    @property
    def rows(self) -> dict[str, dict[str, Estimate]]:
        return {"model": self.model, **self.baselines}

    def as_json(self) -> dict[str, Any]:
        def table(pick: Any) -> dict[str, Any]:
            rows = {name: {k: pick(e) for k, e in row.items()} for name, row in self.rows.items()}
            return {"model": rows.pop("model"), "baselines": rows}

        return {
            **table(lambda estimate: estimate.value),
            "intervals": table(lambda estimate: [estimate.low, estimate.high]),
            "counts": self.counts,
        }
