"""The stages of an ingest. A new one is a file here and a line of `stages_for`."""

from lpc.encoders.custom import is_custom, stated_gpu_bytes
from lpc.ingestion.stages.embed import EmbedRows
from lpc.ingestion.stages.read import Read
from lpc.ingestion.stages.resize import Resize
from lpc.ingestion.stages.stage import PassOn, Resource, Stage
from lpc.ingestion.stages.transcribe import Transcribe
from lpc.records import Source
from lpc.storage.dataset import Dataset


def stages_for(sources: list[Source], dataset: Dataset, on_gpu: bool = False) -> list[Stage]:
    """Ray Data and the threads for small input both run this list."""
    stages = [Stage("read", Read, "cpu")]
    model: Resource = "gpu" if on_gpu else "model"
    has_pictures = any(source.kind in ("video", "frames", "images") for source in sources)
    if on_gpu and has_pictures and not is_custom(dataset.encoders["image"]):
        stages.append(Stage("resize", Resize, "cpu"))
    if any(source.transcribe for source in sources):
        stages.append(Stage("transcribe", Transcribe, model))
    if any(map(_has_rows_to_embed, sources)):
        stages.append(Stage("embed", EmbedRows, model))
    if on_gpu:
        stages.append(Stage("write", PassOn, "io"))
    return stages


def gains_from_gpu(sources: list[Source], dataset: Dataset) -> bool:
    """A log's few lines are embedded sooner than a GPU's node would start."""
    image = dataset.encoders["image"]
    encodes_on_gpu = not is_custom(image) or stated_gpu_bytes(image) > 0
    return any(s.transcribe or (s.kind != "events" and encodes_on_gpu) for s in sources)


def _has_rows_to_embed(source: Source) -> bool:
    has_lines = source.subtitles or (source.stored_lines and not source.lines_elsewhere)
    return bool(source.kind != "events" or source.stored_frames or has_lines)
