"""Settles settings: defaults, then a preset, then a TOML file, then flags."""

import tomllib
from collections.abc import Mapping
from typing import Any

from pydantic import (
    ValidationError,
)

from lpc.errors import UsageError, unknown
from lpc.files.location import Location, PathLike
from lpc.settings.base import Settings, Values

STAGES = ("ingest", "cluster", "train", "tune", "evaluate", "commentate")


def resolve[S: Settings](
    kind: type[S],
    preset: str | None = None,
    config: PathLike | None = None,
    flags: Mapping[str, Any] | None = None,
) -> S:
    """The settings of a single command."""
    return validate(kind, chosen_values([kind], preset, config, flags or {})[0])


def part_of[S: Settings](settings: Settings, kind: type[S]) -> S:
    """Those of the settings that another kind has too."""
    return kind(**settings.model_dump(include=set(kind.model_fields)))


def chosen_values(
    kinds: list[type[Settings]],
    preset: str | None,
    config: PathLike | None,
    flags: Mapping[str, Any],
) -> list[Values]:
    """For each kind of settings, the values that the user chose. A key goes to all that know it."""
    presets = {name for kind in kinds for name in kind.presets}
    if preset is not None and preset not in presets:
        raise unknown("preset", preset, presets)
    file = read_config(config) if config is not None else {}
    tables = {stage: file.pop(stage) for stage in STAGES if isinstance(file.get(stage), dict)}
    for key in ("model", "space"):  # not settings: their commands read them
        file.pop(key, None)
    chosen = [dict(kind.presets.get(preset or "", {})) for kind in kinds]

    def apply(values: Mapping[str, Any], stage: str | None = None) -> None:
        every = zip(kinds, chosen, strict=True)
        takers = [(k, c) for k, c in every if stage in (None, k.stage, *k.other_stages)]
        known = {key for kind, _ in takers for key in kind.model_fields}
        for spelling, value in values.items():
            key = spelling.replace("-", "_")
            if takers and key not in known:
                raise unknown("setting", key, known)
            for kind, taken in takers:
                if key in kind.model_fields:
                    taken[key] = value

    if isinstance(file.get("words"), dict) and not any("words" in k.model_fields for k in kinds):
        del file["words"]  # one file serves every command
    apply(file)
    for stage, table in tables.items():
        apply(table, stage)
    apply(flags)
    return chosen


def named_model(model: str | None, config: PathLike | None) -> str | None:
    return model or (read_config(config).get("model") if config else None)


def read_config(config: PathLike) -> Values:
    try:
        return tomllib.loads(Location.of(config).read_text())
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read the config file {config}: {error}") from error


def validate[S: Settings](kind: type[S], values: Values) -> S:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise invalid_settings(error) from None


def invalid_settings(error: ValidationError) -> UsageError:
    faults = [
        (f"{fault['loc'][0]} = {fault['input']!r}: " if fault["loc"] else "")
        + fault["msg"].removeprefix("Value error, ")
        for fault in error.errors()
    ]
    return UsageError("wrong setting " + "; ".join(faults))
