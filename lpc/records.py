"""The record types that every layer shares. Times are seconds from the start of the recording."""

import hashlib
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")

SourceKind = Literal["video", "frames", "images", "subtitles", "events"]
# What the smallest source counts for, which keeps a shard to a few thousand of them.
LEAST_STORED_BYTES = 32_000


def digest(*parts: object) -> str:
    """A short hash of plain values that is the same on every machine."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC"


class Segment(NamedTuple):
    """One of the equally long stretches that a video is read in."""

    number: int = 0
    total: int = 1


WHOLE = Segment()


class FileInfo(NamedTuple):
    path: str
    kind: Literal["file", "folder", "missing"]
    size: int = 0
    mtime_ns: int = 0
    # Of a local file only.
    ctime_ns: int = 0
    inode: int = 0

    @property
    def stamp(self) -> tuple[int, int]:
        return self.size, self.mtime_ns


@dataclass(frozen=True)
class Source:
    """One input, as found before any of it is read."""

    kind: SourceKind
    path: str
    name: str  # below the folder that was searched
    subtitles: str | None = None
    game: str | None = None
    size: int = 0
    # The manifest that lists it, and what that says.
    manifest: str | None = None
    group: str | None = None
    split: Split | None = None
    # For event logs only.
    details: str | None = None
    period: int | None = None
    offset: float | None = None  # the recording's time at game time zero, if it is given
    video: str | None = None  # a source of its own, which holds the lines of its recording

    # Its files and any video by path, until `identify` has named them by what they hold.
    files: Mapping[str, FileInfo] = field(default_factory=dict, compare=False, repr=False)
    content: str | None = None  # None if it cannot be read
    checksum: str | None = None
    subtitles_content: str | None = None
    details_content: str | None = None
    video_content: str | None = None

    # How an ingest is to read it.
    source_id: str = ""
    segment: Segment = WHOLE
    stored_frames: SourceRow | None = None  # whose frames stand in for decoding
    stored_lines: SourceRow | None = None  # whose lines stand in, if it has no others
    only_embeds: bool = False  # its stored rows are right, but for their embeddings
    lines_elsewhere: bool = False  # its video, or another game of its broadcast, holds them
    transcribe: bool = False
    speech: str = ""  # for one with no subtitle file: changes whenever its lines would

    @property
    def key(self) -> str:
        """Tells it from the other sources that were found with it."""
        return digest(self.path) if self.period is None else digest(self.path, self.period)

    @property
    def listed_offset(self) -> float | None:
        return self.offset

    @property
    def recording(self) -> str | None:
        """Its video, if it is one or has one."""
        return self.path if self.kind == "video" else self.video


@dataclass(frozen=True)
class SourceRow:
    """A row of the `sources` table: what came of reading one input."""

    source_id: str
    path: str
    name: str
    kind: SourceKind
    subtitles: str | None = None
    details: str | None = None
    manifest: str | None = None
    period: int | None = None
    offset: float | None = None
    game: str | None = None
    group: str = ""
    split: Split = "train"
    status: Literal["ok", "failed"] = "ok"
    error: str | None = None  # with status "ok": damage that cost part of the source
    note: str | None = None  # something to know that is no fault
    duration: float = 0.0
    frames: int = 0
    lines: int = 0
    events: int = 0
    pairs: int = 0  # examples to learn from: frames that have a line, or windows that have words
    # Each changes with: any of its files; any but its subtitles; anything that a model learns from.
    version: str = ""
    media_version: str = ""
    fingerprint: str = ""
    # The revisions of the encoders that made its embeddings.
    image_space: str = ""
    text_space: str = ""
    transcribed: bool = False  # whether its lines come from a speech model
    marks: bytes = field(default=b"", repr=False)  # by which its copies are found

    # Format 1 has none of the rest.
    content: str | None = None
    checksum: str | None = None
    subtitles_content: str | None = None
    details_content: str | None = None
    video_content: str | None = None
    video: str | None = None
    video_id: str | None = None
    speech: str = ""
    listed_group: str | None = None
    listed_split: Split | None = None
    listed_offset: float | None = None
    separate: bool = False  # the user says that it is a copy of nothing
    shard: str = field(default="", compare=False)  # not a column: the name of its files

    @property
    def label(self) -> str:
        return self.path if self.period is None else f"{self.path} (period {self.period})"

    @property
    def stored_bytes(self) -> int:
        """Roughly."""
        return max(
            LEAST_STORED_BYTES, 30_000 * self.frames + 2_000 * self.lines + 300 * self.events
        )

    def tables_to_embed(self, spaces: Mapping[str, str]) -> list[str]:
        """Those whose embeddings are from another encoder than the dataset's."""
        stale = {
            "frames": self.frames and self.image_space != spaces["image_space"],
            "lines": self.lines and self.line_columns_to_embed(spaces),
        }
        return [table for table, is_stale in stale.items() if is_stale]

    def line_columns_to_embed(self, spaces: Mapping[str, str]) -> list[str]:
        stale = {
            "embedding": self.text_space != spaces["text_space"],
            "visual_embedding": self.image_space != spaces["image_space"] and self.kind != "events",
        }
        return [column for column, is_stale in stale.items() if is_stale]

    def source(self) -> Source:
        shared = "subtitles", "game", "details", "period", "offset", "video", "content", "source_id"
        return Source(self.kind, self.path, self.name, **{k: getattr(self, k) for k in shared})


def same_content(one: Source | SourceRow, other: Source | SourceRow) -> bool:
    """Whether their main files are equal. Where a checksum is not known, the sample decides."""
    return (
        one.content is not None
        and one.content == other.content
        and (one.checksum == other.checksum or None in (one.checksum, other.checksum))
    )


class Frame(NamedTuple):
    time: float
    image: bytes  # JPEG


SPEECH_RATE = 16_000


class Sound(NamedTuple):
    start: float
    samples: bytes  # mono, 16 bits, at SPEECH_RATE


class Line(NamedTuple):
    start: float
    end: float
    text: str


class Event(NamedTuple):
    """Something that happened in a game. Players and teams go by their `Entity.name`."""

    clock: float  # game time
    type: str  # as the game names it
    actor: str | None = None
    target: str | None = None
    team: str | None = None  # the side that acted
    others: tuple[str, ...] = ()  # players who helped
    subject: str | None = None  # what it was about, in words: an item, a monster, a card
    attributes: Mapping[str, Any] = {}  # the log's own fields; never changed

    @property
    def players(self) -> list[str]:
        return [name for name in (self.actor, self.target, *self.others) if name]

    def as_evidence(self, timing: Timing) -> dict[str, Any]:
        named = {key: getattr(self, key) for key in ("type", "actor", "target", "team", "subject")}
        return {"time": timing.recorded(self.clock), "clock": self.clock, **named}


@dataclass(frozen=True)
class Entity:
    """A player or a team."""

    name: str  # unique in its match
    spoken: str  # what a commentator calls it
    team: str | None = None
    aliases: Sequence[str] = field(
        default=(), hash=False
    )  # other names that identify it when heard
    character: str | None = None


class Piece(NamedTuple):
    """A stretch of a game with one offset. It lasts until the next."""

    since: float  # game time
    offset: float
    heard: bool = True  # whether the commentary was found to fit it


@dataclass(frozen=True)
class Timing:
    """How a game's clock runs against a recording's."""

    offset: float = 0.0  # the recording's time at game time zero
    pieces: Sequence[Piece] = ()  # only where pauses or cuts change the offset

    def piece_at(self, clock: float) -> Piece:
        begun = (piece for piece in reversed(self.pieces) if piece.since <= clock)
        return next(begun, self.pieces[0] if self.pieces else Piece(0, self.offset))

    def recorded(self, clock: float) -> float:
        return round(clock + self.piece_at(clock).offset, 3)

    def clock(self, time: float) -> float | None:
        """The game's time at a time of the recording. None in a pause, or where nothing fits."""
        for piece in self.pieces or [self.piece_at(0)]:
            if piece.heard and self.piece_at(time - piece.offset) == piece:
                return round(time - piece.offset, 3)
        return None


@dataclass(frozen=True)
class Match:
    """A game's log, or one period of it."""

    game: str  # its key in the registry of games
    teams: list[Entity]
    players: list[Entity]
    events: list[Event]  # in order
    end: float
    context: dict[str, Any] = field(default_factory=dict)  # whatever else the game keeps, as JSON
    timing: Timing = field(default_factory=Timing)
    restarts: Sequence[float] = ()  # where the game's clock stopped for an unknown time

    def events_between(self, start: float, end: float) -> list[Event]:
        first, stop = (bisect_left(self.events, at, key=lambda e: e.clock) for at in (start, end))
        return self.events[first:stop]

    def spoken_names(self) -> dict[str, str]:
        return {entity.name: entity.spoken for entity in (*self.teams, *self.players)}


@dataclass(frozen=True)
class Window:
    """A stretch of a match, on the game's clock."""

    start: float
    end: float
    events: list[Event]
    state: dict[str, Any]  # at its start
    lines: list[Line] | None  # None where there is no recording of the commentary

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines or [])


@dataclass(frozen=True)
class Comment:
    """A line of generated commentary, and what it rests on."""

    start: float
    end: float
    text: str
    evidence: list[dict[str, Any]] = field(default_factory=list)
    by: str = "model"  # or "narrator"


@dataclass(frozen=True)
class Commentary:
    comments: list[Comment]
    damage: str | None = None  # why part of the source went without


class Report(NamedTuple):
    """How far a training has come."""

    share: float  # of the most steps that it may take
    history: list[dict[str, float]]  # each epoch's losses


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
