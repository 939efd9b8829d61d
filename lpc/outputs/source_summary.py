"""Describes a dataset's sources in a command's summary: their contents, notes and problems."""

from collections.abc import Iterator
from dataclasses import dataclass

from lpc.files.text import counted
from lpc.ingestion.subtitle_fit import MISFIT
from lpc.outputs.summary import Problem, Result
from lpc.records import SourceRow


def problems_of(rows: list[SourceRow]) -> list[Problem]:
    return [Problem(row.label, row.error, row.status == "ok") for row in rows if row.error]


def notes_of(rows: list[SourceRow]) -> list[str]:
    return [f"  note: {row.label}: {row.note}" for row in rows if row.note]


def why_unpaired(row: SourceRow) -> str | None:
    if row.status == "ok" and row.kind == "subtitles":
        return "subtitles with no video or log; a frame-matcher can still say their lines"
    if not row.frames or row.lines:
        return None
    if MISFIT in (row.error or ""):
        return "subtitles that begin after its end"
    if row.kind != "video" or row.subtitles:
        return "frames with no words"
    if row.transcribed:
        return "no speech was heard; is it on another --audio-track?"
    return "no subtitles; to get lines from the speech, ingest with --transcribe small"


def contents_of(rows: list[SourceRow]) -> str:
    totals = {
        noun: sum(getattr(row, f"{noun}s") for row in rows)
        for noun in ("frame", "event", "line", "pair")
    }
    return ", ".join(counted(total, noun) for noun, total in totals.items() if total) or "no rows"


@dataclass(frozen=True)
class Planned(Result):
    steps: list[tuple[str, str]]  # what is done, and to which path

    def rows(self) -> Iterator[str]:
        yield from (f"{action}: {path}" for action, path in self.steps)
        yield f"{counted(len(self.steps), 'source')} in all."
