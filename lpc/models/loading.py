"""Makes a writer from a run, or from the name of a model that needs no training."""

from lpc.commentary.writer import Writer
from lpc.errors import UsageError
from lpc.models import model_class
from lpc.models.trainable import Trainable
from lpc.storage.run import Run


def load_model(run: Run) -> Writer:
    plan, spec, _ = run.read()
    kind = model_class(plan.model)
    model = kind(kind.Settings(**plan.settings), spec)
    return model.restored(run) if isinstance(model, Trainable) else model


def untrained_model(name: str) -> Writer:
    if trainable_class(name):
        raise UsageError(f"{name} must be trained first; give the folder of its run")
    kind = model_class(name)
    return kind(kind.Settings(), {})


def trainable_class(name: str) -> type[Trainable] | None:
    """None for a model that learns nothing."""
    kind = model_class(name)
    return kind if issubclass(kind, Trainable) else None
