"""When each entry of a transcript in JSON starts and ends, however its tool spells that."""

import re
from collections.abc import Iterator
from typing import Any

from lpc.files.text import parse_seconds
from lpc.sources.subtitles.cues import SLIP_SECONDS, units_per_second

KEYS = (("start", "end"), ("start_time", "end_time"), ("startTime", "endTime"))
# Whisper starts the first segment of each stretch that it hears no later than this.
FIRST_SEGMENT_SECONDS = 1

Span = tuple[float, float | None]


def spans_of(entries: list[Any]) -> tuple[list[Span], int]:
    """In seconds, and how many of the file's units make a second."""
    if all(isinstance(entry.get("timestamp"), list) for entry in entries):
        return list(_chunks(entries)), 1
    if all("offsets" in entry for entry in entries):  # whisper.cpp
        written = [(entry["offsets"]["from"], entry["offsets"]["to"]) for entry in entries]
        unit = 1000
    elif all("stop" in entry for entry in entries):  # Vibe, which counts hundredths
        written = [(entry["start"], entry["stop"]) for entry in entries]
        unit = 100 if _are_whole(written) else 1
    else:
        written = list(map(_written, entries))
        unit = units_per_second(written) if _are_whole(written) else 1
    return [_span(start, end, unit) for start, end in written], unit


def _are_whole(spans: list[tuple[Any, Any]]) -> bool:
    return all(isinstance(time, int) for span in spans for time in span)


def _written(entry: dict[str, Any]) -> tuple[Any, Any]:
    if "timestamps" in entry:
        return entry["timestamps"]["from"], entry["timestamps"]["to"]
    if isinstance(entry.get("timestamp"), str):
        start, *rest = re.split(r"\s?-+>?", entry["timestamp"])
        return start, rest[0] if rest else None
    first, last = next((keys for keys in KEYS if keys[0] in entry), KEYS[0])
    if last not in entry and "duration" in entry:
        return entry[first], float(entry[first]) + float(entry["duration"])
    return entry[first], entry.get(last)


def _span(first: Any, last: Any, unit: int) -> Span:
    start = _number(first) / unit
    end = None if last is None else _number(last) / unit
    return start, None if end is None or start - SLIP_SECONDS <= end < start else end


def _number(time: Any) -> float:
    return parse_seconds(time) if isinstance(time, str) and ":" in time else float(time)


def _chunks(entries: list[Any]) -> Iterator[Span]:
    """transformers has no time where the model gave none, and may restart its clock every 30 s."""
    origin = latest = 0.0
    for entry in entries:
        first, last = entry["timestamp"]
        start = latest if first is None else float(first)
        if start <= FIRST_SEGMENT_SECONDS and start < latest - SLIP_SECONDS:
            origin += latest
        end = None if last is None or last < start else float(last)
        latest = start if end is None else end
        yield origin + start, None if end is None else origin + end
