"""The writers that lpc knows by name. A new model is one file and one line of this registry."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from lpc import plugins
from lpc.errors import unknown

if TYPE_CHECKING:
    from lpc.commentary.writer import Writer

# Named, not imported, so that commands which need no model start without torch.
MODELS = {
    "frame-cnn": "lpc.models.frames.cnn:FrameCnn",
    "frame-cnn-clustered": "lpc.models.frames.clustered:FrameCnnClustered",
    "frame-matcher": "lpc.models.frames.matcher:FrameMatcher",
    "frame-writer": "lpc.models.frames.writer:FrameWriter",
    "event-caster": "lpc.models.events.casters.lstm:EventCaster",
    "event-lora": "lpc.models.events.casters.lora:EventLora",
    "event-flat": "lpc.models.events.flat:EventFlat",
    "event-hierarchical": "lpc.models.events.hierarchical:EventHierarchical",
    "event-writer": "lpc.models.events.writer:EventWriter",
    "event-reworder": "lpc.models.events.reworder:Reworder",
    "narrator": "lpc.commentary.narrator:Narrator",
}
# Each source goes to the first of these that can use it.
DEFAULT_MODELS = ("frame-matcher", "frame-cnn", "event-caster", "event-hierarchical", "narrator")
# What commentates when no run is given.
UNTRAINED_MODELS = {"events": "narrator"} | dict.fromkeys(
    ("video", "frames", "images"), "frame-writer"
)
# What stands in for a model when a --writer is given.
WITH_LANGUAGE_MODEL = {"frame-matcher": "frame-writer", "narrator": "event-reworder"}
DEFAULT_WRITER = "HuggingFaceTB/SmolVLM-500M-Instruct"


def model_class(name: str) -> type[Writer]:
    found: type[Writer] | None
    found = resolve_name(MODELS[name]) if name in MODELS else plugins.load("models", name)
    if found is None:
        raise unknown("model", name, [*MODELS, *plugins.names("models")])
    return found
