"""`lpc.register`: adds a game, a model or an encoder for the rest of this process."""

from lpc import plugins
from lpc.commentary.writer import Writer
from lpc.encoders.custom import Encoder
from lpc.errors import UsageError
from lpc.games import GAMES
from lpc.games.base import Game
from lpc.models import MODELS

BASES: dict[plugins.Kind, type] = {"games": Game, "models": Writer, "encoders": Encoder}


def register(name: str, plugin: type) -> None:
    """The class's base says what it is. It travels with each job to the cluster's workers."""
    kind = next((k for k, base in BASES.items() if base in getattr(plugin, "__mro__", ())), None)
    if kind is None:
        raise UsageError(f"{plugin!r} is not a subclass of Game, Writer or Encoder")
    if name in {"games": GAMES, "models": MODELS}.get(kind, {}):
        raise UsageError(f"{name!r} is one of lpc's {kind}; choose another name")
    plugins.register(kind, name, plugin)
