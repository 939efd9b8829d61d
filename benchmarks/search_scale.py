"""Search over 1,000 hours of frames and a million lines: its time, memory and recall.

`python -m benchmarks.search_scale TRANSCRIPTS FRAMES OUT` grows the two datasets into OUT, which
takes 19 GB. Every vector there is generated from their real ones, and the lines' words repeat.
"""

import statistics
import sys
import time
from dataclasses import replace
from itertools import cycle

import numpy as np
import pyarrow as pa

import lpc
from benchmarks.measure import LPC, measure, print_table
from benchmarks.search import SIGHTS, queries
from lpc.execution.capacity import CORES
from lpc.files.location import Location
from lpc.records import SourceRow, digest
from lpc.search_index.archive import archive_at
from lpc.search_index.channels import Channel
from lpc.storage.dataset import Dataset
from lpc.storage.shards import write_shard
from lpc.storage.tables import embeddings, with_embeddings
from lpc.vectors import Vectors, nearest, unit

HOURS, LINES, SCENE_SECONDS = 1000, 1_000_000, 20
TOP = 10
RANDOM = np.random.default_rng(0)


def varied(vectors: Vectors, real: Vectors, amount: float) -> Vectors:
    """Moved by the difference between two real vectors, so that they spread as real ones do."""
    one, other = RANDOM.integers(len(real), size=(2, len(vectors)))
    return vectors + np.float32(amount) * (real[one] - real[other])


def an_hour(real: Vectors, noise: Vectors) -> Vectors:
    """Scenes that lie near real frames, each of frames that are nearly alike."""
    scenes = real[RANDOM.integers(len(real), size=3600 // SCENE_SECONDS)]
    scenes = varied(varied(scenes, real, 0.4), real, 0.4) + RANDOM.permutation(noise)[: len(scenes)]
    return varied(scenes.repeat(SCENE_SECONDS, 0), real, 0.25) + RANDOM.permutation(noise)


def grow(transcripts: Dataset, frames: Dataset, out: Location) -> None:
    large = replace(frames, root=out)
    large.save()

    def add(table: str, like: SourceRow, number: int, rows: pa.Table, vectors: Vectors) -> None:
        name = digest(table, number)
        rows = rows.add_column(0, "source_id", pa.repeat(name, len(rows)))
        write_shard(large.file(table, name), [with_embeddings(rows, vectors)])
        counts = {"frames": 0, "lines": 0, "pairs": 0, table: len(rows)}
        named = {"source_id": name, "shard": name, "path": f"{like.path}#{name}", "marks": b""}
        large.record([replace(like, **named, **counts, **large.spaces)])

    pictured = [row for row in frames.finished() if row.frames]
    real = unit(np.vstack([embeddings(frames.read("frames", s, ["embedding"])) for s in pictured]))
    noise = 0.1 * unit(RANDOM.standard_normal((3600, real.shape[1]), np.float32))
    seconds = pa.table({"time": np.arange(3600.0), "text": pa.nulls(3600, pa.string())})
    for hour in range(HOURS):
        add("frames", replace(pictured[0], kind="video"), hour, seconds, an_hour(real, noise))
    lines = 0
    for source in cycle(transcripts.finished()):
        rows = transcripts.read("lines", source, ["start", "text", "embedding"])
        vectors = unit(varied(embeddings(rows), embeddings(rows), 0.3))
        add("lines", source, lines, rows.drop_columns("embedding"), vectors)
        if (lines := lines + len(rows)) >= LINES:
            break
    large.index.refresh()  # as an ingest does


def recall(channel: Channel, vectors: Vectors) -> float:
    """The share of each query's ten nearest vectors, by exact search, that the index finds."""
    tops = []
    for segment in channel.segments:
        for ids in np.array_split(np.arange(len(segment)), 16):
            tops.append(np.sort(segment.vectors(ids) @ vectors.T, axis=0)[-TOP:])
    tenths = np.sort(np.vstack(tops), axis=0)[-TOP]
    shares = []
    for vector, tenth in zip(vectors, tenths, strict=True):
        found = np.concatenate(channel.products(vector, channel.candidates(vector, TOP)))
        shares.append(np.mean(found[nearest(found, TOP)] >= tenth - 1e-6))
    return float(np.mean(shares))


def time_queries(out: str, asked: list[str]) -> None:
    """Runs in a process of its own, so that its memory is that of search alone."""
    lpc.search(out, "a first query, which opens the index")
    seconds = []
    for query in asked:
        started = time.perf_counter()
        lpc.search(out, query)
        seconds.append(time.perf_counter() - started)
    print(*(f"{1000 * summary(seconds):.0f}" for summary in (statistics.median, max)))


def main(transcripts: str, frames: str, out: str) -> None:
    if not Dataset.find(out):
        grow(Dataset.open(transcripts), Dataset.open(frames), Location.of(out))
    said = [row["query"] for row in queries("test")]
    seen = [query for sights in SIGHTS.values() for query in sights]
    commands = {
        "The first search, which builds the index": (said[0],),
        "`lpc search`": (said[1],),
        "`lpc search --only said`": (said[2], "--only", "said"),
    }
    runs = {name: measure(*LPC, "search", out, *words) for name, words in commands.items()}
    rows: list[list[object]] = [
        [n, f"{r.seconds:.1f} s", f"{r.peak_mb:,.0f}"] for n, r in runs.items()
    ]
    code = f"from benchmarks.search_scale import *; time_queries({out!r}, {said + seen!r})"
    run = measure(sys.executable, "-c", code)
    median, slowest = run.output.split()
    rows.append(
        ["`lpc.search`", f"median {median} ms, slowest {slowest} ms", f"{run.peak_mb:,.0f}"]
    )
    print_table(["", "Time", "Peak MB"], rows)

    archive, rows = archive_at(Location.of(out), CORES), []
    for name, asked in (("said", said), ("screen", seen + said[:22])):
        channel = archive.channel(name)
        vectors = np.stack(list(map(channel.embed, asked)))
        rows.append(
            [name, f"{sum(map(len, channel.segments)):,}", f"{recall(channel, vectors):.3f}"]
        )
    print_table(["Channel", "Vectors", "Recall@10"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
