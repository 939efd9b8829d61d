"""A dataset, open for searching. Each channel opens its part of the index when first asked."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from heapq import merge
from itertools import islice
from typing import Any, NamedTuple

from lpc.encoders.embedder import Embedder
from lpc.errors import UsageError
from lpc.files.location import Location
from lpc.ingestion.upgrade import with_videos
from lpc.records import SourceRow, digest
from lpc.search_index.channels import Channel, EventChannel, Found, ScreenChannel, SpeechChannel
from lpc.search_index.store import Store, prune_index
from lpc.storage.dataset import METADATA, Dataset

CHANNELS: dict[str, type[Channel]] = {
    "said": SpeechChannel,
    "events": EventChannel,
    "screen": ScreenChannel,
}
# Hits closer together than this are one moment.
MOMENT_SECONDS = 15
CANDIDATES_A_HIT = 30


class Hit(NamedTuple):
    source: SourceRow
    time: float
    text: str
    score: float
    channel: str
    match: str | None = None  # the teams, and any period
    is_placed: bool = True  # whether its time in a recording is known


class Archive:
    def __init__(self, dataset: Dataset, threads: int) -> None:
        self.dataset, self.sources = dataset, dataset.finished()
        if dataset.needs_upgrade:
            self.sources = list(with_videos(self.sources))
        self.embedder = Embedder(dataset.encoders, "auto", threads)
        self.opened: dict[str, Any] = {}
        self.logs: dict[str | None, list[SourceRow]] = {}  # by their id, and by their video's
        for log in (row for row in self.sources if row.events):
            for id in (log.source_id, log.video_id):
                self.logs.setdefault(id, []).append(log)
        prune_index(dataset, self.sources)

    def _lacks(self, name: str, by_words: bool = True) -> str | None:
        table = CHANNELS[name].table
        if not any(getattr(row, table) for row in self.sources):
            return f"the dataset has no {table}"
        if name == "screen" and by_words and not self.embedder.reads_text:
            return "words find frames only after an ingest with an image-text --image-encoder"
        return None

    def channel(self, name: str, by_words: bool = True) -> Any:
        if why := self._lacks(name, by_words):
            raise UsageError(why)
        if name not in self.opened:
            segments = Store(self.dataset, CHANNELS[name].table, self.sources).segments()
            self.opened[name] = CHANNELS[name](segments, self.embedder)
        return self.opened[name]

    def find(self, query: str, top: int, only: str | None = None) -> list[Hit]:
        # If no channel has rows, asking the last one raises an error that says why.
        names = [only] if only else [n for n in CHANNELS if not self._lacks(n)] or ["screen"]
        each = []
        for name in sorted(names, key=lambda name: name != "events"):
            each.append(
                self._best(name, self.channel(name).find(query, top * CANDIDATES_A_HIT), top)
            )
            if name == "events" and len(each[0]) == top:  # no line or frame could outrank them
                break
        hits = islice(_distinct(merge(*each, key=lambda hit: -hit.score)), top)
        return list(map(self._with_match, hits))

    def find_like(self, jpeg: bytes, top: int) -> list[Hit]:
        channel = self.channel("screen", by_words=False)
        hits = self._best("screen", channel.like(jpeg, top * CANDIDATES_A_HIT), top)
        return list(map(self._with_match, hits))

    def _best(self, name: str, found: Iterable[Found], top: int) -> list[Hit]:
        entries = ((score, *segment.entry(id)) for score, segment, id in found)
        hits = (
            Hit(source, e.time, e.text, round(score, 4), name, e.match, e.is_placed)
            for score, source, e in entries
        )
        return list(islice(_distinct(hits), top))

    def _with_match(self, hit: Hit) -> Hit:
        """A line or a frame of a match takes the teams and the period from its events."""
        logs = [] if hit.channel == "events" else self.logs.get(hit.source.source_id, [])
        if len(logs) > 1:  # a broadcast of several games or halves
            logs = [log for log in logs if (log.offset or 0) <= hit.time <= log.duration]
        if not logs:
            return hit
        segment = next(s for s in self.channel("events").segments if logs[0] in s.sources)
        return hit._replace(match=segment.match_at(logs[0], hit.time))


def _distinct(hits: Iterable[Hit]) -> Iterator[Hit]:
    kept: dict[str, list[float]] = {}
    for hit in hits:
        reach = 0.5 if hit.source.kind == "images" else MOMENT_SECONDS
        times = kept.setdefault(hit.source.video_id or hit.source.source_id, [])
        if not any(abs(time - hit.time) < reach for time in times):
            times.append(hit.time)
            yield hit


def archive_at(root: Location, threads: int) -> Archive:
    """Kept from one call to the next, for as long as the dataset stays the same."""
    # A local folder's modification time changes whenever a file in it is replaced.
    table = root / "sources"
    files = {table: table.info()} if root.is_local else table.files()
    files[root / METADATA] = (root / METADATA).info()
    return _opened(root, digest([(file.uri, info.stamp) for file, info in files.items()]), threads)


@lru_cache(maxsize=1)
def _opened(root: Location, state: str, threads: int) -> Archive:
    return Archive(Dataset.open(root), threads)
