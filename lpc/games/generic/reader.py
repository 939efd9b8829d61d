"""Recognises a log in the generic form, and reads its rows as events."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic_core import from_json

from lpc.errors import SourceError
from lpc.files.text import json_lines, lower_keys, printable
from lpc.games.resaved import BY_COLUMN, Json, as_records, parse_elapsed, parse_log, without_nulls
from lpc.records import Entity, Event, Match

CORE = ("time", "type", "actor", "target", "team", "subject")
# What other logs call the keys that are needed. They are not read as those: a `timestamp` may be
# in any unit and from any start, and an `event` may be an id.
OTHER_NAMES = {
    "time": re.compile(
        r"(?:game|match|event|elapsed)?[ _-]?(?:time(?:[ _-]?stamp)?|t|ts|sec(?:ond)?s?|ms|clock)"
        r"(?:[ _-]?\(?(?:s|ms|sec(?:ond)?s?)\)?)?|@timestamp|elapsed|datetime|ticks?|when|at"
    ),
    "type": re.compile(r"(?:event[ _-]?)?(?:type|kind)|event(?:[ _-]?name)?|action|category|what"),
}
MANIFEST_KEYS = ("video", "subtitles", "events")
_ARRAY_OR_INDENTED = re.compile(r"\s*(?:\[|\{[ \t]*[\r\n])")


def _opening(head: str) -> Any:
    try:
        return from_json(head, allow_partial=True)  # the head may end inside it
    except ValueError:
        return None


def _rows_in(value: Any) -> list[Any] | None:
    """Its records, unless it is one itself."""
    value = as_records(value)
    if isinstance(value, dict) and not {"time", "type"} <= lower_keys(value).keys():
        if isinstance(value.get("columns"), list):  # a table whose rows lie past the head
            return [dict.fromkeys(map(str, value["columns"]))]
        if value.keys().isdisjoint(("frames", "frameInterval")):
            value = value.get("events")
    return value if isinstance(value, list) else None


def _first_row(head: str) -> Json:
    value = _opening(head)
    row = next(iter(_rows_in(value) or [value]))
    return lower_keys(row) if isinstance(row, dict) else {}


def opens_with_event(head: str) -> bool:
    """Whether the first record has a `time` and a `type` at its top level."""
    return "time" in head.lower() and {"time", "type"} <= _first_row(head).keys()


def _named_like(needed: str, row: Json) -> str | None:
    plain = (key for key, value in row.items() if not isinstance(value, dict | list))
    return next(filter(OTHER_NAMES[needed].fullmatch, plain), None)


def is_meant_as_log(head: str) -> bool:
    """Looser than `opens_with_event`: a mistyped log must fail with its cause, not be ignored."""
    row = _first_row(head)
    if {"time", "type"} <= row.keys():
        return True
    is_speech = {"start", "text"} <= row.keys() or "segments" in row
    if is_speech or any(isinstance(row.get(key), str) for key in MANIFEST_KEYS):
        return False
    signs = bool(_named_like("time", row)) + bool(_named_like("type", row)) + ("actor" in row)
    if BY_COLUMN.match(head) and not head.rstrip().endswith("}}"):  # more columns follow
        return signs > 0 or not row.keys().isdisjoint(("id", "index", "period", *CORE))
    first = head.lstrip().partition("\n")[0].lower()
    return signs > 1 or (first.startswith("{") and '"time"' in first and '"type"' in first)


def numbered_rows(text: str) -> Iterator[tuple[str, Json]]:
    """Each record, with where it is."""
    if not _ARRAY_OR_INDENTED.match(text) and not _rows_in(_opening(text)):
        yield from ((f"line {number}", row) for number, row in json_lines(text))
        return
    log = parse_log(text)
    for number, row in enumerate(_rows_in(log) or [log], 1):
        if not isinstance(row, dict):
            raise SourceError(f"event {number} is not a JSON object")
        yield f"event {number}", lower_keys(row)


def _lack(needed: str, row: Json) -> str:
    other = _named_like(needed, row)
    if other in (None, needed):
        return f'needs a "{needed}"'
    form = ", in seconds from the start of the game" if needed == "time" else ""
    return f'has "{other}" where it needs "{needed}"{form}'


def parse_event(place: str, row: Json, spellings: dict[tuple[bool, str], str]) -> Event:
    row = without_nulls(row, whole=True) or {}
    time, kind, actor, target, team, subject = (
        None if key not in row else printable(str(row[key])).strip() or None for key in CORE
    )
    if time is None or kind is None:
        lacking = (key for key, value in (("time", time), ("type", kind)) if value is None)
        raise SourceError(f"{place} {', and '.join(_lack(key, row) for key in lacking)}")
    try:
        clock = parse_elapsed(time)
    except ValueError as error:
        raise SourceError(f"{place}: {error}") from error
    # A type or a team keeps the case in which it was first typed.
    kind = spellings.setdefault((True, kind.casefold()), kind)
    team = team and spellings.setdefault((False, team.casefold()), team)
    attributes = {key: value for key, value in row.items() if key not in CORE}
    return Event(clock, kind, actor, target, team, (), subject, attributes)


def parse_events(rows: Iterable[tuple[str, Json]]) -> Iterator[Event]:
    """Each row comes with where it is, for error messages."""
    spellings: dict[tuple[bool, str], str] = {}
    return (parse_event(place, row, spellings) for place, row in rows)


def generic_match(events: list[Event]) -> Match:
    """Its teams and players are those that the events name."""
    sides = dict.fromkeys(name for event in events for name in event.players)
    sides |= {event.actor: event.team for event in events if event.actor and event.team}
    teams = [Entity(name, name) for name in dict.fromkeys(e.team for e in events) if name]
    players = [Entity(name, name, team) for name, team in sides.items()]
    return Match("generic", teams, players, events, max((e.clock for e in events), default=0))
