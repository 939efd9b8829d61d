"""What the driver hears of an ingest: each staged part, and each segment's outcome."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from lpc.records import Source
from lpc.sources.reader import Outcome, combined
from lpc.storage.location import Location


class Place(NamedTuple):
    source_id: str
    segment: int
    number: int


class Staged(NamedTuple):
    table: str
    rows: pa.Table | Location
    size: int
    share: float


class Failure(NamedTuple):
    cause: str


Receipt = Staged | Outcome | Failure | None  # None: a stretch of sound with no speech


class Complete(NamedTuple):
    source: Source
    outcome: Outcome
    parts: list[Staged]  # in order


@dataclass
class Arrivals:
    items: dict[Place, Receipt] = field(default_factory=dict)
    lengths: dict[int, int] = field(default_factory=dict)  # of each segment that has ended
    share: float = 0.0


class Tally:
    """Receipts come in any order, and those of a task that was run again may come twice."""

    def __init__(self, segments: list[Source]) -> None:
        self.waiting = {source.source_id: source for source in segments}
        self.sources = len(self.waiting)
        self.arrived: defaultdict[str, Arrivals] = defaultdict(Arrivals)
        self.total_bytes = sum(source.size for source in segments) or 1
        self.done_bytes = 0.0

    def add(self, place: Place, item: Receipt) -> Complete | None:
        source = self.waiting.get(place.source_id)
        if source is None or place in (own := self.arrived[place.source_id]).items:
            return None
        own.items[place] = item
        if isinstance(item, Outcome):
            own.lengths[place.segment] = place.number + 1
        count = source.segment.total
        complete = len(own.lengths) == count and len(own.items) == sum(own.lengths.values())
        gain = min(1 - own.share, 1 if complete else getattr(item, "share", 0))
        own.share += gain
        self.done_bytes += gain * source.size * count
        if not complete:
            return None
        del self.waiting[place.source_id], self.arrived[place.source_id]
        items = [own.items[place] for place in sorted(own.items)]
        outcomes = [item for item in items if isinstance(item, Outcome)]
        outcomes += [Outcome(True, item.cause) for item in items if isinstance(item, Failure)]
        return Complete(source, combined(outcomes), [i for i in items if isinstance(i, Staged)])

    def incomplete(self) -> list[Complete]:
        """Those whose task, when run again after a loss, did not yield what it had before."""
        lost = Outcome(failed=True, error="part of it was lost with a worker; ingest again")
        return [Complete(source, lost, []) for source in self.waiting.values()]

    def progress(self) -> tuple[float, str]:
        done = self.sources - len(self.waiting)
        return self.done_bytes / self.total_bytes, f"{done}/{self.sources} sources"
