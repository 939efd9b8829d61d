"""How often search finds a paraphrased moment, and how long it takes over a million lines.

The queries are model-written, each for a passage drawn at random from the transcripts.
"""

import csv
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

import lpc
from benchmarks.measure import print_table
from lpc.files.location import Location
from lpc.records import digest
from lpc.storage.dataset import Dataset
from lpc.storage.shards import write_shard

# A hit this near to the passage's middle line shows the passage.
WITHIN_SECONDS = 15
LINES = 1_000_000


def queries(split: str) -> list[dict[str, str]]:
    with Path(__file__).with_name("queries.csv").open() as file:
        return [row for row in csv.DictReader(file) if row["split"] == split]


def rank_of(row: dict[str, str], dataset: str) -> int:
    moments = lpc.search(dataset, row["query"]).moments
    right = (
        rank
        for rank, moment in enumerate(moments, 1)
        if moment.path.endswith(row["file"])
        and abs(moment.time - float(row["time"])) <= WITHIN_SECONDS
    )
    return next(right, len(moments) + 1)


def repeated(dataset: Dataset, folder: str) -> int:
    """Fills a folder with the dataset's sources, over and over. Returns its number of lines."""
    large, sources, lines = replace(dataset, root=Location.of(folder)), dataset.finished(), 0
    large.save()
    while lines < LINES:
        for row in sources:
            name = digest(row.source_id, lines)
            rows = dataset.read("lines", row)
            write_shard(
                large.file("lines", name),
                [rows.set_column(0, "source_id", pa.repeat(name, len(rows)))],
            )
            large.record([replace(row, source_id=name, shard=name, path=f"{row.path}#{name}")])
            lines += row.lines
    return lines


def main(dataset: str) -> None:
    """`dataset` holds the Minecraft and Mario Let's Play transcripts."""
    rows: list[list[object]] = []
    for split in ("validation", "test"):
        ranks = [rank_of(row, dataset) for row in queries(split)]
        rows.append([split, len(ranks), *(sum(rank <= top for rank in ranks) for top in (1, 5))])
    print_table(["Queries", "Count", "Right moment first", "In the top five"], rows)

    with tempfile.TemporaryDirectory() as folder:
        lines, seconds = repeated(Dataset.open(dataset), folder), []
        for row in queries("test"):
            started = time.perf_counter()
            lpc.search(folder, row["query"])
            seconds.append(time.perf_counter() - started)
    load, *later = seconds
    timings = [f"{1000 * summary(later):.0f}" for summary in (statistics.median, max)]
    print_table(
        ["Lines", "Seconds to load", "Median ms", "Slowest ms"], [[lines, f"{load:.1f}", *timings]]
    )


if __name__ == "__main__":
    main(sys.argv[1])
