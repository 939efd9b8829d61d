"""Assigns every frame of a source to a cluster, and writes `assignments/<source_id>.parquet`."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from lpc.clustering.kmedoids import squared_distances
from lpc.clustering.router import Router
from lpc.clustering.sample import NO_LINE, frames_of, line_vectors
from lpc.files.location import Location
from lpc.records import SourceRow
from lpc.storage.dataset import Dataset
from lpc.storage.tables import read_parquet, write_parquet

FOLDER = "assignments"


class Sizes(NamedTuple):
    """One source's count for each cluster."""

    source_id: str
    frames: list[int]
    pairs: list[int]


def assign(
    dataset: Dataset, source: SourceRow, router: Router, fitted: bool, out: Location
) -> Sizes:
    """Uses the source's lines as well as its frames only if it is in the `fitted` split."""
    of_lines = None
    if fitted and source.pairs and router.sentences.size:
        of_lines = squared_distances(line_vectors(dataset, source), router.sentences)
    parts = []
    for frames in frames_of(dataset, source):
        distances, paired = router.distances(frames.images), frames.lines != NO_LINE
        if of_lines is not None:
            distances[paired] += of_lines[frames.lines[paired]]
        parts.append((frames.times, distances.argmin(1), paired))
    times, clusters, paired = map(np.concatenate, zip(*parts, strict=True))
    ids = pa.repeat(source.source_id, len(times))
    rows = pa.table({"source_id": ids, "time": times, "cluster": clusters, "paired": paired})
    write_parquet(_file(out, source), rows.schema, [rows])
    sizes = (
        np.bincount(chosen, minlength=len(router.images)) for chosen in (clusters, clusters[paired])
    )
    return Sizes(source.source_id, *(counts.tolist() for counts in sizes))


def pairs_in(folder: Location, cluster: int, source: SourceRow) -> list[int]:
    """Which of a source's pairs, in order, are in a cluster."""
    rows = read_parquet(_file(folder, source), ["cluster", "paired"])
    return list(
        np.flatnonzero(rows.filter(rows["paired"])["cluster"].to_numpy() == cluster).tolist()
    )


def _file(folder: Location, source: SourceRow) -> Location:
    return folder / FOLDER / f"{source.source_id}.parquet"
