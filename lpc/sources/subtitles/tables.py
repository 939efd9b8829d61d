"""Subtitles as a table of starts, ends and texts: the TSV and CSV of Whisper's tools."""

import csv
import io
import re
from itertools import islice, pairwise
from typing import NamedTuple

from lpc.errors import SourceError
from lpc.files.text import parse_seconds
from lpc.sources.subtitles.cues import HEAD_CHARACTERS, Cue, checked_cue, units_per_second

COLUMNS = ("start", "end", "text")
HEAD_ROWS = 20

# A table that names files is a manifest, of lpc's or of another tool's.
_FILE_COLUMNS = frozenset(["video", "subtitles", "events", "file", "file_name", "path", "audio"])
_SPAN = r"(?P<start>\d{1,9}(?:\.\d+)?)(?P<separator>[\t,]) ?(?P<end>\d{1,9}(?:\.\d+)?)"
# Rows of tables with no header, and their columns.
_BARE_ROWS = {
    # stable-ts, Audacity's labels and early whisper.cpp
    re.compile(rf'{_SPAN}(?P<text>\t[^\t]*|, ?".*")'): [0, 1, 2],
    # whisper-timestamped
    re.compile(rf'(?P<text>[^",]*|".*"),(?=\d+\.\d+,){_SPAN}'): [1, 2, 0],
}
_DOUBLED_QUOTE = re.compile(r'[\t\r\n]"[^"\t\r\n]*""')
_PHRASE = re.compile(r"[^\W\d](?:[.,!?]| \w)|[^\x00-\u0dff]")


class Columns(NamedTuple):
    separator: str
    columns: list[int]  # of the start, the end and the text
    rows_above: int


def layout_of(text: str) -> Columns | None:
    rows = list(islice(io.StringIO(text[:HEAD_CHARACTERS], newline=None), HEAD_ROWS))
    for number, row in enumerate(rows, 1):
        for separator in "\t,;|":
            names = [_name(cell) for cell in row.split(separator)]
            if set(COLUMNS) <= set(names) and _FILE_COLUMNS.isdisjoint(names):
                return Columns(separator, [names.index(name) for name in COLUMNS], number)
    filled = [row.rstrip("\n") for row in rows if row.strip()][:5]
    for pattern, columns in _BARE_ROWS.items():
        bare = [found for found in map(pattern.fullmatch, filled) if found]
        if len(bare) == len(filled) and _are_cues(bare):
            return Columns(bare[0]["separator"], columns, 0)
    return None


def _are_cues(rows: list[re.Match[str]]) -> bool:
    """Other tables have two numbers and a name too, but not as phrases at times in order."""
    return (
        all(float(row["start"]) <= float(row["end"]) for row in rows)
        and all(float(a["start"]) <= float(b["start"]) for a, b in pairwise(rows))
        and any(_PHRASE.search(row["text"]) for row in rows)
    )


def _name(cell: str) -> str:
    return re.sub(r"[ _]?(?:time|\(?m?s\)?)$", "", cell.strip().strip('"').lower())


def parse(text: str, layout: Columns) -> list[Cue]:
    rows = _rows(text, layout)
    timed = []
    for number, (start, end, said) in rows.items():
        try:
            timed.append((parse_seconds(start), parse_seconds(end), said))
        except ValueError as error:
            raise SourceError(f"line {number}: {error}") from error
    is_whole = all(":" not in row[0] for row in rows.values()) and all(
        start % 1 == end % 1 == 0 for start, end, _ in timed
    )
    unit = units_per_second([(a, b) for a, b, _ in timed]) if is_whole else 1
    return [checked_cue(start / unit, end / unit, said) for start, end, said in timed]


def _rows(text: str, layout: Columns) -> dict[int, list[str]]:
    """The start, end and text of each row, by its line number."""
    # whisper.cpp once escaped quotes with a backslash.
    lines = io.StringIO(re.sub(r'\\"(?![\r\n])', '""', text), newline=None).readlines()
    above, body = lines[: layout.rows_above], lines[layout.rows_above :]
    # Whisper's TSV quotes nothing, so a quote there is part of the speech.
    # A spreadsheet that saves it again doubles them.
    is_quoted = (
        layout.separator != "\t" or '"' in "".join(above[-1:]) or bool(_DOUBLED_QUOTE.search(text))
    )
    reader = csv.reader(
        body,
        delimiter=layout.separator,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        skipinitialspace=is_quoted,
        strict=True,
    )
    width = above[-1].count(layout.separator) + 1 if above else len(COLUMNS)
    rows = {}
    try:
        for cells in reader:
            if "".join(cells).strip():
                # A last column of text may hold the separator.
                cells[width - 1 :] = [layout.separator.join(cells[width - 1 :])]
                cells += [""] * (width - len(cells))
                rows[len(above) + reader.line_num] = [cells[column] for column in layout.columns]
    except csv.Error as error:
        raise SourceError(f"line {len(above) + reader.line_num}: {error}") from error
    return rows
