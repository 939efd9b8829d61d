"""`lpc ingest`: sources to a dataset. It finds and names them, and `Rounds` has them read."""

import re
import time
import uuid
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

from lpc.encoders.custom import revision_of
from lpc.encoders.hub import canonical_name, pin
from lpc.errors import UsageError
from lpc.execution.choice import executor_for
from lpc.files.location import Location, PathLike
from lpc.files.text import clock, counted
from lpc.ingestion.plan.planning import Survey, embeddings_to_redo, plan_ingest
from lpc.ingestion.rounds import Rounds
from lpc.ingestion.splits import require_one_split_a_group
from lpc.ingestion.upgrade import identified, ready_to_write
from lpc.outputs.source_summary import Planned, contents_of, notes_of, problems_of, why_unpaired
from lpc.outputs.summary import Problem, Result, first_few
from lpc.records import Source, SourceRow
from lpc.settings import IngestSettings, Settings, Values, chosen_values, validate
from lpc.sources.discovery import discover
from lpc.sources.discovery.gathering import Discovered
from lpc.sources.discovery.identity import identify, with_checksums
from lpc.storage.dataset import FILE_INDEX, Dataset
from lpc.storage.lock import exclusively
from lpc.storage.metadata import differences

ENCODER_KEYS = {"image": "image_encoder", "text": "text_encoder", "speech": "transcribe"}
WHISPER_SIZE = re.compile(r"(tiny|base|small|medium)(\.en)?|large(-v\d(-turbo)?)?")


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
    stage_seconds: dict[str, float] = field(default_factory=dict)  # summed over the workers

    @property
    def problems(self) -> list[Problem]:
        return problems_of(self.sources)

    def rows(self) -> Iterator[str]:
        failed = sum(row.status == "failed" for row in self.sources)
        read = len(self.sources) - self.skipped - failed
        yield (
            f"Ingested {counted(read, 'source')} into {self.dataset} in {clock(self.seconds)} "
            f"({self.skipped:,} already done, {failed:,} failed): {contents_of(self.sources)}."
        )
        if self.stage_seconds:
            spent = (f"{stage} {seconds:,.1f} s" for stage, seconds in self.stage_seconds.items())
            yield f"  time by stage, over all workers: {', '.join(spent)}"
        for why, count in Counter(filter(None, map(why_unpaired, self.sources))).items():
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
        yield from first_few(notes_of(self.sources), "; `lpc status` lists them")
        yield from first_few(self.problems, "; `lpc status` lists them")
        for reason, count in Counter(self.ignored.values()).items():
            example = next(path for path, why in self.ignored.items() if why == reason)
            yield f"  {counted(count, 'file')} ignored ({reason}), such as {example}"


def ingest(
    source: PathLike,
    dataset: PathLike,
    *,
    preset: str | None = None,
    config: PathLike | None = None,
    dry_run: bool = False,
    **settings: Any,
) -> Ingested | Planned:
    """Reads what is new or changed in a file, folder, glob or manifest into a dataset."""
    started, root = time.monotonic(), Location.of(dataset)
    values = chosen_values([IngestSettings], preset, config, settings)[0]
    if preset and Dataset.find(root):
        values = without_presets_encoder(values, [IngestSettings], config, settings)
    found = find_sources(source, root, values)
    return ingest_found(found, Location.of(source), root, values, started, dry_run)


def without_presets_encoder(
    values: Values, stages: list[type[Settings]], config: PathLike | None, flags: Values
) -> Values:
    """For an existing dataset, which keeps its image encoder unless another is named."""
    is_named = "image_encoder" in chosen_values(stages, None, config, flags)[0]
    return {key: value for key, value in values.items() if is_named or key != "image_encoder"}


def find_sources(source: PathLike, root: Location, values: Values) -> Discovered:
    before = Dataset.find(root)
    language = _settings(before, values).language
    return (
        discover(source, language, before.sources(), before.files)
        if before
        else discover(source, language)
    )


def ingest_found(
    found: Discovered,
    searched: Location,
    root: Location,
    values: Values,
    started: float,
    dry_run: bool = False,
) -> Ingested | Planned:
    with nullcontext(lambda: None) if dry_run else exclusively(root) as check_lock:
        existing, index = Dataset.find(root), found.index
        existing_rows = existing.sources() if existing else []
        chosen = _settings(existing, values)
        target = _target(root, existing, existing_rows, chosen)
        if existing and dry_run:
            existing_rows = (
                identified(existing, existing_rows, index)
                if existing.needs_upgrade
                else existing_rows
            )
        elif existing:
            existing, existing_rows = ready_to_write(existing, existing_rows, index, check_lock)
        sources = with_checksums(identify(found.sources, index), existing_rows, index)
        require_one_split_a_group(sources, existing_rows)
        sources = [_as_chosen(source, target, chosen) for source in sources]
        survey = Survey(sources, found.ignored, searched.uri)
        if dry_run:
            return _planned(survey, existing_rows, target)
        if (target := replace(target, needs_upgrade=False)) != existing:
            target.save()
        index.save(root / FILE_INDEX, searched)
        rounds = Rounds(target, existing_rows, chosen, check_lock, executor_for)
        rounds.run(survey)
        _record_ignored(target, found, searched)
    asked = {*rounds.ids.values(), *rounds.read}
    rows = [row for row in rounds.rows if row.source_id in asked]
    return Ingested(
        dataset=root.uri,
        sources=sorted([*rows, *rounds.failed, *rounds.kept], key=lambda row: row.name),
        skipped=sum(row.source_id not in rounds.read for row in rows),
        ignored=found.ignored,
        seconds=time.monotonic() - started,
        notes=rounds.notes,
        copies=_copies(sources, rounds.ids, rows),
        ids=rounds.ids,
        stage_seconds=rounds.seconds,
    )


def _as_chosen(source: Source, dataset: Dataset, settings: IngestSettings) -> Source:
    if source.kind != "events":
        source = replace(source, game=source.game or settings.game)
    if source.kind == "video" and not source.subtitles:
        source = replace(source, speech=dataset.speech(), transcribe="speech" in dataset.encoders)
    return source


def _planned(survey: Survey, existing_rows: list[SourceRow], dataset: Dataset) -> Planned:
    plan = plan_ingest(survey, existing_rows, dataset.missing.read() or ())
    readings = [*embeddings_to_redo(existing_rows, dataset.spaces), *plan.todo]
    work = {reading.source.key: (reading.work, reading.source.path) for reading in readings}
    work |= {
        source.key: ("read, unless another source has it", source.path) for source in plan.later
    }
    return Planned([(f"would {action}", path) for action, path in work.values()])


def _copies(sources: list[Source], ids: dict[str, str], rows: list[SourceRow]) -> dict[str, str]:
    """The files that are another source's file over again, each with that source's path."""
    by_id = {row.source_id: row for row in rows}
    return {
        source.path: row.path
        for source in sources
        if (row := by_id.get(ids.get(source.key, "")))
        if row.kind == source.kind and row.path != source.path
    }


def _settings(existing: Dataset | None, chosen: Mapping[str, Any]) -> IngestSettings:
    """An existing dataset's settings stand in for the defaults."""
    settings = validate(IngestSettings, {**(existing.settings if existing else {}), **chosen})
    names = {key: getattr(settings, key) for key in ENCODER_KEYS.values()}
    if WHISPER_SIZE.fullmatch(size := (settings.transcribe or "none").lower()):
        names["transcribe"] = f"openai/whisper-{size}"
    elif size == "none":
        names["transcribe"] = None
    return settings.model_copy(
        update={k: name and canonical_name(name) for k, name in names.items()}
    )


def _target(
    root: Location,
    existing: Dataset | None,
    existing_rows: list[SourceRow],
    settings: IngestSettings,
) -> Dataset:
    """The dataset as it is to be. Once it has rows, only its encoders and language can change."""
    wanted = settings.essentials()
    fixed = {
        key: value
        for key, value in wanted.items()
        if key not in (*ENCODER_KEYS.values(), "audio_track", "language")
    }
    has_rows = any(row.status == "ok" for row in existing_rows)
    if existing and has_rows and (changed := differences(existing.settings, fixed)):
        raise UsageError(f"{root} has other settings ({changed}); use a new folder")
    pinned = (
        {encoder["name"]: encoder for encoder in existing.encoders.values()}
        if existing and has_rows
        else {}
    )
    encoders = {
        # A hub model keeps its revision. A plugin has only the one that is installed.
        role: (not revision_of(wanted[key]) and pinned.get(wanted[key])) or pin(wanted[key])
        for role, key in ENCODER_KEYS.items()
        if wanted[key]
    }
    blank = existing or Dataset(root, {}, {}, uuid.uuid4().hex)
    return replace(blank, settings=wanted, encoders=encoders)


def _record_ignored(dataset: Dataset, found: Discovered, searched: Location) -> None:
    """Today's findings replace the earlier ones about the same files."""
    used = {
        path for source in found.sources for path in (source.path, source.subtitles, source.details)
    }
    earlier = dataset.ignored.read() or {}
    kept = {
        f: why for f, why in earlier.items() if f not in used and not f.startswith(f"{searched}/")
    }
    if (ignored := kept | found.ignored) != earlier:
        dataset.ignored.write(ignored)
