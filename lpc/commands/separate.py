"""`lpc separate`: overrules the finding that a source is a copy of another."""

from dataclasses import replace

from lpc.commands.editing import editing
from lpc.files.location import PathLike
from lpc.outputs.source_summary import Planned


def separate(dataset: PathLike, source: PathLike, *, undo: bool = False) -> Planned:
    """`source` is a source's path, or a folder. Each goes back to its manifest's split, if any."""
    with editing(dataset, source) as (data, rows):
        data.record(replace(row, separate=not undo) for row in rows)
    action = "may be a copy again" if undo else "a copy of nothing"
    return Planned([(action, row.path) for row in rows])
