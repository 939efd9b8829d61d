"""Gathers the sources of an ingest as they complete, and hands them to publishing tasks."""

import math
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import chain

from lpc.files.location import Location
from lpc.ingestion.commit.placing import Placer
from lpc.ingestion.commit.publishing import ReadSource
from lpc.ingestion.commit.tally import Complete
from lpc.ingestion.describing import read_row
from lpc.ingestion.plan.planning import Reading
from lpc.ingestion.subtitle_fit import all_past_the_end, most_past_the_end
from lpc.records import SourceRow
from lpc.storage.dataset import Dataset

MOST_PUBLISHERS = 16
# A shard that is still filling is rewritten now and then, so that a kill costs little work.
LEAST_PAUSE_SECONDS, PAUSE_PER_WRITE = 2, 10

Submit = Callable[[Dataset, str, list[ReadSource]], Future[float]]  # runs `publish`


class Publisher:
    def __init__(
        self,
        todo: list[Reading],
        held: list[SourceRow],
        dataset: Dataset,
        cpus: float,
        submit: Submit,
        check_lock: Callable[[], None],
    ) -> None:
        self.dataset, self.submit, self.check_lock = dataset, submit, check_lock
        self.readings = {reading.source.source_id: reading for reading in todo}
        self.placer = Placer(held, dataset.spaces)
        self.tasks = min(MOST_PUBLISHERS, math.ceil(cpus / 2))
        self.unit_sizes = Counter(map(_unit_of, todo))
        self.units: defaultdict[str, list[Complete]] = defaultdict(list)
        self.waiting: defaultdict[str, list[ReadSource]] = defaultdict(list)  # by shard
        self.due: dict[str, None] = {}  # the waiting shards to write next, in order
        self.running: dict[Future[float], tuple[float, list[ReadSource]]] = {}
        self.pause_ends = self.seconds = 0.0
        self.cleaners = ThreadPoolExecutor(4)
        self.failures: dict[str, str] = {}

    def add(self, complete: Complete) -> None:
        reading = self.readings[complete.source.source_id]
        key = _unit_of(reading)
        self.units[key].append(_checked(complete, reading))
        if len(self.units[key]) < self.unit_sizes[key]:
            return
        unit = self.units.pop(key)
        if failed := next((member for member in unit if member.outcome.failed), None):
            other = f"it waits for {self.readings[failed.source.source_id].row.label}, which failed"
            for source, outcome, _ in unit:
                self.failures[source.source_id] = str(outcome.error) if outcome.failed else other
            return
        if reading.source.only_embeds:
            self.placer.closed.add(shard := key)
        else:
            size = sum(part.size for member in unit for part in member.parts)
            shard = self.placer.place(size, reading.earlier)
        self.waiting[shard] += [self._finished(member, shard) for member in unit]
        if shard in self.placer.closed:
            self.due[shard] = None

    def _finished(self, complete: Complete, shard: str) -> ReadSource:
        source, outcome, arrived = complete
        reading, parts = self.readings[source.source_id], defaultdict(list)
        for part in arrived:
            parts[part.table].append(part.data)
        if source.only_embeds:
            return ReadSource(reading.row, dict(parts), reading.replaces, {}, only_embeds=True)
        row = replace(read_row(reading.row, outcome, self.dataset.spaces), shard=shard)
        # Lone subtitles give way only to a source that has their lines.
        replaces = reading.replaces if "lines" in parts else reading.earlier
        return ReadSource(row, dict(parts), replaces, outcome.hashes)

    def step(self) -> None:
        if not self.due and not self.running and time.monotonic() >= self.pause_ends:
            self.due = dict.fromkeys(self.waiting)
        self._advance(timeout=0)
        # Rows that wait take the driver's memory, so reading pauses when writing falls behind.
        while len(self.due) > 2 * self.tasks:
            self._advance(timeout=None)

    def _advance(self, timeout: float | None) -> None:
        for done in wait(self.running, timeout, FIRST_COMPLETED).done:
            started, batch = self.running.pop(done)
            self.seconds += done.result()
            if batch[0].row.shard not in self.placer.closed:
                pause = PAUSE_PER_WRITE * (time.monotonic() - started)
                self.pause_ends = time.monotonic() + max(LEAST_PAUSE_SECONDS, pause)
            # Not in the task, which needs its parts again if its worker is lost.
            for part in chain.from_iterable(chain(*source.parts.values()) for source in batch):
                if isinstance(part, Location):
                    self.cleaners.submit(part.delete)
        while len(self.running) < self.tasks and (shard := self._next_free()):
            self.check_lock()
            del self.due[shard]
            batch = self.waiting.pop(shard)
            self.running[self.submit(self.dataset, uuid.uuid4().hex, batch)] = (
                time.monotonic(),
                batch,
            )

    def _next_free(self) -> str | None:
        """Two commits must not rewrite one shard at the same time."""
        if not self.due:
            return None
        busy = {
            shard
            for _, batch in self.running.values()
            for source in batch
            for shard in source.shards
        }
        free = (
            s for s in self.due if all(busy.isdisjoint(source.shards) for source in self.waiting[s])
        )
        return next(free, None)

    def finish(self) -> None:
        """Lets every task end, even after one has failed: the lock is given up next."""
        self.due = dict.fromkeys(self.waiting)
        try:
            while self.due or self.running:
                self._advance(timeout=None)
        finally:
            wait(self.running)
            self.cleaners.shutdown()


def _unit_of(reading: Reading) -> str:
    """Names the sources that are published together or not at all.

    Those are the periods that replace a whole log, and a shard's sources under a new encoder.
    """
    if reading.source.only_embeds:
        return reading.row.shard
    return next((row.source_id for row in reading.earlier), reading.source.source_id)


def _checked(complete: Complete, reading: Reading) -> Complete:
    """Fails a damaged version that is worse than the stored one, and checks subtitle times."""
    source, outcome, parts = complete
    if outcome.error:  # a cut-off video explains lines past its end
        is_worse = any(
            row.frames > outcome.frames or (row.kind == "video" and not row.error)
            for row in reading.earlier
        )
        return Complete(source, replace(outcome, failed=outcome.failed or is_worse), parts)
    if misfit := all_past_the_end(outcome.line_starts, outcome.duration):
        has_lines = any(row.lines for row in reading.earlier)
        outcome = replace(outcome, error=misfit, failed=has_lines)
        return Complete(source, outcome, [part for part in parts if part.table != "lines"])
    note = outcome.note or most_past_the_end(outcome.line_starts, outcome.duration)
    return Complete(source, replace(outcome, note=note), parts)
