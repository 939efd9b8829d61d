"""A dataset, held in memory for searching. Each channel loads when it is first asked."""

import os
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
from lpc.search_index.channels import Channel, EventChannel, Scores, ScreenChannel, SpeechChannel
from lpc.storage.dataset import METADATA, Dataset
from lpc.vectors import nearest

CHANNELS: dict[str, type[Channel]] = {
    "said": SpeechChannel,
    "events": EventChannel,
    "screen": ScreenChannel,
}
# Hits closer together than this are one moment.
MOMENT_SECONDS = 15
CANDIDATES_A_HIT = 50


class Hit(NamedTuple):
    source: SourceRow
    time: float
    text: str
    score: float
    channel: str


class Archive:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.sources = dataset, dataset.finished()
        if dataset.needs_upgrade:
            self.sources = list(with_videos(self.sources))
        self.embedder = Embedder(dataset.encoders, "auto", os.cpu_count() or 1)
        self.loaded: dict[str, Any] = {}

    def _lacks(self, name: str, by_words: bool = True) -> str | None:
        table = CHANNELS[name].table
        if not any(getattr(row, table) for row in self.sources):
            return f"the dataset has no {table}"
        if name == "screen" and by_words and not self.embedder.reads_text:
            return "words find frames only after an ingest with an image-text --image-encoder"
        return None

    def _channel(self, name: str, by_words: bool = True) -> Any:
        if why := self._lacks(name, by_words):
            raise UsageError(why)
        if name not in self.loaded:
            self.loaded[name] = CHANNELS[name](self.dataset, self.sources, self.embedder)
        return self.loaded[name]

    def find(self, query: str, top: int, only: str | None = None) -> list[Hit]:
        # If no channel has rows, asking the last one raises an error that says why.
        names = [only] if only else [n for n in CHANNELS if not self._lacks(n)] or ["screen"]
        each = [self._best(name, self._channel(name).scores(query), top) for name in names]
        return list(islice(_distinct(merge(*each, key=lambda hit: -hit.score)), top))

    def find_like(self, jpeg: bytes, top: int) -> list[Hit]:
        scores = self._channel("screen", by_words=False).like(jpeg)
        return list(islice(_distinct(self._best("screen", scores, top)), top))

    def _best(self, name: str, scores: Scores, top: int) -> Iterator[Hit]:
        channel = self.loaded[name]
        for place in nearest(scores, top * CANDIDATES_A_HIT).tolist() if len(scores) else ():
            if scores[place] > 0:
                source, text = (
                    channel.sources[channel.owners[place]],
                    channel.texts[place].as_py() or "",
                )
                yield Hit(
                    source, float(channel.times[place]), text, round(float(scores[place]), 4), name
                )

    def recording_of(self, source: SourceRow) -> SourceRow | None:
        """The source with the pictures: itself, or a log's video."""
        if source.kind != "events":
            return source if source.frames else None
        return next((row for row in self.sources if row.source_id == source.video_id), None)

    def frame_at(self, hit: Hit) -> bytes | None:
        if (source := self.recording_of(hit.source)) is None:
            return None
        return bytes(self.dataset.frame_near(source, hit.time, ["image"])["image"])


def _distinct(hits: Iterable[Hit]) -> Iterator[Hit]:
    kept: list[Hit] = []
    for hit in hits:
        reach = 0.5 if hit.source.kind == "images" else MOMENT_SECONDS
        if not any(
            other.source is hit.source and abs(other.time - hit.time) < reach for other in kept
        ):
            kept.append(hit)
            yield hit


def archive_at(root: Location) -> Archive:
    """Kept from one call to the next, for as long as the dataset stays the same."""
    # A local folder's modification time changes whenever a file in it is replaced.
    table = root / "sources"
    files = {table: table.info()} if root.is_local else table.files()
    files[root / METADATA] = (root / METADATA).info()
    return _loaded(root, digest([(file.uri, info.stamp) for file, info in files.items()]))


@lru_cache(maxsize=1)
def _loaded(root: Location, state: str) -> Archive:
    return Archive(Dataset.open(root))
