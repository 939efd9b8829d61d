"""The distinct lines of a set of sources, with their vectors: all that a frame model can say."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from lpc.records import SourceRow
from lpc.storage import tables
from lpc.storage.dataset import Dataset
from lpc.storage.location import Location
from lpc.storage.tables import Vectors

FILE = "lines.parquet"


@dataclass(frozen=True)
class Bank:
    texts: list[str]
    vectors: Vectors  # (lines, dimensions), of unit length

    @classmethod
    def collect(
        cls, dataset: Dataset, sources: list[SourceRow], limit: int | None = None
    ) -> "Bank":
        """The lines spoken over some frame. Past `limit`, an even sample from each source."""
        share = min(1.0, (limit or np.inf) / sum(min(s.lines, s.pairs) for s in sources))
        random = np.random.default_rng(0)
        distinct: dict[str, Vectors] = {}
        for source in sources:
            spoken = dataset.read("frames", source.source_id, ["line"])["line"].drop_null().unique()
            lines = dataset.read("lines", source.source_id, ["text", "embedding"]).take(spoken)
            lines = lines.filter(random.random(len(lines)) < share)
            distinct.update(zip(lines["text"].to_pylist(), tables.embeddings(lines), strict=True))
        return cls(list(distinct), np.stack(list(distinct.values())))

    def save(self, folder: Location) -> None:
        rows = tables.with_embeddings(pa.table({"text": self.texts}), self.vectors)
        tables.write_parquet(folder / FILE, rows.schema, [rows])

    @classmethod
    def load(cls, folder: Location) -> "Bank":
        rows = tables.read_parquet(folder / FILE)
        return cls(rows["text"].to_pylist(), tables.embeddings(rows))
