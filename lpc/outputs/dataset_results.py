"""What `ingest`, `remove` and `status` return: a dataset's sources, and what became of each."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from lpc.outputs.labels import counted
from lpc.outputs.results import Problem, Result, first_few
from lpc.records import SPLITS, SourceRow
from lpc.sources.fit import MISFIT
from lpc.storage.text import clock


def problems_of(rows: list[SourceRow]) -> list[Problem]:
    return [Problem(row.label, row.error, row.status == "ok") for row in rows if row.error]


def _notes(rows: list[SourceRow]) -> list[str]:
    return [f"  note: {row.label}: {row.note}" for row in rows if row.note]


def _unpaired(row: SourceRow) -> str | None:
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


def _contents(rows: list[SourceRow]) -> str:
    totals = {
        noun: sum(getattr(row, f"{noun}s") for row in rows)
        for noun in ("frame", "event", "line", "pair")
    }
    return ", ".join(counted(total, noun) for noun, total in totals.items() if total) or "no rows"


@dataclass(frozen=True)
class Ingested(Result):
    dataset: str
    sources: list[SourceRow]  # all that were asked for, read now or before
    skipped: int
    ignored: dict[str, str]  # path -> why
    seconds: float
    notes: list[str] = field(default_factory=list)
    copies: dict[str, str] = field(default_factory=dict)  # path -> that of the same file's source
    ids: dict[str, str] = field(default_factory=dict, repr=False)  # by the found source's key

    @property
    def problems(self) -> list[Problem]:
        return problems_of(self.sources)

    def rows(self) -> Iterator[str]:
        failed = sum(row.status == "failed" for row in self.sources)
        read = len(self.sources) - self.skipped - failed
        yield (
            f"Ingested {counted(read, 'source')} into {self.dataset} in {clock(self.seconds)} "
            f"({self.skipped:,} already done, {failed:,} failed): {_contents(self.sources)}."
        )
        for why, count in Counter(filter(None, map(_unpaired, self.sources))).items():
            yield f"  {counted(count, 'source')} unpaired ({why})"
        if self.copies:
            copy, original = next(iter(self.copies.items()))
            yield (
                f"  {counted(len(self.copies), 'file')} already held under another path, "
                f"such as {copy}, which is {original}"
            )
        if moved := sum(row.listed_split not in (None, row.split) for row in self.sources):
            yield f"  {counted(moved, 'source')} left the manifest's split, to stay with a copy"
        yield from first_few([f"  note: {note}" for note in self.notes], "")
        yield from first_few(_notes(self.sources), "; `lpc status` lists them")
        yield from first_few(self.problems, "; `lpc status` lists them")
        for reason, count in Counter(self.ignored.values()).items():
            example = next(path for path, why in self.ignored.items() if why == reason)
            yield f"  {counted(count, 'file')} ignored ({reason}), such as {example}"


@dataclass(frozen=True)
class Planned(Result):
    steps: list[tuple[str, str]]  # what is done, and to which path

    def rows(self) -> Iterator[str]:
        yield from (f"{action}: {path}" for action, path in self.steps)
        yield f"{counted(len(self.steps), 'source')} in all."


@dataclass(frozen=True)
class Status(Result):
    dataset: str
    settings: dict[str, Any]
    encoders: dict[str, dict[str, str]]
    sources: list[SourceRow]
    stale: dict[str, str]  # path -> why
    ignored: dict[str, str]

    def rows(self) -> Iterator[str]:
        ok = [row for row in self.sources if row.status == "ok"]
        kinds = ", ".join(f"{n:,} {kind}" for kind, n in Counter(row.kind for row in ok).items())
        yield f"Dataset {self.dataset}"
        yield (
            f"  {counted(len(ok), 'source')} ({kinds or 'none'}), "
            f"{len(self.sources) - len(ok):,} failed, {clock(sum(r.duration for r in ok))} in all"
        )
        for split in SPLITS:
            part = [row for row in ok if row.split == split]
            yield f"  {split}: {counted(len(part), 'source')}, {_contents(part)}"
        for role, encoder in self.encoders.items():
            yield f"  {role} encoder: {encoder['name']} at {encoder['revision'][:12]}"
        others = (f"{k} = {v}" for k, v in self.settings.items() if "encoder" not in k)
        yield f"  settings: {', '.join(others)}"
        yield from _notes(self.sources)
        yield from map(str, problems_of(self.sources))
        yield from (f"  stale: {path}: {why}" for path, why in self.stale.items())
        yield from (f"  unpaired: {r.path}: {why}" for r in self.sources if (why := _unpaired(r)))
        yield from (f"  ignored: {path}: {why}" for path, why in self.ignored.items())
