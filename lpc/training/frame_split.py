"""The first paper's split, at random by frame. It leaks, and only serves to reproduce it."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from lpc.files.location import Location
from lpc.records import Split, digest
from lpc.storage.dataset import Dataset
from lpc.storage.tables import SHARD_FILE, write_parquet

TRAIN_SHARE = 3600 / 4840


def split_by_frame(dataset: Dataset, root: Location) -> Dataset:
    """A copy of the paired frames, in which each source has become a train and a test source."""
    root.delete_files(rf"\w+/{SHARD_FILE}")
    copy = replace(dataset, root=root, id=digest(dataset.id, "by frame"))
    copy.save()
    sources = [row for row in dataset.sources() if row.status == "ok" and row.frames and row.pairs]
    total = sum(source.pairs for source in sources)
    in_train = np.random.default_rng(0).permutation(total) < round(total * TRAIN_SHARE)
    ends = np.cumsum([source.pairs for source in sources])
    for source, is_train in zip(sources, np.split(in_train, ends[:-1]), strict=True):
        frames, lines = (dataset.read(table, source) for table in ("frames", "lines"))
        frames = frames.filter(frames["line"].is_valid())
        parts: dict[Split, pa.Table] = {
            "train": frames.filter(is_train),
            "test": frames.filter(~is_train),
        }
        for split, part in ((split, part) for split, part in parts.items() if len(part)):
            name, count = digest(source.source_id, split), len(part)
            for table, rows in (("frames", part), ("lines", lines)):
                rows = rows.set_column(0, "source_id", pa.repeat(name, len(rows)))
                write_parquet(copy.file(table, name), rows.schema, [rows])
            row = replace(source, source_id=name, shard=name, frames=count, pairs=count)
            copy.record([replace(row, split=split)])
    return copy
