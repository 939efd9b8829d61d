"""The dataset's tables, in plain Arrow types that every Parquet reader knows."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from lpc.storage.location import Location

Vectors = NDArray[np.float32]

_TEXT, _SECONDS, _COUNT = pa.string(), pa.float64(), pa.int64()

SOURCES = pa.schema(
    {
        "source_id": _TEXT,
        "path": _TEXT,
        "name": _TEXT,
        "kind": _TEXT,
        "subtitles": _TEXT,
        "game": _TEXT,
        "group": _TEXT,
        "split": _TEXT,
        "status": _TEXT,
        "error": _TEXT,
        "duration": _SECONDS,
        "frames": _COUNT,
        "lines": _COUNT,
        "pairs": _COUNT,
        "version": _TEXT,
        "fingerprint": _TEXT,
    }
)

# The tables that hold a source's content. Encoders add an `embedding` column to frames and lines.
CONTENT = {
    "frames": pa.schema(
        {"source_id": _TEXT, "time": _SECONDS, "image": pa.binary(), "text": _TEXT, "line": _COUNT}
    ),
    "lines": pa.schema(
        {"source_id": _TEXT, "line": _COUNT, "start": _SECONDS, "end": _SECONDS, "text": _TEXT}
    ),
}


def with_embeddings(rows: pa.Table, vectors: Vectors) -> pa.Table:
    column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
    return rows.append_column("embedding", column)


def embeddings(rows: pa.Table) -> Vectors:
    column = rows["embedding"].combine_chunks()
    return np.array(column.flatten()).reshape(len(column), column.type.list_size)


def write_parquet(target: Location, schema: pa.Schema, row_groups: Iterable[pa.Table]) -> None:
    # JPEG and float vectors gain nothing from compression, dictionaries or statistics.
    light = [name for name in schema.names if name not in ("image", "embedding")]
    with (
        target.writing() as draft,
        pq.ParquetWriter(
            draft,
            schema,
            compression=dict.fromkeys(light, "zstd"),
            use_dictionary=light,
            write_statistics=light,
        ) as writer,
    ):
        for rows in row_groups:
            writer.write_table(rows)


def read_parquet(file: Location, columns: list[str] | None = None) -> pa.Table:
    with file.open() as stream:
        return pq.ParquetFile(stream).read(columns)
