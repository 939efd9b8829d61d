"""Reads a manifest: a CSV or JSON Lines file that lists sources, one a row."""

import posixpath
import re
from difflib import get_close_matches
from typing import Any

from lpc.errors import SourceError, UsageError, unknown
from lpc.files.location import Location
from lpc.files.tables import csv_rows
from lpc.files.text import json_lines, parse_file, parse_seconds
from lpc.games import HEAD_BYTES
from lpc.records import SPLITS

MANIFEST_SUFFIXES = frozenset([".csv", ".tsv", ".jsonl"])
FILE_COLUMNS = ("video", "subtitles", "events")
COLUMNS = (*FILE_COLUMNS, "details", "period", "offset", "game", "group", "split")
# A column that has one of these words in its name is meant as that column, if there is no other.
MEANT_AS = {"subtitles": "subtitles?|subs|captions?", "offset": "offset", "split": "split"}
SPLIT_SPELLINGS = {"val": "validation", "valid": "validation", "dev": "validation"}

Row = dict[str, Any]


def read_manifest(file: Location) -> list[Row]:
    """Its rows without their empty cells, and with each file as a full path."""

    def parse(text: str) -> list[Row]:
        rows = []
        table = csv_rows(text, FILE_COLUMNS, COLUMNS, _column)
        for number, cells in json_lines(text) if file.suffix == ".jsonl" else table:
            try:
                rows.append(_checked(cells, file.parent))
            except UsageError as error:
                raise SourceError(f"line {number}: {error}") from error
        return rows

    try:
        return parse_file(file, parse)
    except SourceError as error:
        raise UsageError(f"{file.parent}/{error}") from error


def is_manifest(file: Location) -> bool:
    """Other tools write files named `manifest` too."""
    return bool(re.search("|".join(FILE_COLUMNS), file.read_text(HEAD_BYTES), re.I))


def _column(cell: str) -> str:
    return re.sub(r"[ _]*[([]?\b(?:s|sec|seconds)[)\]]?$", "", cell.strip().lower())


def _checked(cells: dict[str, Any], folder: Location) -> Row:
    row: Row = {
        key: text
        for key, cell in cells.items()
        if cell is not None and (text := str(cell).replace("\0", "").strip())
    }
    for key in row.keys() - set(COLUMNS):
        # Columns of the user's are welcome, but a misspelt one would be lost in silence.
        if get_close_matches(key, COLUMNS, cutoff=0.8):
            raise unknown("column", key, COLUMNS)
        for column, words in MEANT_AS.items():
            if column not in cells and re.search(rf"(?<![a-z])(?:{words})(?![a-z])", key):
                raise UsageError(f"unknown column {key!r}; did you mean {column!r}?")
        del row[key]
    if not row.keys() & set(FILE_COLUMNS):
        raise UsageError(f"it names no file under {' or '.join(FILE_COLUMNS)}")
    for column in row.keys() & {*FILE_COLUMNS, "details"}:
        row[column] = _locate(row[column].replace("\\", "/"), folder).uri
    if "offset" in row:
        try:
            row["offset"] = parse_seconds(row["offset"])
        except ValueError as error:
            raise UsageError(f"offset {error}") from error
        if row["offset"] and "events" not in row:
            raise UsageError("an offset aligns an event log, and this row has none")
    if "period" in row:
        if not (period := re.fullmatch(r"(\d+)(?:[.,]0*)?", row["period"])):
            raise UsageError(f"period {row['period']!r} is not a whole number")
        row["period"] = int(period[1])
    if "split" in row:
        row["split"] = SPLIT_SPELLINGS.get(row["split"].lower(), row["split"].lower())
        if row["split"] not in SPLITS:
            raise unknown("split", row["split"], SPLITS)
    return row


def _locate(path: str, folder: Location) -> Location:
    if "://" in path:
        return Location.of(path)
    joined = posixpath.normpath(posixpath.join(folder.path, path))
    return Location.of(folder.uri.removesuffix(folder.path) + joined)
