"""Makes a writer from a run, or from the name of a model that needs no training."""

from lpc.commentary.writer import Writer
from lpc.encoders.hub import weight_bytes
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


def model_bytes(run: Run | None) -> float:
    """The size of all the weights that a run's model loads. With no run, the narrator has none."""
    if run is None:
        return 0
    plan, spec, _ = run.read()
    return run.weights.info().size + sum(
        map(weight_bytes, model_class(plan.model).pretrained(spec))
    )
