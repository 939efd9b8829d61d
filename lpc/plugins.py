"""Games, models and encoders from outside lpc: registered by a call, or by an entry point."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from lpc.errors import loading

Kind = Literal["games", "models", "encoders"]

_registered: dict[tuple[Kind, str], type] = {}


@cache
def _installed(kind: Kind) -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=f"lpc.{kind}")}


def register(kind: Kind, name: str, plugin: type) -> None:
    _registered[kind, name] = plugin


def names(kind: Kind) -> list[str]:
    return sorted({*_installed(kind), *(name for of_kind, name in _registered if of_kind == kind)})


def load(kind: Kind, name: str) -> Any:
    """None if there is no such plugin."""
    if (kind, name) in _registered:
        return _registered[kind, name]
    if point := _installed(kind).get(name):
        with loading(f"the plugin {name} ({point.value})"):
            return point.load()
    return None


class Registrations:
    """The calls to `register` so far. Unpickling it repeats them, as a worker needs."""

    def __init__(self, plugins: dict[tuple[Kind, str], type] | None = None) -> None:
        _registered.update(plugins or {})
        self.plugins = dict(_registered)

    def __reduce__(self) -> tuple[Any, ...]:
        return Registrations, (self.plugins,)
