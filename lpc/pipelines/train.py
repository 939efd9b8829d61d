"""`lpc train`: a dataset to a run. `train_job` holds the Ray Train part."""

import time
from typing import Any

from lpc.errors import UsageError
from lpc.models import model_class
from lpc.models.defaults import default_models
from lpc.outputs.results import Trained
from lpc.outputs.tensorboard import write_history
from lpc.pipelines import runtime
from lpc.progress import progress
from lpc.settings import resolve
from lpc.storage.dataset import Dataset
from lpc.storage.location import PathLike
from lpc.storage.run import Run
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
    model = model or _only_default(Dataset.open(dataset))
    chosen = resolve(model_class(model).Settings, preset, config, settings)
    job = Job.on(Dataset.open(dataset), Run.at(run), model, chosen)
    needed = job.claim_folder()
    if needed and not model_class(model).learns:
        job.run.finish(job.plan, {}, {"examples": 0, "workers": 0, "kept_epoch": 0, "history": []})
    elif needed:
        with progress(f"train {model}") as update, runtime.cluster() as cluster:
            from lpc.pipelines.train_job import reports_from

            logged = 0
            for report in reports_from(job, cluster):
                update(report.share, f"epoch {len(report.history) + 1}")
                if len(report.history) != logged:
                    write_history(job.run.root / "tensorboard", report.history)
                    logged = len(report.history)
    result = job.run.read()[2]
    if result["history"]:
        write_history(job.run.root / "tensorboard", result["history"])
    seconds = time.monotonic() - started if needed else None
    return Trained(job.run.root.uri, model, **result, seconds=seconds)


def _only_default(dataset: Dataset) -> str:
    models = default_models(dataset)
    if len(models) != 1:
        choices = " or ".join(models) or "none: no source has commentary"
        raise UsageError(f"choose a --model; the default for this dataset's data is {choices}")
    return models[0]
