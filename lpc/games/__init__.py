"""All that lpc knows about each game. A new game is one file and one line of this registry."""

from functools import cache
from pkgutil import resolve_name

from lpc.games.base import Game, Role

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
