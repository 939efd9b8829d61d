"""The stages of an ingest. A new one is a file here and a line of `stages_for`."""

from lpc.ingestion.stages.embed import EmbedRows
from lpc.ingestion.stages.read import Read
from lpc.ingestion.stages.stage import Stage
from lpc.ingestion.stages.transcribe import Transcribe
from lpc.records import Source


def stages_for(sources: list[Source]) -> list[Stage]:
    """Ray Data and the threads for small input both run this list."""
    stages = [Stage("read", Read, "cpu")]
    if any(source.transcribe for source in sources):
        stages.append(Stage("transcribe", Transcribe, "model"))
    if any(map(_has_rows_to_embed, sources)):
        stages.append(Stage("embed", EmbedRows, "model"))
    return stages


def _has_rows_to_embed(source: Source) -> bool:
    has_lines = source.subtitles or (source.stored_lines and not source.lines_elsewhere)
    return bool(source.kind != "events" or source.stored_frames or has_lines)
