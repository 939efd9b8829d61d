"""Publishes the sources of an ingest as they complete."""

import math
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from lpc.pipelines.ingest_receipts import Complete
from lpc.records import SourceRow
from lpc.sources import assembly
from lpc.sources.planning import IngestPlan
from lpc.storage.dataset import Dataset
from lpc.storage.location import Location

# So that publishing ends well within the time that a lost lock takes to lapse.
MOST_PUBLISHED_AT_ONCE = 32
MOST_PUBLISHERS = 16


class Finished(NamedTuple):
    row: SourceRow
    parts: dict[str, list[Location]]  # by table
    absorbed: list[SourceRow]  # the sources that it replaces
    earlier: SourceRow | None
    only_embeds: bool


def publish(dataset: Dataset, finished: list[Finished]) -> list[SourceRow]:
    rows = []
    for row, parts, absorbed, earlier, only_embeds in finished:
        for replaced in absorbed if row.status == "ok" else ():
            dataset.remove(replaced)
        if only_embeds:
            rows.append(assembly.replace_embeddings(dataset, row, parts))
        else:
            rows.append(assembly.publish(dataset, row, parts, earlier))
    return rows


Submit = Callable[[Dataset, list[Finished]], Future[list[SourceRow]]]  # runs `publish`


class Publisher:
    def __init__(
        self,
        plan: IngestPlan,
        dataset: Dataset,
        cpus: float,
        submit: Submit,
        check_lock: Callable[[], None],
    ) -> None:
        self.plan, self.dataset, self.submit, self.check_lock = plan, dataset, submit, check_lock
        self.tasks = min(MOST_PUBLISHERS, math.ceil(cpus / 2))
        self.waiting: list[Finished] = []
        self.running: dict[Future[list[SourceRow]], list[Finished]] = {}
        self.cleaners = ThreadPoolExecutor(4)
        self.rows: list[SourceRow] = []

    def add(self, complete: Complete) -> None:
        source, outcome, parts = complete
        row = self.plan.row(source, outcome)
        if outcome.failed and source.id in self.plan.intact:
            self.rows.append(replace(row, error=f"{row.error}. Its earlier rows are kept"))
        else:
            absorbed = self.plan.absorbed.get(source.id, [])
            earlier = self.plan.intact.get(source.id)
            self.waiting.append(Finished(row, parts, absorbed, earlier, source.only_embeds))

    def step(self, timeout: float | None = 0) -> None:
        for done in wait(self.running, timeout, FIRST_COMPLETED).done:
            batch = self.running.pop(done)
            self.rows += done.result()
            for finished in batch:
                # Not in the task, which needs its parts again if its worker is lost.
                for part in chain(*finished.parts.values()):
                    self.cleaners.submit(part.delete)
        # While the tasks are busy, sources gather, and one task then takes many.
        while self.waiting and len(self.running) < self.tasks:
            self.check_lock()
            batch = self.waiting[:MOST_PUBLISHED_AT_ONCE]
            del self.waiting[:MOST_PUBLISHED_AT_ONCE]
            self.running[self.submit(self.dataset, batch)] = batch

    def finish(self) -> None:
        """Lets every task end, even after one has failed: the lock is given up next."""
        try:
            while self.waiting or self.running:
                self.step(timeout=None)
        finally:
            wait(self.running)
            self.cleaners.shutdown()
