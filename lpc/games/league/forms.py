"""Finds Riot's records in a file that another tool has saved again, and restores their fields."""

from itertools import chain
from typing import Any

from lpc.errors import SourceError
from lpc.games.league.terms import BUILDING, KILL, MONSTER, SPECIAL_KILL
from lpc.games.resaved import Json, parse_elapsed, without_nulls

IDENTITY = (
    *("timestamp", "type", "killerId", "victimId", "position"),
    *("killType", "multiKillLength", "monsterType", "towerType", "laneType"),
)


def document(value: Any) -> Json:
    """A log or its details as one object, though it may have been saved as a list of records."""
    if isinstance(value, dict):
        return {key: item for key, item in value.items() if item is not None}
    if not isinstance(value, list) or not value:
        raise SourceError("it, or its details file, holds no game")
    first = value[0]
    if isinstance(first.get("frames"), dict):  # pandas makes a row of each frame of a V4 timeline
        return {**first, "frames": [row["frames"] for row in value]}
    if "timestamp" in first and first.keys() & {"events", "participantFrames"}:
        return {"frames": value}
    if "EventName" in first:
        return {"Events": value}
    if "timestamp" in first:
        raise SourceError("it has a timeline's events but not its frames; give the whole timeline")
    if len(value) > 1:
        raise SourceError(
            f"it, or its details file, holds {len(value)} records; save one game in each file"
        )
    return document(first)


def restored(value: Any) -> Any:
    """With no nulls, and with Riot's whole numbers as whole numbers."""
    return _with_numbers(without_nulls(value, whole=True))


def restored_events(events: list[Json]) -> list[Json]:
    """Restoring takes longer than reading, so events that need none are left alone."""
    kinds = set(map(type, chain.from_iterable(map(dict.values, events))))
    if kinds & {float, type(None)} or any(type(e.get("timestamp")) is not int for e in events):
        return [event for event in restored(events) if event]
    return events


def each_once(events: list[Json]) -> list[Json]:
    """A frame may be saved twice. Two purchases can be alike, but two kills cannot."""
    major = {
        place: tuple(str(event.get(key)) for key in IDENTITY)
        for place, event in enumerate(events)
        if event.get("type") in (KILL, SPECIAL_KILL, BUILDING, MONSTER)
    }
    firsts = {key: place for place, key in reversed(major.items())}
    return [
        event
        for place, event in enumerate(events)
        if firsts.get(major.get(place, ()), place) == place
    ]


def milliseconds(stamp: Any) -> int:
    if isinstance(stamp, str) and not stamp.replace(".", "", 1).isdecimal():
        return round(parse_elapsed(stamp) * 1000)
    return round(float(stamp))


def _with_numbers(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_with_numbers, value))
    if isinstance(value, dict):
        for key, item in value.items():
            if key == "timestamp":
                value[key] = milliseconds(item)
            elif isinstance(item, dict | list):
                value[key] = list(map(int, item)) if key.endswith("Ids") else _with_numbers(item)
            elif isinstance(item, str) and key.endswith("Id") and item.isdecimal():
                value[key] = int(item)
    return value
