"""`lpc train`: a dataset to a run."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from lpc.errors import UsageError
from lpc.execution import runtime
from lpc.execution.in_process import train_in_process, trains_in_process
from lpc.files.location import PathLike
from lpc.files.text import clock, counted
from lpc.hardware import best_device
from lpc.models import model_class
from lpc.models.defaults import default_models
from lpc.models.loading import trainable_class
from lpc.outputs.summary import Result
from lpc.progress import progress
from lpc.settings import named_model, resolve
from lpc.storage.dataset import Dataset
from lpc.storage.lock import exclusively
from lpc.storage.run import Run, Training
from lpc.training.job import Job
from lpc.training.report import Report


@dataclass(frozen=True, kw_only=True)
class Trained(Training, Result):
    run: str
    model: str
    seconds: float | None  # None if it had been trained already

    def rows(self) -> Iterator[str]:
        if not self.history:
            yield f"{self.model} is ready in {self.run}, and took no training."
            return
        losses = ", ".join(
            f"{name.replace('_', ' ')} {loss:.4g}" for name, loss in self.losses.items()
        )
        if self.seconds is None:
            yield f"{self.model} is already trained in {self.run} ({losses})."
        else:
            yield (
                f"Trained {self.model} into {self.run} in {clock(self.seconds)} on "
                f"{counted(self.examples, 'example')}: kept epoch {self.kept_epoch} of "
                f"{len(self.history)} ({losses}). {self.note}"
            ).strip()


def train(
    dataset: PathLike,
    run: PathLike,
    *,
    model: str | None = None,
    preset: str | None = None,
    config: PathLike | None = None,
    **settings: Any,
) -> Trained:
    """Trains a model, or resumes a training that was interrupted."""
    started = time.monotonic()
    started_plan = Run.at(run).started_plan()  # a run goes on with its model, whatever the default
    model = named_model(model, config) or (started_plan.model if started_plan else None)
    model = choose_model(model, preset, config, dataset)
    chosen = resolve(model_class(model).Settings, preset, config, settings)
    job = Job.on(Dataset.open(dataset), Run.at(run), model, chosen)
    seconds = time.monotonic() - started if finish(job) else None
    return Trained(
        **vars(job.run.read().training), run=job.run.root.uri, model=model, seconds=seconds
    )


def choose_model(
    model: str | None, preset: str | None, config: PathLike | None, dataset: PathLike
) -> str:
    if named := named_model(model, config):
        return named
    models = default_models(Dataset.open(dataset), preset)
    if len(models) != 1:
        choices = " or ".join(models) or "none: no source has commentary"
        raise UsageError(f"choose a --model; the default for this dataset's data is {choices}")
    return models[0]


def finish(job: Job) -> bool:
    """Does whatever is left of a training, and says whether there was anything."""
    if job.is_done():
        return False
    with exclusively(job.run.root) as check_lock:
        if not job.claim_folder():
            return False
        if not trainable_class(job.model):
            job.run.finish(job.plan, {}, Training())
            return True
        if not job.has_steps:
            job.fit(best_device())
            return True
        with progress(f"train {job.model}") as update:

            def on_report(report: Report) -> None:
                check_lock()
                update(report.share, f"epoch {len(report.history) + 1}" if report.history else "")

            (train_in_process if trains_in_process(job) else _train_on_ray)(job, on_report)
    return True


def _train_on_ray(job: Job, on_report: Callable[[Report], None]) -> None:
    with runtime.connected() as planned:
        from lpc.execution.train import reports_of, training_capacity  # it imports Ray

        kind = trainable_class(job.model)
        has_members = bool(kind and kind.member)  # whose `workers` is only a limit
        is_split = has_members or getattr(kind, "splits_batches", False)
        capacity = training_capacity(
            planned,
            None if has_members else job.settings.workers,
            job.settings.batch_size if is_split else 1,
        )
        for report in reports_of(job, capacity):
            on_report(report)
