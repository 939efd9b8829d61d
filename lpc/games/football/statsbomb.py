"""Brings StatsBomb's events to one form, whichever version they are and whatever saved them."""

import re
from collections.abc import Callable
from typing import Any

from lpc.errors import SourceError
from lpc.games.resaved import Json, nested, parse_elapsed, parse_log, without_nulls

KICK_OFFS = {1: 0, 2: 45, 3: 90, 4: 105, 5: 120}  # each period's first minute
COUNTS = ("period", "minute", "second", "possession")
UNITS_IN_A_SECOND = (1, 10**3, 10**6, 10**9)
DAY = 86_400
# pandas reads a timestamp as a time of the present day.
_DATED = re.compile(r"\d{4}-\d\d-\d\d[T ]([\d:.]+)(?:Z|[-+]\d\d:?\d\d)?")
_PLAIN = re.compile(r"(\d\d):(\d\d):(\d\d\.\d{3})")


def read_events(text: str) -> list[tuple[float, Json]]:
    """Each event in order, with its seconds into its period."""
    raw = parse_log(text)
    if not isinstance(raw, list) or not raw:
        raise SourceError("it is not a list of events, as StatsBomb's file is")
    if "null" in text or "type.name" in raw[0]:
        raw = [entry for entry in without_nulls(raw) if entry]
    if "type.name" in raw[0]:
        raw = list(map(nested, raw))
    if isinstance(raw[0].get("type"), str) or "type_name" in raw[0]:
        raise SourceError(
            "its events have been flattened into columns, as statsbombpy's tables are; "
            "give StatsBomb's events file itself"
        )
    for number, entry in enumerate(raw, 1):
        if "period" not in entry or "type" not in entry or "team" not in entry:
            raise SourceError(f'event {number} needs a "period", a "type" and a "team"')
        for key in COUNTS:
            if type(entry.get(key, 0)) is not int:
                entry[key] = int(float(entry[key]))
    # Files that were joined may overlap.
    raw = list(
        {str(entry.get("id", f"#{number}")): entry for number, entry in enumerate(raw)}.values()
    )
    if all("index" in entry for entry in raw):
        raw.sort(key=lambda entry: float(entry["index"]))
    seconds_of = _reader(raw)
    return [(_timed(entry, seconds_of), entry) for entry in raw]


def _timed(entry: Json, seconds_of: Callable[[Any], float]) -> float:
    """Its seconds. Its `timestamp`, `minute` and `second` become as StatsBomb writes them."""
    stamp = entry.get("timestamp")
    if plain := isinstance(stamp, str) and _PLAIN.fullmatch(stamp):
        seconds = round(int(plain[1]) * 3600 + int(plain[2]) * 60 + float(plain[3]), 6)
    else:
        found = _stated(entry) if stamp is None else seconds_of(stamp)
        if found is None:
            raise SourceError('an event has no "timestamp", nor a "minute" and a "second"')
        seconds = round(found, 3)
        entry["timestamp"] = f"{seconds // 3600:02.0f}:{seconds // 60 % 60:02.0f}:" + (
            f"{seconds % 60:06.3f}"
        )
    if "minute" not in entry or "second" not in entry:
        entry["minute"] = KICK_OFFS[entry["period"]] + int(seconds // 60)
        entry["second"] = int(seconds % 60)
    return seconds


def _stated(entry: Json) -> float | None:
    if "minute" not in entry or "second" not in entry:
        return None
    return float((entry["minute"] - KICK_OFFS[entry["period"]]) * 60 + entry["second"])


def _reader(raw: list[Json]) -> Callable[[Any], float]:
    """A date may be in any zone and a number in any unit, so the match's clock checks them."""
    doubtful = [
        entry
        for entry in raw
        if (stamp := entry.get("timestamp")) is not None
        and not (isinstance(stamp, str) and (stamp[2:3] == ":" or not _is_doubtful(stamp)))
    ]
    if not doubtful:
        return parse_elapsed
    latest = max(doubtful, key=lambda entry: _stated(entry) or 0)
    stated = _stated(latest)
    for unit in UNITS_IN_A_SECOND:
        if stated is not None and abs(_seconds(latest["timestamp"], unit) - stated) < 2:
            return lambda stamp: _seconds(stamp, unit)
    raise SourceError(
        f"its timestamp {latest['timestamp']!r} is not borne out by the event's minute and "
        "second; write timestamps as 00:12:34.567, from the start of the period"
    )


def _is_doubtful(stamp: str) -> bool:
    return bool(_DATED.fullmatch(stamp)) or stamp.replace(".", "", 1).isdecimal()


def _seconds(stamp: Any, unit: int) -> float:
    if isinstance(stamp, str) and (dated := _DATED.fullmatch(stamp)):
        return parse_elapsed(dated[1])
    if isinstance(stamp, str) and not _is_doubtful(stamp):
        return parse_elapsed(stamp)
    return float(stamp) % (DAY * unit) / unit
