"""`lpc remove`: takes sources out of a dataset, with all their rows. Their own files stay."""

from lpc.errors import UsageError
from lpc.outputs.dataset_results import Planned
from lpc.storage.dataset import Dataset
from lpc.storage.location import Location, PathLike
from lpc.storage.lock import exclusively


def remove(dataset: PathLike, source: PathLike, *, dry_run: bool = False) -> Planned:
    """`source` is a source's path, or a folder that sources are in. It need not exist any more."""
    data, place = Dataset.open(dataset), Location.of(source).uri
    with exclusively(data.root) as check_lock:
        rows = [row for row in data.sources() if f"{row.path}/".startswith(f"{place}/")]
        if not rows:
            raise UsageError(f"{data.root} has no source at or under {place}")
        for row in () if dry_run else rows:
            check_lock()
            data.remove(row)
    return Planned([("would remove" if dry_run else "removed", row.path) for row in rows])
