"""The dataset's tables, in plain Arrow types that every Parquet reader knows."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from lpc.files.location import Location
from lpc.records import Line
from lpc.vectors import Vectors

_TEXT, _SECONDS, _COUNT = pa.string(), pa.float64(), pa.int64()

SOURCES = pa.schema(
    {
        "source_id": _TEXT,
        "path": _TEXT,
        "name": _TEXT,
        "kind": _TEXT,
        "subtitles": _TEXT,
        "details": _TEXT,
        "manifest": _TEXT,
        "period": _COUNT,
        "offset": _SECONDS,
        "game": _TEXT,
        "group": _TEXT,
        "split": _TEXT,
        "status": _TEXT,
        "error": _TEXT,
        "note": _TEXT,
        "duration": _SECONDS,
        "frames": _COUNT,
        "lines": _COUNT,
        "transcribed": pa.bool_(),
        "events": _COUNT,
        "pairs": _COUNT,
        "version": _TEXT,
        "media_version": _TEXT,
        "fingerprint": _TEXT,
        "image_space": _TEXT,
        "text_space": _TEXT,
        "marks": pa.binary(),
        "content": _TEXT,
        "checksum": _TEXT,
        "subtitles_content": _TEXT,
        "details_content": _TEXT,
        "video_content": _TEXT,
        "video": _TEXT,
        "video_id": _TEXT,
        "speech": _TEXT,
        "listed_group": _TEXT,
        "listed_split": _TEXT,
        "listed_offset": _SECONDS,
        "separate": pa.bool_(),
    }
)

EVENT = pa.struct(
    {
        "time": _SECONDS,
        "clock": _SECONDS,
        "type": _TEXT,
        "actor": _TEXT,
        "target": _TEXT,
        "team": _TEXT,
        "others": pa.list_(_TEXT),
        "subject": _TEXT,
        "attributes": _TEXT,  # JSON
    }
)
LINE = pa.struct({"start": _SECONDS, "end": _SECONDS, "clock": _SECONDS, "text": _TEXT})
ENTITY = pa.struct(
    {"name": _TEXT, "spoken": _TEXT, "team": _TEXT, "aliases": pa.list_(_TEXT), "character": _TEXT}
)

# The tables that hold a source's content. Encoders add the columns in EMBEDDED.
CONTENT = {
    "frames": pa.schema(
        {"source_id": _TEXT, "time": _SECONDS, "image": pa.binary(), "text": _TEXT, "line": _COUNT}
    ),
    "lines": pa.schema(
        {"source_id": _TEXT, "line": _COUNT, "start": _SECONDS, "end": _SECONDS, "text": _TEXT}
    ),
    "events": pa.schema([("source_id", _TEXT), *EVENT, ("description", _TEXT)]),
    "windows": pa.schema(
        {
            "source_id": _TEXT,
            "start": _SECONDS,
            "end": _SECONDS,
            "clock_start": _SECONDS,
            "clock_end": _SECONDS,
            "events": pa.list_(EVENT),
            "state": _TEXT,  # JSON
            "text": _TEXT,
            "lines": pa.list_(LINE),
        }
    ),
    "matches": pa.schema(
        {
            "source_id": _TEXT,
            "game": _TEXT,
            "teams": pa.list_(ENTITY),
            "players": pa.list_(ENTITY),
            "clock_end": _SECONDS,
            "offset": _SECONDS,
            "pieces": pa.list_(
                pa.struct({"since": _SECONDS, "offset": _SECONDS, "heard": pa.bool_()})
            ),
            "context": _TEXT,  # JSON
        }
    ),
}
EMBEDDED = {"frames": ("embedding",), "lines": ("embedding", "visual_embedding")}
SHARD_FILE = r"[0-9a-f]{16}\.parquet"


def rows_of(table: str, source_id: str, **columns: object) -> pa.Table:
    schema = CONTENT[table]
    rows = pa.table(columns, schema.remove(0))
    return rows.add_column(0, schema.field(0), pa.repeat(source_id, len(rows)))


def lines_in(rows: pa.Table) -> list[Line]:
    return list(map(Line, *rows.select(Line._fields).to_pydict().values(), strict=True))


def with_embeddings(rows: pa.Table, vectors: Vectors) -> pa.Table:
    column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
    return rows.append_column("embedding", column)


def with_visual_embeddings(rows: pa.Table, vectors: Vectors, present: list[bool]) -> pa.Table:
    """`vectors` are for the rows that are `present`. The others get null."""
    offsets = np.cumsum([0, *present], dtype=np.int32) * vectors.shape[1]
    column = pa.ListArray.from_arrays(
        offsets, vectors.ravel(), mask=pa.array(np.logical_not(present))
    )
    return rows.append_column("visual_embedding", column)


def embeddings(rows: pa.Table, name: str = "embedding") -> Vectors:
    """Of a table that has rows, and no null among them."""
    return np.array(rows[name].combine_chunks().flatten()).reshape(len(rows), -1)


@contextmanager
def parquet_writer(target: Location, schema: pa.Schema) -> Iterator[pq.ParquetWriter]:
    # JPEG and float vectors gain nothing from compression, dictionaries or statistics.
    heavy = {"image", "embedding", "visual_embedding"} & set(schema.names)
    light = [name for name in schema.names if name not in heavy]
    with (
        target.writing() as draft,
        pq.ParquetWriter(
            draft,
            schema,
            compression=dict.fromkeys(light, "zstd") if heavy else "zstd",
            use_dictionary=light,
            write_statistics=light,
        ) as writer,
    ):
        yield writer


def write_parquet(target: Location, schema: pa.Schema, groups: Iterable[pa.Table]) -> None:
    with parquet_writer(target, schema) as writer:
        for rows in groups:
            writer.write_table(rows)


def read_parquet(file: Location, columns: list[str] | None = None) -> pa.Table:
    with file.open() as stream:
        return pq.ParquetFile(stream).read(columns)


def row_groups(file: Location, columns: list[str] | None = None) -> Iterator[pa.Table]:
    with file.open() as stream:
        parquet = pq.ParquetFile(stream)
        for index in range(parquet.num_row_groups):
            yield parquet.read_row_group(index, columns)


def all_embeddings(parts: Iterable[pa.Table], count: int) -> Vectors:
    """The `count` vectors of some tables as one array, with never a second copy in memory."""
    vectors, filled = np.zeros((0, 0), np.float32), 0
    for block in map(embeddings, parts):
        vectors = vectors if filled else np.empty((count, block.shape[1]), np.float32)
        vectors[filled : (filled := filled + len(block))] = block
    return vectors
