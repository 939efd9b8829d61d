"""`lpc ingest`: sources to a dataset. Decides what to read; `ingest_job` reads it."""

import time
from collections.abc import Mapping
from typing import Any

from lpc.encoders.hub import canonical_name, pin
from lpc.errors import UsageError
from lpc.outputs.results import Ingested
from lpc.pipelines.ingest_job import read_sources
from lpc.settings import IngestSettings, chosen_values, validate
from lpc.sources.discovery import discover
from lpc.sources.planning import plan_ingest
from lpc.storage.dataset import Dataset
from lpc.storage.location import Location, PathLike
from lpc.storage.metadata import differences


def ingest(
    source: PathLike,
    dataset: PathLike,
    *,
    preset: str | None = None,
    config: PathLike | None = None,
    **settings: Any,
) -> Ingested:
    """Reads what is new or changed in a file, folder, glob or manifest into a dataset."""
    started = time.monotonic()
    existing = Dataset.find(dataset)
    held = existing.sources() if existing else []
    if not any(row.status == "ok" for row in held):
        existing = None  # nothing in it depends on its settings yet
    chosen = _settings(existing, chosen_values([IngestSettings], preset, config, settings)[0])
    found = discover(source, chosen.language)
    plan = plan_ingest(found.sources, held, found.ignored)
    target = existing or _create(Location.of(dataset), chosen)

    rows = {row.source_id: row for row in read_sources(plan, target, chosen)} if plan.todo else {}
    gone = {id for ids in plan.absorbed.values() for id in ids}
    others = [row for row in held if row.source_id not in rows and row.source_id not in gone]
    for row in plan.rebalanced([*others, *rows.values()]):
        target.record(row)
        rows[row.source_id] = row
    return Ingested(
        dataset=target.root.uri,
        sources=sorted([*plan.finished, *rows.values()], key=lambda row: row.name),
        skipped=len(plan.finished),
        ignored=found.ignored,
        seconds=time.monotonic() - started,
    )


def _settings(existing: Dataset | None, chosen: Mapping[str, Any]) -> IngestSettings:
    """An existing dataset's settings stand in for the defaults, and cannot be changed."""
    recorded = existing.settings if existing else {}
    settings = validate(IngestSettings, {**recorded, **chosen})
    names = {
        key: canonical_name(getattr(settings, key)) for key in ("image_encoder", "text_encoder")
    }
    settings = settings.model_copy(update=names)
    if existing and (changed := differences(recorded, settings.essentials())):
        raise UsageError(f"{existing.root} has other settings ({changed}); use a new folder")
    return settings


def _create(root: Location, settings: IngestSettings) -> Dataset:
    encoders = {"image": pin(settings.image_encoder), "text": pin(settings.text_encoder)}
    dataset = Dataset(root, settings.essentials(), encoders)
    dataset.save()
    return dataset
