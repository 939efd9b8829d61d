"""`lpc status`: what a dataset holds, what failed and what is stale. Starts no cluster."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from lpc.outputs.dataset_results import Status
from lpc.sources.staleness import staleness
from lpc.storage.dataset import Dataset
from lpc.storage.location import PathLike


def status(dataset: PathLike) -> Status:
    """Describes a dataset, and checks its sources for changes."""
    data = Dataset.open(dataset)
    sources = data.sources()
    finished = [row for row in sources if row.status == "ok"]
    with ThreadPoolExecutor(32) as pool:
        reasons = zip(
            finished, pool.map(partial(staleness, index=data.files), finished), strict=True
        )
        stale = {row.path: reason for row, reason in reasons if reason}
    stale |= {
        row.path: "its embeddings are another encoder's; ingest again"
        for row in finished
        if row.tables_to_embed(data.spaces)
    }
    return Status(
        data.root.uri, data.settings, data.encoders, sources, stale, data.ignored.read() or {}
    )
