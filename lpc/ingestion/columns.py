"""Parts as rows of typed Arrow columns, which is how they pass through Ray Data.

A row has its place, its timings, and one filled column for its content. A table's rows are a list
of structs in the column of that table's name, and cross without being parsed.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

import pyarrow as pa

from lpc.encoders.embedder import PIXELS_COLUMN
from lpc.files.location import Location
from lpc.ingestion.parts import Failure, Outcome, Part, Place, Rows, Spilled
from lpc.records import Sound, Source
from lpc.storage.source_batches import SOURCE, source_from, source_struct
from lpc.storage.tables import CONTENT, EMBEDDED

_TEXT, _REAL, _COUNT, _FLAG = pa.string(), pa.float64(), pa.int64(), pa.bool_()
_VECTOR = pa.list_(pa.float32())  # of any width, so that one schema serves every encoder

TABLES = {
    table: pa.struct([*schema, *((name, _VECTOR) for name in EMBEDDED.get(table, ()))])
    for table, schema in CONTENT.items()
}
TABLES["frames"] = pa.struct([*TABLES["frames"], (PIXELS_COLUMN, pa.binary())])
HEADER = pa.struct(
    {
        "source_id": _TEXT,
        "segment": _COUNT,
        "number": _COUNT,
        "seconds": pa.map_(_TEXT, _REAL),
        "holds": _TEXT,  # the column that has its content
    }
)
CONTENTS = {
    "sound": pa.struct({"start": _REAL, "samples": pa.binary()}),
    # About the rows in the column `table`. A `width` is that of `embedding`, where it is filled.
    "rows": pa.struct(
        {
            "table": _TEXT,
            "kind": _TEXT,
            "share": _REAL,
            "is_inline": _FLAG,
            "columns": pa.list_(_TEXT),
            "width": _COUNT,
        }
    ),
    "spilled": pa.struct({"table": _TEXT, "data": _TEXT, "size": _COUNT, "share": _REAL}),
    "failure": pa.struct({"cause": _TEXT}),
    "outcome": pa.struct(
        {
            "failed": _FLAG,
            "error": _TEXT,
            "duration": _REAL,
            "frames": _COUNT,
            "pairs": _COUNT,
            "events": _COUNT,
            "offset": _REAL,
            "game": _TEXT,
            "note": _TEXT,
            "transcribed": _FLAG,
            "line_starts": pa.list_(_REAL),
            "hashes": pa.map_(_COUNT, pa.binary()),
        }
    ),
}
SCHEMA = pa.schema(
    {"part": HEADER, **CONTENTS, **{table: pa.list_(rows) for table, rows in TABLES.items()}}
)
# Only the first stage takes sources. Ray's cost for a block grows with its number of fields.
UNREAD = pa.schema({"part": HEADER, "source": SOURCE})


def to_batch(parts: Sequence[Part], schema: pa.Schema = SCHEMA) -> pa.Table:
    plain = list(map(_plain, parts))
    headers = [
        {**part.place._asdict(), "seconds": list(part.seconds.items()), "holds": holds}
        for part, (holds, _) in zip(parts, plain, strict=True)
    ]
    columns = [pa.array(headers, HEADER)]
    for column in schema.remove(0):
        if column.name in TABLES:
            columns.append(_table_column(parts, column.name))
        else:
            cells = [content if holds == column.name else None for holds, content in plain]
            columns.append(pa.array(cells, column.type))
    return pa.Table.from_arrays(columns, schema=schema)


def to_batches(parts: Iterable[Part], least_bytes: int) -> Iterator[pa.Table]:
    """Small parts travel together. Each batch is given as soon as it is large enough."""
    gathered, size = [], 0
    for part in parts:
        gathered.append(part)
        size += part.content.size if isinstance(part.content, Rows) else 0
        if size >= least_bytes or isinstance(part.content, Sound):
            yield to_batch(gathered)
            gathered, size = [], 0
    if gathered:
        yield to_batch(gathered)


def parts_in(batch: pa.Table) -> Iterator[Part]:
    for row, header in enumerate(batch["part"].to_pylist(maps_as_pydicts="strict")):
        holds, seconds = header.pop("holds"), header.pop("seconds")
        yield Part(Place(**header), holds and _content(batch, row, holds), seconds)


def _plain(part: Part) -> tuple[str | None, Any]:
    match part.content:
        case Source() as source:
            return "source", source_struct(source)
        case Sound() as sound:
            return "sound", sound._asdict()
        case Rows(data=data) as rows:
            is_embedded = "embedding" in data.column_names
            width = data["embedding"].type.list_size if is_embedded else None
            return "rows", vars(rows) | {"columns": data.column_names, "width": width}
        case Spilled() as spilled:
            return "spilled", vars(spilled) | {"data": spilled.data.uri}
        case Failure() as failure:
            return "failure", asdict(failure)
        case Outcome() as outcome:
            return "outcome", vars(outcome) | {"hashes": list(outcome.hashes.items())}
    return None, None


def _table_column(parts: Sequence[Part], table: str) -> pa.Array:
    """For each part, its rows of that table. The list is empty if it has none."""
    struct, offsets, arrays = TABLES[table], [0], []
    for part in parts:
        rows, count = part.content, 0
        if isinstance(rows, Rows) and rows.table == table:
            arrays.append(_as_structs(rows.data, struct))
            count = len(rows.data)
        offsets.append(offsets[-1] + count)
    return pa.ListArray.from_arrays(offsets, pa.concat_arrays(arrays or [pa.nulls(0, struct)]))


def _as_structs(data: pa.Table, struct: pa.StructType) -> pa.Array:
    names = data.column_names
    columns = [
        data[field.name].combine_chunks().cast(field.type)
        if field.name in names
        else pa.nulls(len(data), field.type)
        for field in struct
    ]
    return pa.StructArray.from_arrays(columns, type=struct)


def _content(batch: pa.Table, row: int, holds: str) -> Any:
    values = batch[holds][row].as_py(maps_as_pydicts="strict")
    if holds == "source":
        return source_from(values)
    if holds == "spilled":
        return Spilled(**values | {"data": Location(values["data"])})
    if holds != "rows":
        return {"sound": Sound, "failure": Failure, "outcome": Outcome}[holds](**values)
    columns, width = values.pop("columns"), values.pop("width")
    data = pa.Table.from_struct_array(batch[values["table"]][row].values).select(columns)
    if width:
        vectors = data["embedding"].cast(pa.list_(pa.float32(), width))
        data = data.set_column(columns.index("embedding"), "embedding", vectors)
    return Rows(data=data, **values)
