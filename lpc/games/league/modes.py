"""Refuses the modes that are not one team against another, which would be told wrongly."""

from typing import NoReturn

from lpc.errors import SourceError
from lpc.games.league.terms import KILL
from lpc.games.resaved import Json

ARENA, SWARM, TFT = "CHERRY", "STRAWBERRY", "TFT"
UNTOLD = {
    ARENA: "Arena",
    SWARM: "Swarm",
    TFT: "Teamfight Tactics",
    "ODYSSEY": "Odyssey: Extraction",
    "STARGUARDIAN": "Star Guardian Invasion",
}
MAPS = {30: ARENA, 33: SWARM, 22: TFT, 20: "ODYSSEY", 18: "STARGUARDIAN"}
QUEUES = dict.fromkeys((1700, 1710), ARENA) | dict.fromkeys((1810, 1820, 1830, 1840), SWARM)
TFT_KEYS = ("tft_set_number", "tft_game_type", "game_datetime", "gold_left", "last_round")
MOST_PLAYERS = 12  # in Hexakill
FIRST_ARENA_PLAYERS, SWARM_PLAYERS = 8, 4
ARENA_ITEMS, SWARM_ITEMS = range(220_000, 230_000), range(9_000, 10_000)


def refuse(mode: str | None) -> NoReturn:
    name = f"{UNTOLD[mode]} ({mode})" if mode in UNTOLD else mode or "an unknown mode"
    raise SourceError(f"it is a game of {name}; only games of two teams are supported")


def check_stated(game: Json) -> None:
    """By what a match's details, or the Live Client's `gameData`, say of it."""
    mode = str(game.get("gameMode", "")).upper()
    place, queue = game.get("mapId") or game.get("mapNumber", 0), game.get("queueId", 0)
    if found := mode if mode in UNTOLD else MAPS.get(place) or QUEUES.get(queue):
        refuse(found)
    if game.keys() & TFT_KEYS:
        refuse(TFT)
    # Arena's pairs are subteams, and its `teamId` says only which half of the table they ended in.
    if len({p.get("playerSubteamId", 0) for p in game.get("participants", [])} - {0}) > 2:
        refuse(mode or ARENA)


def check_played(players: int, events: list[Json]) -> None:
    """A timeline does not name its mode, so without details its players and items must tell."""
    if players > MOST_PLAYERS:
        refuse(ARENA)
    if players <= SWARM_PLAYERS and any(e.get("itemId", 0) in SWARM_ITEMS for e in events):
        refuse(SWARM)
    for event in events if players == FIRST_ARENA_PLAYERS else ():
        if event.get("itemId", 0) in ARENA_ITEMS:
            refuse(ARENA)
        killer, victim = event.get("killerId"), event.get("victimId", 0)
        if event["type"] == KILL and killer and (killer > players / 2) == (victim > players / 2):
            raise SourceError(
                f"its {players} players are not two even teams, as in Arena ({ARENA}); only games "
                "of two teams are supported, and uneven ones need their details"
            )
