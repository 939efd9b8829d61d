"""Shows results in a notebook, as fragments of HTML in which all of the user's text stays text."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

import numpy as np

from lpc.outputs.report import data_uri

LONGEST_CELL = 200
NO_MATHS = "tex2jax_ignore mathjax_ignore"  # or dollar signs would be typeset
JPEG_START = b"\xff\xd8"


def table_html(caption: str, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> str:
    def row_html(tag: str, cells: Iterable[str]) -> str:
        return f"<tr>{''.join(f'<{tag} style="text-align: left">{c}</{tag}>' for c in cells)}</tr>"

    head = row_html("th", map(escape, columns))
    body = "".join(row_html("td", (_cell(row[column]) for column in columns)) for row in rows)
    return f'<table class="{NO_MATHS}"><caption>{escape(caption)}</caption>{head}{body}</table>'


def _cell(value: Any) -> str:
    if isinstance(value, bytes):
        is_picture = value.startswith(JPEG_START)
        return (
            f'<img src="{data_uri(value)}" width="160">' if is_picture else f"{len(value):,} bytes"
        )
    if isinstance(value, np.ndarray):
        return f"{value.size:,} numbers"
    text = "" if value is None else str(value)
    return escape(text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + "\u2026")
