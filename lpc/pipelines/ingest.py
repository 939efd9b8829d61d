"""`lpc ingest`: sources to a dataset. Decides what to read; `ingest_reading` reads it."""

import re
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

from lpc.encoders.hub import canonical_name, pin
from lpc.errors import UsageError
from lpc.outputs.dataset_results import Ingested, Planned
from lpc.pipelines import runtime
from lpc.pipelines.ingest_job import on_cluster
from lpc.pipelines.ingest_reading import read_sources
from lpc.pipelines.ingest_threads import is_small, on_threads
from lpc.records import Source, SourceRow
from lpc.settings import IngestSettings, Values, chosen_values, validate
from lpc.sources.access import require_readable
from lpc.sources.discovery import discover
from lpc.sources.gathering import Found
from lpc.sources.planning import IngestPlan, plan_ingest, with_choices
from lpc.sources.regrouping import regrouped
from lpc.storage.dataset import Dataset
from lpc.storage.location import Location, PathLike
from lpc.storage.lock import exclusively
from lpc.storage.metadata import differences

ENCODER_KEYS = {"image": "image_encoder", "text": "text_encoder", "speech": "transcribe"}
WHISPER_SIZE = re.compile(r"(tiny|base|small|medium)(\.en)?|large(-v\d(-turbo)?)?")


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
    found = find_sources(source, root, values)
    return ingest_found(found, Location.of(source), root, values, started, dry_run)


def find_sources(source: PathLike, root: Location, values: Values) -> Found:
    before = Dataset.find(root)
    return discover(source, _settings(before, values).language, before.sources() if before else ())


def ingest_found(
    found: Found,
    searched: Location,
    root: Location,
    values: Values,
    started: float,
    dry_run: bool = False,
) -> Ingested | Planned:
    with nullcontext(lambda: None) if dry_run else exclusively(root) as check_lock:
        existing = Dataset.find(root)
        held = existing.sources() if existing else []
        chosen = _settings(existing, values)
        target = _target(root, existing, held, chosen)
        speech = target.encoders.get("speech", {}).get("revision", "")
        sources = with_choices(
            found.sources, held, chosen.game, speech and f"{speech} {chosen.audio_track}"
        )
        plan = plan_ingest(sources, held, found.ignored, target.spaces, target.unsettled())
        if dry_run:
            return Planned([(f"would {plan.work_for(own)}", own.path) for own in plan.todo])
        require_readable(plan.todo)
        if target != existing:
            target.save()
        rows = _carry_out(plan, target, chosen, check_lock)
        _record_ignored(target, found, searched)
    todo = {source.id for source in plan.todo}
    finished = {row.source_id: row for row in plan.finished if row.source_id not in todo}
    asked = finished | {id: row for id, row in rows.items() if id in todo or id in finished}
    return Ingested(
        dataset=root.uri,
        sources=sorted(asked.values(), key=lambda row: row.name),
        skipped=len(finished),
        ignored=found.ignored,
        seconds=time.monotonic() - started,
    )


def cluster_for(sources: list[Source]) -> AbstractContextManager[object]:
    """Starts no cluster for small input, but joins one that is there."""
    return nullcontext() if is_small(sources) and not runtime.has_cluster() else runtime.cluster()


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
    root: Location, existing: Dataset | None, held: list[SourceRow], settings: IngestSettings
) -> Dataset:
    """The dataset as it is to be. Once it has rows, only its encoders can change."""
    wanted = settings.essentials()
    fixed = {
        key: value
        for key, value in wanted.items()
        if key not in (*ENCODER_KEYS.values(), "audio_track")
    }
    has_rows = any(row.status == "ok" for row in held)
    if existing and has_rows and (changed := differences(existing.settings, fixed)):
        raise UsageError(f"{root} has other settings ({changed}); use a new folder")
    pinned = (
        {own["name"]: own for own in existing.encoders.values()} if existing and has_rows else {}
    )
    encoders = {
        role: pinned.get(wanted[key]) or pin(wanted[key])
        for role, key in ENCODER_KEYS.items()
        if wanted[key]
    }
    return Dataset(root, wanted, encoders)


def _carry_out(
    plan: IngestPlan,
    dataset: Dataset,
    settings: IngestSettings,
    check_lock: Callable[[], None],
) -> dict[str, SourceRow]:
    """Returns the rows of the sources that it tried, and of any others that it changed."""
    rows: dict[str, SourceRow] = {}

    def read(plan: IngestPlan, todo: list[Source]) -> list[SourceRow]:
        if not todo:
            return []
        with on_cluster() if runtime.has_cluster() else on_threads() as workers:
            return read_sources(replace(plan, todo=todo), dataset, settings, workers, check_lock)

    if plan.todo:
        dataset.record_unsettled(sorted(plan.splits.keys() - plan.fixed))
        # A log whose commentary is inside its video has to wait for that video.
        waits = [source.kind == "events" and bool(source.speech) for source in plan.todo]
        with cluster_for(plan.todo):
            for turn in (False, True):
                todo = [own for own, late in zip(plan.todo, waits, strict=True) if late == turn]
                rows |= {row.source_id: row for row in read(plan, todo)}
            # Rows that were kept after a failure still need a new encoder's embeddings.
            dataset.index.refresh()
            rest = plan_ingest([], dataset.sources(), (), dataset.spaces)
            tried = {source.id for source in plan.todo if source.only_embeds}
            read(rest, [source for source in rest.todo if source.id not in tried])
    changed = regrouped(dataset.sources(), plan.fixed)
    check_lock()
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(dataset.record, changed))
    dataset.record_unsettled([])
    dataset.index.refresh()
    kept_after_failure = {id for id, row in rows.items() if row.status == "failed"}
    return rows | {row.source_id: row for row in changed if row.source_id not in kept_after_failure}


def _record_ignored(dataset: Dataset, found: Found, searched: Location) -> None:
    """Today's findings replace the earlier ones about the same files."""
    used = {path for own in found.sources for path in (own.path, own.subtitles, own.details)}
    earlier = dataset.ignored().items()
    kept = {f: why for f, why in earlier if f not in used and not f.startswith(f"{searched}/")}
    dataset.record_ignored(kept | found.ignored)
