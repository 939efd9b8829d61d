"""`lpc remove`: takes sources out of a dataset, with all their rows. Their files stay."""

from lpc.commands.editing import editing, rows_at
from lpc.files.location import PathLike
from lpc.outputs.source_summary import Planned
from lpc.search_index.store import prune_index
from lpc.storage.commits import remove_sources
from lpc.storage.dataset import Dataset


def remove(dataset: PathLike, source: PathLike, *, dry_run: bool = False) -> Planned:
    """`source` is a source's path, or a folder that sources are in. It need not exist any more."""
    if dry_run:
        data = Dataset.open(dataset)
        return Planned([("would remove", r.path) for r in rows_at(data, data.sources(), source)])
    with editing(dataset, source) as (data, rows):
        remove_sources(data, rows)
        prune_index(data, data.sources())
    return Planned([("removed", row.path) for row in rows])
