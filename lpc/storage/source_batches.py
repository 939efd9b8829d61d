"""Sources as Arrow structs, which is how they travel to a cluster's workers."""

from dataclasses import fields
from typing import Any

import pyarrow as pa

from lpc.records import Segment, Source, SourceRow
from lpc.storage.tables import SOURCES

SOURCE_ROW = pa.struct([*SOURCES, ("shard", pa.string())])
_TYPES = {
    **{column.name: column.type for column in SOURCES},
    "size": pa.int64(),
    "later_offsets": pa.list_(pa.float64()),
    "segment": pa.list_(pa.int64()),
    "stored_frames": SOURCE_ROW,
    "stored_lines": SOURCE_ROW,
    "only_embeds": pa.bool_(),
    "lines_elsewhere": pa.bool_(),
    "transcribe": pa.bool_(),
}
# Without `files`, which only the driver uses.
SOURCE = pa.struct(
    {field.name: _TYPES[field.name] for field in fields(Source) if field.name != "files"}
)


def source_struct(source: Source) -> dict[str, Any]:
    stored = {"stored_frames": source.stored_frames, "stored_lines": source.stored_lines}
    return vars(source) | {name: row and vars(row) for name, row in stored.items()}


def source_from(struct: dict[str, Any]) -> Source:
    stored = {k: struct[k] and SourceRow(**struct[k]) for k in ("stored_frames", "stored_lines")}
    values: dict[str, Any] = struct | stored | {"segment": Segment(*struct["segment"])}
    values["later_offsets"] = tuple(struct["later_offsets"])
    return Source(**values)
