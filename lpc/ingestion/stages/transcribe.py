"""The transcribe stage: turns each stretch of sound into the lines that are spoken in it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from lpc.errors import SetupError, loading
from lpc.ingestion.parts import Failure, Part, Rows
from lpc.ingestion.stages.read import line_part
from lpc.language.tags import code_of
from lpc.records import Sound
from lpc.settings import IngestSettings
from lpc.sources.subtitles import lines_of
from lpc.sources.subtitles.cues import Cue
from lpc.storage.dataset import Dataset

if TYPE_CHECKING:
    from lpc.encoders.speech import Transcriber


class Transcribe:
    def __init__(self, dataset: Dataset, settings: IngestSettings, threads: int) -> None:
        self.model, self.threads = dataset.encoders["speech"], threads
        self.language = code_of(settings.language) or settings.language

    @cached_property
    def transcriber(self) -> Transcriber:
        from lpc.encoders.speech import Transcriber

        with loading(self.model["name"]):
            return Transcriber(self.model, self.language, self.threads)

    def __call__(self, part: Part) -> Iterator[Part]:
        if isinstance(part.content, Sound):
            part = replace(part, content=self._lines(part.place.source_id, part.content))
        yield part

    def _lines(self, source_id: str, sound: Sound) -> Rows | Failure | None:
        try:
            heard = self.transcriber(sound)
        except SetupError:
            raise
        except Exception as error:  # whatever one part does to a model, other sources go on
            return Failure(f"cannot transcribe it: {error}")
        lines = lines_of([Cue(start, end, [text]) for start, end, text in heard])
        return line_part(source_id, "video", lines) if lines else None
