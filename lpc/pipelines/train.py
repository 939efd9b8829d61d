"""`lpc train`: a dataset to a run. `train_job` holds the Ray Train part."""

import time
from collections.abc import Iterator
from typing import Any

from lpc.errors import UsageError
from lpc.hardware import best_device
from lpc.models import model_class
from lpc.models.defaults import default_models
from lpc.outputs.results import Trained
from lpc.outputs.tensorboard import write_history
from lpc.pipelines import runtime
from lpc.pipelines.capacity import Cluster
from lpc.progress import progress
from lpc.records import Report
from lpc.settings import named_model, resolve
from lpc.storage.dataset import Dataset
from lpc.storage.location import PathLike
from lpc.storage.lock import exclusively
from lpc.storage.run import Run, Training
from lpc.training.job import Job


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
        if not model_class(job.model).learns:
            job.run.finish(job.plan, {}, Training())
            return True
        if not job.has_steps:
            job.fit(best_device())
            return True
        with progress(f"train {job.model}") as update, runtime.cluster() as cluster:
            for report in reports_of(job, cluster):
                check_lock()
                update(report.share, f"epoch {len(report.history) + 1}" if report.history else "")
    return True


def reports_of(job: Job, cluster: Cluster) -> Iterator[Report]:
    """Trains on the given share of a cluster, and keeps the TensorBoard log up to date."""
    from lpc.pipelines.members_job import reports_from_members
    from lpc.pipelines.train_job import reports_from

    logged = 0
    for report in (reports_from_members if model_class(job.model).member else reports_from)(
        job, cluster
    ):
        if len(report.history) != logged:
            write_history(job.run.root / "tensorboard", report.history)
            logged = len(report.history)
        yield report
    write_history(job.run.root / "tensorboard", job.run.read().training.history)
