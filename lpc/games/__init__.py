"""All that lpc knows about each game. A new game is one file and one line of this registry."""

import json
from functools import cache
from pkgutil import resolve_name

from lpc import plugins
from lpc.errors import SetupError, SourceError
from lpc.games.base import Game, Role
from lpc.games.resaved import BY_COLUMN, outline, parse_log

GAMES = {
    "league": "lpc.games.league:League",
    "football": "lpc.games.football:Football",
    "generic": "lpc.games.generic:Generic",
}
HEAD_BYTES = 8192


def game_names() -> list[str]:
    """In the order in which they are asked about a file. lpc's `generic` would take almost any."""
    return [*(name for name in plugins.names("games") if name not in GAMES), *GAMES]


def game_named(name: str) -> Game:
    kind = _imported(GAMES[name]) if name in GAMES else plugins.load("games", name)
    if kind is None:
        raise SetupError(f"the game {name!r} is a plugin that is missing; install or register it")
    return _instance(kind)


_imported = cache(resolve_name)


@cache
def _instance(kind: type[Game]) -> Game:
    return kind()


def recognise(text: str) -> tuple[Game, Role] | None:
    """Which game a file belongs to and what it is to that game, by how it starts."""
    for game in map(game_named, game_names()):
        if role := game.role_of(text[:HEAD_BYTES]):
            return game, role
    return None


def recognise_whole(text: str) -> tuple[Game, Role] | None:
    """The same, given all of a file, whose start alone may tell nothing or mislead."""
    found = recognise(text)
    if found and found[1] == "events" and not BY_COLUMN.match(text):
        return found
    try:
        return recognise(json.dumps(outline(parse_log(text)))) or found
    except SourceError:
        return found
