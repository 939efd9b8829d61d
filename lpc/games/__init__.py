"""All that lpc knows about each game. A new game is one file and one line of this registry."""

import json
from functools import cache
from pkgutil import resolve_name

from lpc.errors import SourceError
from lpc.games.base import Game, Role
from lpc.games.resaved import BY_COLUMN, outline, parse_log

GAMES = {
    "league": "lpc.games.league:League",
    "football": "lpc.games.football:Football",
    "generic": "lpc.games.generic:Generic",
}
HEAD_BYTES = 8192


@cache
def game_named(name: str) -> Game:
    game: Game = resolve_name(GAMES[name])()
    return game


def recognise(text: str) -> tuple[Game, Role] | None:
    """Which game a file belongs to and what it is to that game, by how it starts."""
    for game in map(game_named, GAMES):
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
