"""Reads a CSV file as people save it: with any separator, and maybe a title above its header."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from lpc.errors import SourceError

HEADER_WITHIN_ROWS, HEADER_CHARACTERS = 50, 8192


def csv_rows(
    text: str, needed: Sequence[str], columns: Sequence[str], column_of: Callable[[str], str]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row with its line number. `column_of` gives the column that a header's cell means.

    The header is the early row that names the most `columns`, and at least one that is `needed`.
    """
    rows = io.StringIO(text, newline="").readlines()
    readings = [
        (
            [column_of(cell) for cell in next(_reader([row[:HEADER_CHARACTERS]], separator), [])],
            place,
            separator,
        )
        for place, row in enumerate(rows[:HEADER_WITHIN_ROWS])
        for separator in ",;\t|"
    ]
    possible = [reading for reading in readings if set(reading[0]) & set(needed)]
    if not possible:
        raise SourceError(f"no header row names one of the columns {', '.join(needed)}")
    # Of two that name as many, the upper is a title.
    header, place, separator = max(
        possible, key=lambda reading: (len(set(reading[0]) & set(columns)), reading[1])
    )
    if twice := [name for name in columns if header.count(name) > 1]:
        raise SourceError(f"line {place + 1}: two columns are named {twice[0]!r}")
    reader, number = _reader(rows[place + 1 :], separator, strict=True), place + 1
    try:
        for cells in reader:
            number = place + 1 + reader.line_num
            if any(cell.strip() for cell in cells[len(header) :]):
                raise SourceError(f"line {number} has more cells than the header")
            if any(cell.strip() for cell in cells):
                yield number, dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise SourceError(f"line {number + 1} has a stray quotation mark ({error})") from error


def _reader(rows: list[str], separator: str, strict: bool = False) -> Any:
    return csv.reader(rows, delimiter=separator, skipinitialspace=True, strict=strict)
