"""Reads a manifest: a CSV or JSON Lines file that lists sources, one a row."""

import csv
import io
import posixpath
import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from lpc.errors import SourceError, UsageError, unknown
from lpc.records import SPLITS
from lpc.storage.location import Location
from lpc.storage.text import json_lines, parse_file, parse_seconds

MANIFEST_SUFFIXES = frozenset([".csv", ".tsv", ".jsonl"])
FILE_COLUMNS = ("video", "subtitles", "events")
COLUMNS = (*FILE_COLUMNS, "details", "period", "offset", "game", "group", "split")
SPLIT_SPELLINGS = {"val": "validation", "valid": "validation", "dev": "validation"}

Row = dict[str, Any]


def read_manifest(file: Location) -> list[Row]:
    """Its rows without their empty cells, and with each file as a full path."""

    def parse(text: str) -> list[Row]:
        rows = []
        for number, cells in json_lines(text) if file.suffix == ".jsonl" else _csv_rows(text):
            try:
                rows.append(_checked(cells, file.parent))
            except UsageError as error:
                raise SourceError(f"line {number}: {error}") from error
        return rows

    try:
        return parse_file(file, parse)
    except SourceError as error:
        raise UsageError(str(error)) from error


def _csv_rows(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The header is the first row that names a file column, and its separator is the file's."""
    for separator in ",;\t|":
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True
        )
        for cells in reader:
            header = [cell.strip().lower() for cell in cells]
            if not set(header) & set(FILE_COLUMNS):
                continue
            if twice := [name for name in COLUMNS if header.count(name) > 1]:
                raise SourceError(f"line {reader.line_num}: two columns are named {twice[0]!r}")
            for cells in reader:
                if any(cell.strip() for cell in cells[len(header) :]):
                    raise SourceError(f"line {reader.line_num} has more cells than the header")
                if any(cell.strip() for cell in cells):
                    yield reader.line_num, dict(zip(header, cells, strict=False))
            return
    raise SourceError(f"no header row names one of the columns {', '.join(FILE_COLUMNS)}")


def _checked(cells: dict[str, Any], folder: Location) -> Row:
    row: Row = {
        key: text
        for key, cell in cells.items()
        if cell is not None and (text := str(cell).replace("\0", "").strip())
    }
    for key in row.keys() - set(COLUMNS):
        # Columns of the user's own are welcome, but a misspelt one would be lost in silence.
        if get_close_matches(key, COLUMNS, cutoff=0.8):
            raise unknown("column", key, COLUMNS)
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
