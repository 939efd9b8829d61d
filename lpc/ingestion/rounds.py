"""Brings a dataset in line with the sources that were found. Needs the dataset's lock."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from lpc.files.location import Location
from lpc.ingestion.describing import failed_row
from lpc.ingestion.plan.planning import IngestPlan, Reading, Survey, embeddings_to_redo, plan_ingest
from lpc.ingestion.regrouping import mark_unsettled, settle
from lpc.ingestion.upgrade import merge_found_again
from lpc.records import Source, SourceRow
from lpc.settings import IngestSettings
from lpc.sources.discovery.access import require_readable
from lpc.storage.commits import remove_sources
from lpc.storage.dataset import Dataset

if TYPE_CHECKING:
    from lpc.ingestion.driver import Executor


@dataclass
class Rounds:
    """A source can wait for another, as a log does for the speech in its video."""

    dataset: Dataset
    rows: list[SourceRow]  # the dataset's, kept current
    settings: IngestSettings
    check_lock: Callable[[], None]
    executor_for: Callable[[list[Source], Dataset], AbstractContextManager[Executor]]
    ids: dict[str, str] = field(default_factory=dict)  # each found source's row, by its key
    read: set[str] = field(default_factory=set)  # the ids of the rows that were written
    failed: list[SourceRow] = field(default_factory=list)
    kept: list[SourceRow] = field(default_factory=list)  # failures that leave earlier rows
    notes: list[str] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)  # by stage, summed over workers
    executor: Executor = field(init=False)

    def run(self, survey: Survey) -> None:
        missing = set(self.dataset.missing.read() or ())
        plan, tried = plan_ingest(survey, self.rows, missing), set[str]()
        embeddings = embeddings_to_redo(self.rows, self.dataset.spaces)
        work = [reading.source for reading in (*plan.todo, *embeddings)] + plan.later
        require_readable(work)
        with ExitStack() as stack:
            if work:
                self.executor = stack.enter_context(self.executor_for(work, self.dataset))
            if embeddings:  # first, so that new rows can join their shards
                self._read(embeddings)
                plan = plan_ingest(survey, self.rows, missing)
            while True:
                if plan.missing != missing:
                    self.dataset.missing.write(sorted(missing := plan.missing))
                self._carry_out(plan)
                if not plan.todo or not plan.later:
                    break
                tried |= {file.key for reading in plan.todo for file in reading.files}
                plan = plan_ingest(survey, self.rows, missing, tried)
        self.check_lock()
        if merged := merge_found_again(self.dataset, self.rows):
            self.ids = {key: merged.get(id, id) for key, id in self.ids.items()}
            self.read |= set(merged.values())
            self.rows = self.dataset.sources()
        self._record_failures(survey.sources)
        started = time.perf_counter()
        self.rows = settle(self.dataset, self.rows, self.check_lock)
        if self.seconds:
            self.seconds["split"] = time.perf_counter() - started

    def _carry_out(self, plan: IngestPlan) -> None:
        self.ids |= plan.ids
        self.notes = list(dict.fromkeys(self.notes + plan.notes))
        if not plan.todo and not plan.changed:
            return
        self.check_lock()
        mark_unsettled(self.dataset, [r.source.source_id for r in plan.todo if not r.earlier])
        self.dataset.record(plan.changed.values())
        self._read(plan.todo)

    def _read(self, todo: list[Reading]) -> None:
        failures: dict[str, str] = {}
        if todo:
            # Here, since importing the decoders takes a fifth of a rerun that has nothing to do.
            from lpc.ingestion.driver import read_sources

            arguments = self.dataset, self.settings, self.executor, self.check_lock
            failures, seconds = read_sources(todo, self.rows, *arguments)
            for stage, spent in seconds.items():
                self.seconds[stage] = self.seconds.get(stage, 0) + spent
        for reading in todo:
            if (cause := failures.get(reading.source.source_id)) is None:
                self.read.add(reading.source.source_id)
                continue
            for source in reading.files:
                self.ids.pop(source.key, None)
                if any(row.path == source.path for row in reading.earlier):
                    self.kept.append(failed_row(source, f"{cause}. Its earlier rows are kept"))
                else:
                    self.failed.append(failed_row(source, cause))
        self.rows = self.dataset.sources()

    def _record_failures(self, sources: list[Source]) -> None:
        """Today's failures replace the earlier ones of the same files, wherever those now are."""
        paths = {path for file in sources for path in (file.path, file.subtitles)}
        contents = {source.content for source in sources} - {None}
        past = [
            row
            for row in self.rows
            if row.status == "failed"
            if row.path in paths or (row.content in contents and Location(row.path).is_gone())
        ]
        if set(past) != set(self.failed):
            if past:
                remove_sources(self.dataset, past)
            self.dataset.record(self.failed)
            self.rows = self.dataset.sources()
