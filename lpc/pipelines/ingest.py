"""`lpc ingest`: sources to a dataset. Decides what to read; `ingest_job` reads it."""

import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import Any

from lpc.encoders.hub import canonical_name, pin
from lpc.errors import UsageError
from lpc.outputs.results import Ingested, Planned
from lpc.pipelines.ingest_job import read_sources
from lpc.records import SourceRow
from lpc.settings import IngestSettings, chosen_values, validate
from lpc.sources.discovery import discover, require_readable
from lpc.sources.planning import IngestPlan, plan_ingest
from lpc.storage.dataset import Dataset
from lpc.storage.location import Location, PathLike
from lpc.storage.lock import exclusively
from lpc.storage.metadata import differences

ENCODER_KEYS = {"image": "image_encoder", "text": "text_encoder"}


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
    started = time.monotonic()
    values, root = (
        chosen_values([IngestSettings], preset, config, settings)[0],
        Location.of(dataset),
    )
    before = Dataset.find(root)
    found = discover(source, _settings(before, values).language, before.sources() if before else ())
    with nullcontext(lambda: None) if dry_run else exclusively(root) as check_lock:
        existing = Dataset.find(root)
        held = existing.sources() if existing else []
        chosen = _settings(existing, values)
        target = _target(root, existing, held, chosen)
        plan = plan_ingest(found.sources, held, found.ignored, target.spaces)
        if dry_run:
            return Planned([(f"would {plan.work_for(own)}", own.path) for own in plan.todo])
        require_readable(plan.todo)
        if target != existing:
            target.save()
        rows = _carry_out(plan, target, held, chosen, check_lock)
    skipped = [row for row in plan.finished if row.source_id not in rows]
    return Ingested(
        dataset=root.uri,
        sources=sorted([*skipped, *rows.values()], key=lambda row: row.name),
        skipped=len(skipped),
        ignored=found.ignored,
        seconds=time.monotonic() - started,
    )


def _settings(existing: Dataset | None, chosen: Mapping[str, Any]) -> IngestSettings:
    """An existing dataset's settings stand in for the defaults."""
    settings = validate(IngestSettings, {**(existing.settings if existing else {}), **chosen})
    names = {key: canonical_name(getattr(settings, key)) for key in ENCODER_KEYS.values()}
    return settings.model_copy(update=names)


def _target(
    root: Location, existing: Dataset | None, held: list[SourceRow], settings: IngestSettings
) -> Dataset:
    """The dataset as it is to be. Once it has rows, only its encoders can change."""
    wanted = settings.essentials()
    fixed = {key: value for key, value in wanted.items() if key not in ENCODER_KEYS.values()}
    has_rows = any(row.status == "ok" for row in held)
    if existing and has_rows and (changed := differences(existing.settings, fixed)):
        raise UsageError(f"{root} has other settings ({changed}); use a new folder")
    pinned = (
        {own["name"]: own for own in existing.encoders.values()} if existing and has_rows else {}
    )
    encoders = {
        role: pinned.get(wanted[key]) or pin(wanted[key]) for role, key in ENCODER_KEYS.items()
    }
    return Dataset(root, wanted, encoders)


def _carry_out(
    plan: IngestPlan,
    dataset: Dataset,
    held: list[SourceRow],
    settings: IngestSettings,
    check_lock: Callable[[], None],
) -> dict[str, SourceRow]:
    read = read_sources(plan, dataset, settings, check_lock) if plan.todo else []
    rows = {row.source_id: row for row in read}
    gone = {id for ids in plan.absorbed.values() for id in ids}
    others = [row for row in held if row.source_id not in rows and row.source_id not in gone]
    for row in plan.rebalanced([*others, *rows.values()]):
        check_lock()
        dataset.record(row)
        rows[row.source_id] = row
    dataset.index.refresh()
    return rows
