"""A source: as it is found, and as a row of a dataset."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from lpc.records.stamps import digest

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")
SourceKind = Literal["video", "frames", "images", "subtitles", "events"]
# What the smallest source counts for, which keeps a shard to a few thousand of them.
LEAST_STORED_BYTES = 32_000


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
    later_offsets: tuple[float, ...] = ()  # and at the start of each later period
    video: str | None = None  # a separate source, which holds the lines of its recording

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
