"""What the index holds of each source: an entry for each line, frame and way to name an event."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from lpc.games import game_named
from lpc.games.plays import title_of
from lpc.records import SourceRow
from lpc.search_index.words import spaced
from lpc.storage.dataset import Dataset
from lpc.storage.matches import read_match
from lpc.storage.tables import embeddings
from lpc.vectors import Vectors, unit

# Lines further apart than this are not one passage.
PASSAGE_GAP_SECONDS = 12
# A line's vector is mostly that of what was said around it.
PASSAGE, LINE = 0.5, 0.2
# An event's words start with its tier. In order: a major event, one that is only related to the
# words, and the same two for minor events.
TIERS = ("tier0", "tier1", "tier2", "tier3")


class Entry(NamedTuple):
    time: float
    text: str
    words: str | None = None
    vector: bytes | None = None  # in fp16
    continues: bool = False  # whether it is in one passage with the entry before it
    match: str | None = None  # the teams, and any period
    is_placed: bool = True  # whether its time in the recording is known


def _packed(vectors: Vectors) -> list[bytes]:
    return [vector.tobytes() for vector in vectors.astype(np.float16)]


def line_entries(dataset: Dataset, source: SourceRow) -> Iterator[Entry]:
    rows = dataset.read("lines", source, ["start", "text", "embedding"])
    times, lines = rows["start"].to_numpy(), embeddings(rows)
    continues = np.diff(times, prepend=-np.inf) < PASSAGE_GAP_SECONDS
    passages = lines.copy()
    passages[1:] += lines[:-1] * continues[1:, None]
    passages[:-1] += lines[1:] * continues[1:, None]
    texts, vectors = rows["text"].to_pylist(), _packed(PASSAGE * unit(passages) + LINE * lines)
    columns = times.tolist(), texts, map(spaced, texts), vectors, continues.tolist()
    yield from map(Entry, *columns, strict=True)


def frame_entries(dataset: Dataset, source: SourceRow) -> Iterator[Entry]:
    for rows in dataset.stream("frames", source, ["time", "text", "embedding"]):
        columns = rows["time"].to_pylist(), rows["text"].to_pylist()
        for time, text, vector in zip(*columns, _packed(unit(embeddings(rows))), strict=True):
            yield Entry(time, text or "", vector=vector)


def event_entries(dataset: Dataset, source: SourceRow) -> Iterator[Entry]:
    match, _ = read_match(dataset, source)
    plays, timing = game_named(match.game).told_plays(match), match.timing
    title = title_of(match)
    for play in plays:
        clock = play.event.clock
        # One offset cannot place a later period, since a recording has an interval before it.
        has_offset = bool(timing.pieces or source.pairs) or play.period == plays[0].period
        entry = Entry(
            timing.recorded(clock),
            play.sentence,
            match=", ".join(filter(None, [title, play.period])) or None,
            is_placed=has_offset and timing.piece_at(clock).heard,
        )
        direct, related = TIERS[:2] if play.is_major else TIERS[2:]
        ways = [f"{direct} {words}" for words in play.keywords]
        ways += [f"{related} {play.keywords[0]} {play.related}"] * bool(play.related)
        yield from (entry._replace(words=spaced(words)) for words in ways)


ENTRIES: dict[str, Callable[[Dataset, SourceRow], Iterator[Entry]]] = {
    "lines": line_entries,
    "frames": frame_entries,
    "events": event_entries,
}
