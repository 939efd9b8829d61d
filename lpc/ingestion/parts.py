"""What passes between the stages of an ingest. Each segment of a source is read as a few parts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from lpc.files.location import Location
from lpc.records import Sound, Source, SourceKind
from lpc.storage.content import BlockHashes
from lpc.storage.tables import EMBEDDED


class Place(NamedTuple):
    source_id: str
    segment: int
    number: int  # of the part within its segment


@dataclass(frozen=True)
class Rows:
    """Some rows of one of the dataset's tables."""

    table: str
    data: pa.Table
    kind: SourceKind  # of its source
    share: float = 0.0  # of the source's work, for progress
    is_inline: bool = False  # it travels to the driver, and is not spilled to a file

    @property
    def needs_embedding(self) -> bool:
        return not set(EMBEDDED.get(self.table, ())) <= set(self.data.column_names)

    @property
    def size(self) -> int:
        return int(self.data.nbytes)


@dataclass(frozen=True)
class Spilled:
    """Finished rows that wait in a file until their source is complete."""

    table: str
    data: Location
    size: int
    share: float


@dataclass(frozen=True)
class Failure:
    """A stage could not do its work on a part, so the part's source fails."""

    cause: str


@dataclass(frozen=True)
class Outcome:
    """How the reading of a segment went. It is the segment's last part."""

    failed: bool = False
    error: str | None = None
    duration: float = 0.0
    frames: int = 0
    pairs: int = 0  # of a log. Frames are paired later.
    events: int = 0
    offset: float | None = None
    game: str | None = None
    note: str | None = None
    transcribed: bool = False
    line_starts: Sequence[float] = ()  # of a recording's subtitle file
    hashes: BlockHashes = field(default_factory=dict)


@dataclass(frozen=True)
class Part:
    place: Place
    # A source is yet to be read. None is a stretch of sound that had no speech.
    content: Source | Rows | Sound | Spilled | Failure | Outcome | None
    seconds: Mapping[str, float] = field(default_factory=dict)  # that each stage spent on it


def unread(source: Source) -> Part:
    return Part(Place(source.source_id, source.segment.number, 0), source)
