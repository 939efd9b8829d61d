"""Counts the parts that reach the driver, and says when a source has all of them."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from lpc.ingestion.parts import Failure, Outcome, Part, Place, Rows, Spilled
from lpc.records import Source
from lpc.sources.video import no_frames


class Complete(NamedTuple):
    source: Source
    outcome: Outcome
    parts: list[Rows | Spilled]  # in order


@dataclass
class Arrivals:
    items: dict[Place, Any] = field(default_factory=dict)
    lengths: dict[int, int] = field(default_factory=dict)  # of each segment that has ended
    share: float = 0.0


class Tally:
    """Parts come in any order, and those of a task that was run again may come twice."""

    def __init__(self, segments: list[Source]) -> None:
        self.waiting = {source.source_id: source for source in segments}
        self.sources = len(self.waiting)
        self.arrived: defaultdict[str, Arrivals] = defaultdict(Arrivals)
        self.total_bytes = sum(source.size for source in segments) or 1
        self.done_bytes = 0.0

    def add(self, part: Part) -> Complete | None:
        place, item = part.place, part.content
        source = self.waiting.get(place.source_id)
        if source is None or place in (arrivals := self.arrived[place.source_id]).items:
            return None
        arrivals.items[place] = item
        if isinstance(item, Outcome):
            arrivals.lengths[place.segment] = place.number + 1
        count = source.segment.total
        complete = len(arrivals.lengths) == count and len(arrivals.items) == sum(
            arrivals.lengths.values()
        )
        gain = min(1 - arrivals.share, 1 if complete else getattr(item, "share", 0))
        arrivals.share += gain
        self.done_bytes += gain * source.size * count
        if not complete:
            return None
        del self.waiting[place.source_id], self.arrived[place.source_id]
        items = [arrivals.items[place] for place in sorted(arrivals.items)]
        outcomes = [item for item in items if isinstance(item, Outcome)]
        outcomes += [Outcome(True, item.cause) for item in items if isinstance(item, Failure)]
        return Complete(
            source, combined(outcomes), [i for i in items if isinstance(i, Rows | Spilled)]
        )

    def incomplete(self) -> list[Complete]:
        """The sources that still lack parts, because a retried task gave fewer than before."""
        lost = Outcome(failed=True, error="part of it was lost with a worker; ingest again")
        return [Complete(source, lost, []) for source in self.waiting.values()]

    def progress(self) -> tuple[float, str]:
        done = self.sources - len(self.waiting)
        return self.done_bytes / self.total_bytes, f"{done}/{self.sources} sources"


def combined(segments: list[Outcome]) -> Outcome:
    """The outcome of a whole source, from those of its segments in order."""
    if len(segments) == 1 or any(segment.failed for segment in segments):
        return max(segments, key=lambda segment: segment.failed)
    damage = next((segment.error for segment in segments if segment.error), None)
    if not (frames := sum(segment.frames for segment in segments)):
        return Outcome(failed=True, error=no_frames(damage))
    duration = max(segment.duration for segment in segments)
    hashes = {block: hashed for segment in segments for block, hashed in segment.hashes.items()}
    return replace(segments[0], error=damage, duration=duration, frames=frames, hashes=hashes)
