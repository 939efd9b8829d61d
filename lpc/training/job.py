"""One training, from a dataset to a finished run folder. Each of its workers runs it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import torch

from lpc.commentary.writer import Spec
from lpc.errors import LpcError, UsageError
from lpc.evaluation.models import validation_scores
from lpc.files.location import Location
from lpc.ingestion.seen import record_seen
from lpc.models import model_class
from lpc.models.loading import trainable_class
from lpc.models.network import Example, Network, tensor_bytes
from lpc.plugins import Registrations
from lpc.records import SourceRow, digest
from lpc.storage.dataset import METADATA, Dataset
from lpc.storage.metadata import differences
from lpc.storage.run import PLAN, Plan, Run, Training
from lpc.training.checkpoint import Position
from lpc.training.feed import Feed
from lpc.training.group import Group
from lpc.training.loop import Loop
from lpc.training.report import Report

CHUNK_EXAMPLES = 1024  # examples


@dataclass(frozen=True)
class Job:
    model: str
    settings: Any
    dataset: Dataset
    run: Run
    train: list[SourceRow]
    validation: list[SourceRow]
    only: Callable[[SourceRow], list[int]] | None = None  # which of a source's examples count
    plugins: Registrations = field(default_factory=Registrations, compare=False)  # for its workers

    @classmethod
    def on(cls, dataset: Dataset, run: Run, model: str, settings: Any) -> Job:
        if not (kind := trainable_class(model)):
            return cls(model, settings, dataset, run, [], [])
        if obstacle := kind.obstacle(dataset):
            raise UsageError(f"{model} cannot be trained: {obstacle}")
        train, validation = kind.training_sources(dataset)
        if not train:
            needs = model_class(model).needs
            raise LpcError(f"{model} learns from {needs}, and the training split has none")
        return cls(model, settings, dataset, run, train, validation)

    @property
    def plan(self) -> Plan:
        sources = self.train + self.validation
        return Plan(
            model=self.model,
            settings=self.settings.essentials(),
            dataset=self.dataset.root.uri,
            data_version=digest([(row.source_id, row.split, row.fingerprint) for row in sources]),
            ingest=self.dataset.settings,
            encoders=self.dataset.encoders,
            seen=sorted({mark for row in sources for mark in (row.source_id, row.version)}),
            dataset_id=self.dataset.id,
        )

    @property
    def has_steps(self) -> bool:
        """Whether there is anything to learn by gradient, which takes workers."""
        kind = trainable_class(self.model)
        if kind is None or not kind.takes_steps(self.settings):
            return False
        can_check = bool(self.validation) or not kind.needs_validation
        return can_check and any(source.pairs for source in self.train)

    def is_done(self) -> bool:
        plan, started = self.plan, self.run.started_plan()
        return (
            started is not None
            and self._with_defaults(started) == plan
            and self.run.is_finished()
            and self._with_defaults(self.run.read().plan) == plan
        )

    def _with_defaults(self, plan: Plan) -> Plan:
        """For the settings that lpc has gained since it was written."""
        return replace(plan, settings=type(self.settings)().essentials() | plan.settings)

    def claim_folder(self) -> bool:
        """Readies the run folder, and says whether there is anything left to train."""
        plan, earlier = self.plan, self.run.started_plan()
        if earlier is not None and self.run.has_work():
            earlier = self._with_defaults(earlier)
            if _is_moved_dataset(earlier, plan):
                earlier = replace(earlier, dataset=plan.dataset)
            if changed := differences(_identity(earlier), _identity(plan)):
                raise UsageError(f"{self.run.root} holds another run ({changed}); use a new folder")
            if earlier == plan:
                return not self.is_done()
        # After the dataset has grown, the old model stays usable until the new one is done.
        self.run.start(plan)
        return True

    def spec(self) -> Spec:
        """Built once, by the driver, and kept in the run for the workers and for a resume."""
        kind, identity = trainable_class(self.model), digest(self.plan)
        assert kind is not None
        if self.run.spec.exists() and (stored := self.run.spec.read_json())["plan"] == identity:
            return dict(stored["spec"])
        spec = kind.make_spec(self.settings, self.dataset, self.train)
        self.run.spec.write_json({"plan": identity, "spec": spec})
        return spec

    def fit(self, device: torch.device, report: Callable[[Report], None] = lambda _: None) -> None:
        kind, group = model_class(self.model), Group.current()
        if not issubclass(kind, Network):
            raise LpcError(f"{self.model} is trainable, so it must be a `Network`")
        spec = self.spec()
        torch.manual_seed(self.settings.seed)
        model = kind(self.settings, spec).to(device)
        model.prepare(self.dataset, self.train)
        sources = self.train + self.validation
        counts = {row.source_id: model.count_examples(self.dataset, row) for row in sources}

        def load(chunk: tuple[SourceRow, slice]) -> list[Example]:
            source, part = chunk
            places = self.only(source) if self.only else range(counts[source.source_id])
            return model.examples(self.dataset, source, places[part])

        def feed(sources: list[SourceRow]) -> Feed:
            # In chunks, so that a buffer mixes many videos however long they are.
            chunks = [
                (
                    (source, slice(first, first + CHUNK_EXAMPLES)),
                    min(CHUNK_EXAMPLES, counts[source.source_id] - first),
                )
                for source in sources
                for first in range(0, counts[source.source_id], CHUNK_EXAMPLES)
            ]
            sharing = group if model.splits_batches else Group()
            return Feed(chunks, load, self.settings, sharing, torch.get_num_threads())

        position = Position()
        if self.has_steps:
            model.prepare_steps()
            can_validate = any(counts[row.source_id] for row in self.validation)
            validation = feed(self.validation) if can_validate else None
            position = Loop(model, feed(self.train), validation, self.run.checkpoint, report).fit()
        if Dataset.open(self.dataset.root).encoders != self.dataset.encoders:
            raise LpcError("the dataset's encoders were changed during the training; repeat it")
        if group.rank == 0:

            def validate(part: Network = model) -> dict[str, float]:
                return validation_scores(part, self.dataset, self.validation)

            note = model.conclude(self.dataset, self.train, validate) if self.has_steps else ""
            self.run.unfinish()
            self.run.weights.write_bytes(tensor_bytes(model.weights()))
            if not self.run.is_member:
                model.save_assets(self.run.root, self.dataset, self.train)
            examples, kept = (
                sum(counts[row.source_id] for row in self.train),
                position.best_epoch or position.epoch,
            )
            self.finish(spec, Training(examples, group.size, kept, position.history, note))

    def fit_as_worker(self, device: torch.device, report: Callable[[Report], None]) -> None:
        """In a process that may be on another node, or may be a lost one's successor."""
        for file in (self.run.root / PLAN, self.dataset.root / METADATA):
            file.require_shared()
        if not self.is_done():  # a worker can be lost just after the work is done
            self.fit(device, report)

    def finish(self, spec: dict[str, Any], training: Training) -> None:
        if not self.run.is_member:
            record_seen(self.run, self.dataset, self.train + self.validation)
        self.run.finish(self.plan, spec, training)


def _is_moved_dataset(earlier: Plan, plan: Plan) -> bool:
    if earlier.dataset_id == plan.dataset_id:
        return True
    # In format 1 a dataset has no id that moves with it.
    shares_sources = not earlier.seen or not set(earlier.seen).isdisjoint(plan.seen)
    return shares_sources and Location(earlier.dataset).is_gone()


def _identity(plan: Plan) -> dict[str, Any]:
    return {"model": plan.model, "dataset": plan.dataset, **plan.settings}
