"""Reads the user's table of what players and teams are called, and how that is pronounced."""

import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from typing import Any, NamedTuple

from lpc.errors import SourceError, UsageError, unknown
from lpc.files.location import Location
from lpc.files.tables import csv_rows
from lpc.files.text import parse_file, parse_json, printable
from lpc.games import game_named
from lpc.language.names import folded
from lpc.language.speech import is_latin
from lpc.records import Entity, Match

COLUMNS = ("name", "called", "pronounced")
SYNONYMS = {"call": "called", "pronunciation": "pronounced", "pronounce": "pronounced"}
_TEAM_TAG = re.compile(r"^[A-Z\d]{2,5} (?=\S)")  # a line has "Faker" for a log's "T1 Faker"


class Naming(NamedTuple):
    name: str  # as in the log, or as the narrator would say it
    called: str = ""
    pronounced: str = ""


def read_names(path: str | None) -> list[Naming]:
    if path is None:
        return []
    file = Location(path)
    try:
        return parse_file(file, lambda text: list(_checked(_rows(text, file.suffix))))
    except (SourceError, OSError) as error:
        raise UsageError(f"cannot use the names in {file.parent}/{error}") from error


def _column(cell: str) -> str:
    return SYNONYMS.get(word := cell.strip().lower(), word)


def _rows(text: str, suffix: str) -> list[dict[str, Any]]:
    if suffix not in (".json", ".toml"):
        rows = [row for _, row in csv_rows(text, COLUMNS[1:], COLUMNS, _column)]
        # Other columns are the user's notes, unless they look misspelt.
        return [
            {k: v for k, v in row.items() if get_close_matches(k, COLUMNS, cutoff=0.8)}
            for row in rows
        ]
    try:
        table = tomllib.loads(text) if suffix == ".toml" else parse_json(text)
    except tomllib.TOMLDecodeError as error:
        raise SourceError(f"it is not valid TOML ({error})") from error
    if isinstance(table, dict):
        table = [
            (row if isinstance(row, dict) else {"called": row}) | {"name": name}
            for name, row in table.items()
        ]
    if not isinstance(table, list) or not all(isinstance(row, dict) for row in table):
        raise SourceError('it must map each name to a text, or to "called" and "pronounced"')
    return [{_column(key): value for key, value in row.items()} for row in table]


def _checked(rows: list[dict[str, Any]]) -> Iterator[Naming]:
    seen: dict[str, Naming] = {}
    for row in rows:
        for key in row.keys() - set(COLUMNS):
            raise SourceError(str(unknown("column", key, COLUMNS[1:])))
        cells = ("" if row.get(key) is None else str(row[key]) for key in COLUMNS)
        naming = Naming(*(" ".join(printable(cell).split()) for cell in cells))
        if not naming.name and any(naming):
            raise SourceError(f'{naming.called or naming.pronounced!r} has no "name"')
        if seen.setdefault(folded(naming.name), naming)[1:] != naming[1:]:
            raise SourceError(f"{naming.name!r} is listed twice, in different ways")
        if any(naming[1:]):
            yield naming


def _lookup(table: list[Naming]) -> Callable[[Entity], Naming | None]:
    by_name = {folded(naming.name): naming for naming in table}
    return lambda entity: by_name.get(folded(entity.name)) or by_name.get(folded(entity.spoken))


def renamed(match: Match, table: list[Naming]) -> Match:
    naming_of = _lookup(table)

    def rename(entity: Entity) -> Entity:
        if (naming := naming_of(entity)) and naming.called:
            return replace(entity, spoken=naming.called, aliases=[*entity.aliases, entity.spoken])
        return entity

    players = match.players
    if not (players or match.teams or game_named(match.game).has_roster):
        players = [Entity(naming.name, naming.name) for naming in table]  # any may yet appear
    return replace(match, teams=list(map(rename, match.teams)), players=list(map(rename, players)))


def misspellings(match: Match, table: list[Naming]) -> Iterator[str]:
    """A table may serve a whole league, so a name that is not in the match is no fault."""
    naming_of = _lookup(table)
    entities = [e for e in (*match.teams, *match.players) if not naming_of(e)]
    unnamed = [name for entity in entities for name in (entity.name, entity.spoken)]
    used = {naming_of(entity) for entity in (*match.teams, *match.players)}
    for naming in (naming for naming in table if naming not in used):
        for nearest in get_close_matches(naming.name, unnamed, n=1, cutoff=0.85):
            yield f"--names has {naming.name!r}, who is not in the log; did you mean {nearest!r}?"


def pronunciations(table: list[Naming], match: Match | None = None) -> dict[str, str]:
    """By the name as it stands in a line."""
    found = {n.called or _TEAM_TAG.sub("", n.name): n.pronounced for n in table if n.pronounced}
    found |= {n.name: n.pronounced for n in table if n.pronounced and not n.called}
    naming_of = _lookup(table)
    for entity in (*match.teams, *match.players) if match else ():
        if (naming := naming_of(entity)) and naming.pronounced:
            found[entity.spoken] = naming.pronounced
    return found


def stand_ins(match: Match) -> dict[str, str]:
    """What to say for each name that a voice for the Latin script cannot read."""
    found = {}
    for number, team in enumerate(match.teams, 1):
        if not is_latin(team.spoken):
            found[team.spoken] = team.name if is_latin(team.name) else f"team {number}"
    for number, player in enumerate(match.players, 1):
        mates = [other for other in match.players if other.team == player.team]
        has_side = player.team and is_latin(player.team)
        slot = f"{player.team} {mates.index(player) + 1}" if has_side else f"player {number}"
        character = player.character if is_latin(player.character or "") else None
        if not is_latin(player.spoken):
            found[player.spoken] = character or slot
            found[f"{player.spoken} on {player.character}"] = character or slot
        elif player.character and not character:
            found[f"{player.spoken} on {player.character}"] = player.spoken
    return found
