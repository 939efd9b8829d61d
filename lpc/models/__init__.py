"""The commentators. A new model is one file and one line of this registry."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from lpc.errors import unknown

if TYPE_CHECKING:
    from lpc.models.base import Model

# Named, not imported, so that commands which need no model start without torch.
MODELS = {
    "frame-cnn": "lpc.models.frames.cnn:FrameCnn",
}
DEFAULT_MODEL = "frame-cnn"


def model_class(name: str) -> "type[Model]":
    if name not in MODELS:
        raise unknown("model", name, MODELS)
    found: type[Model] = resolve_name(MODELS[name])
    return found
