"""Undoes what other tools do to a JSON log when they save it again, pandas above all."""

import json
import math
import re
from typing import Any

from lpc.errors import SourceError
from lpc.files.text import parse_json, parse_seconds

# pandas' default: `{"time": {"0": 1.5, "1": 4.0}, "type": {"0": ...`
BY_COLUMN = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*\{\s*"\d+"\s*:')
EXACT_INTEGERS = 2**53
_SPACE = re.compile(r"\s*")
_DAYS = re.compile(r"(\d+) days?,? (.+)")
_ISO_DURATION = re.compile(r"P(?:(\d+)D)?T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+\.?\d*)S)?")
_EPOCH = re.compile(r"1970-01-01[T ]([\d:.]+)(?:Z|\+00:?00)?")

Json = dict[str, Any]


def parse_log(text: str) -> Any:
    """JSON that may hold NaN. JSON Lines and pandas' tables become lists of records."""
    try:
        return as_records(parse_json(text))
    except SourceError as strict:
        try:
            values = _values_in(text)
        except json.JSONDecodeError as error:
            raise SourceError(f"it is not valid JSON, or is cut off ({error})") from error
        except RecursionError, ValueError:
            raise strict from None
    return without_nulls(as_records(values[0]) if len(values) == 1 else values)


def _values_in(text: str) -> list[Any]:
    decoder, values, place = json.JSONDecoder(parse_constant=lambda _: None), [], 0
    while (space := _SPACE.match(text, place)) and space.end() < len(text):
        value, place = decoder.raw_decode(text, space.end())
        values.append(value)
    return values


def as_records(value: Any) -> Any:
    """The rows of a table in any of pandas' layouts. Anything else is left as it is."""
    if not isinstance(value, dict) or not value:
        return value
    if isinstance(value.get("schema"), dict) and isinstance(value.get("data"), list):
        # pandas adds a column of row numbers, which would pass for a field of each event.
        added = "index" if value["schema"].get("primaryKey") == ["index"] else None
        rows = (row for row in value["data"] if isinstance(row, dict))
        return [{key: item for key, item in row.items() if key != added} for row in rows]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        cells = (row for row in value["data"] if isinstance(row, list))
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in cells]
    if not all(isinstance(part, dict) for part in value.values()):
        return value
    if all(map(str.isdecimal, value)):
        return [value[label] for label in sorted(value, key=int)]
    if all(label.isdecimal() for column in value.values() for label in column):
        labels = sorted({label for column in value.values() for label in column}, key=int)
        return [{key: column.get(n) for key, column in value.items()} for n in labels] or value
    return value


def without_nulls(value: Any, whole: bool = False) -> Any:
    """Leaves out the fields that hold nothing. With `whole`, 3.0 also becomes 3."""
    kind = type(value)
    if kind is dict:
        kept = {}
        for key, item in value.items():
            if type(item) not in (str, int, bool):
                item = without_nulls(item, whole)
            if item is not None:
                kept[key] = item
        return kept if kept or not value else None
    if kind is list:
        return [without_nulls(item, whole) for item in value]
    if kind is float and not math.isfinite(value):
        return None
    if kind is float and whole and value.is_integer() and abs(value) < EXACT_INTEGERS:
        return int(value)
    return value


def nested(record: Json) -> Json:
    """Undoes `json_normalize`, which writes `{"a": {"b": 1}}` as `{"a.b": 1}`."""
    tree: Json = {}
    for key, value in record.items():
        *path, leaf = key.split(".")
        branch = tree
        for step in path:
            branch = branch.setdefault(step, {})
        branch[leaf] = value
    return tree


def parse_elapsed(typed: str) -> float:
    """Seconds as people type them, or as Python and pandas write a length of time."""
    if typed[:1] == "P" and (parts := _ISO_DURATION.fullmatch(typed)):
        units = zip(parts.groups(0), (86400, 3600, 60, 1), strict=True)
        return round(sum(float(count) * unit for count, unit in units), 6)
    if "day" in typed and (parts := _DAYS.fullmatch(typed)):
        return int(parts[1]) * 86400 + parse_seconds(parts[2])
    if typed[4:5] == "-" and (parts := _EPOCH.fullmatch(typed)):
        return parse_seconds(parts[1])
    return parse_seconds(typed)


def outline(value: Any, depth: int = 5) -> Any:
    """Its keys, with little of their content, so that the telling ones come early."""
    if isinstance(value, dict):
        return {key: outline(item, depth - 1) for key, item in value.items()} if depth else {}
    if isinstance(value, list):
        return [outline(item, depth - 1) for item in value[:1]] if depth else []
    return value[:40] if isinstance(value, str) else value
