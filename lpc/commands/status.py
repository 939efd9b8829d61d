"""`lpc status`: what a dataset holds, what failed and what is stale. Starts no cluster."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from lpc.files.location import PathLike
from lpc.files.text import clock, counted
from lpc.ingestion.plan.staleness import staleness
from lpc.outputs.source_summary import contents_of, notes_of, problems_of, why_unpaired
from lpc.outputs.summary import Result
from lpc.records import SPLITS, SourceRow
from lpc.storage.dataset import Dataset


@dataclass(frozen=True)
class Status(Result):
    dataset: str
    settings: dict[str, Any]
    encoders: dict[str, dict[str, str]]
    sources: list[SourceRow]
    stale: dict[str, str]  # path -> why
    ignored: dict[str, str]

    def rows(self) -> Iterator[str]:
        ok = [row for row in self.sources if row.status == "ok"]
        kinds = ", ".join(f"{n:,} {kind}" for kind, n in Counter(row.kind for row in ok).items())
        yield f"Dataset {self.dataset}"
        yield (
            f"  {counted(len(ok), 'source')} ({kinds or 'none'}), "
            f"{len(self.sources) - len(ok):,} failed, {clock(sum(r.duration for r in ok))} in all"
        )
        for split in SPLITS:
            part = [row for row in ok if row.split == split]
            yield f"  {split}: {counted(len(part), 'source')}, {contents_of(part)}"
        for role, encoder in self.encoders.items():
            yield f"  {role} encoder: {encoder['name']} at {encoder['revision'][:12]}"
        others = (f"{k} = {v}" for k, v in self.settings.items() if "encoder" not in k)
        yield f"  settings: {', '.join(others)}"
        yield from notes_of(self.sources)
        yield from map(str, problems_of(self.sources))
        yield from (f"  stale: {path}: {why}" for path, why in self.stale.items())
        yield from (
            f"  unpaired: {r.path}: {why}" for r in self.sources if (why := why_unpaired(r))
        )
        yield from (f"  ignored: {path}: {why}" for path, why in self.ignored.items())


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
