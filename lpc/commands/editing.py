"""What `remove` and `separate` share: the lock, the sources that a path names, and regrouping."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lpc.errors import UsageError
from lpc.files.location import Location, PathLike
from lpc.ingestion.regrouping import mark_unsettled, settle
from lpc.ingestion.upgrade import ready_to_write
from lpc.records import SourceRow, same_content
from lpc.sources.discovery import discover
from lpc.sources.discovery.identity import identify, with_checksums
from lpc.storage.dataset import Dataset
from lpc.storage.lock import exclusively


@contextmanager
def editing(dataset: PathLike, source: PathLike) -> Iterator[tuple[Dataset, list[SourceRow]]]:
    with exclusively(Dataset.open(dataset).root) as check_lock:
        data = Dataset.open(dataset)
        data, rows = ready_to_write(data, data.sources(), data.files, check_lock)
        rows = rows_at(data, rows, source)
        check_lock()
        mark_unsettled(data)
        yield data, rows
        settle(data, data.sources(), check_lock)


def rows_at(dataset: Dataset, rows: list[SourceRow], source: PathLike) -> list[SourceRow]:
    """Those at or under a path. Failing that, those that have moved there since the last ingest."""
    place = Location.of(source)
    named = [row for row in rows if f"{row.path}/".startswith(f"{place}/")]
    if not named:
        with suppress(UsageError):
            index = dataset.files
            found = identify(
                discover(place, dataset.settings["language"], rows, index).sources, index
            )
            there = {copy.content: copy for copy in with_checksums(found, rows, index)}
            named = [
                row
                for row in rows
                if row.content in there and same_content(row, there[row.content])
                if Location(row.path).is_gone()
            ]
    if not named:
        raise UsageError(f"{dataset.root} has no source at or under {place}")
    return named
