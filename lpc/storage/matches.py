"""A match and its windows, to and from the `matches`, `events` and `windows` tables.

Tables are on the recording's clock, like every other. Records are on the game's.
"""

from dataclasses import asdict
from itertools import accumulate
from typing import Any

import orjson
import pyarrow as pa

from lpc.records import Entity, Event, Line, Match, Piece, SourceRow, Timing, Window, digest
from lpc.storage.dataset import Dataset
from lpc.storage.tables import EVENT, rows_of


def match_tables(
    source_id: str, match: Match, windows: list[Window], descriptions: list[str | None]
) -> dict[str, pa.Table]:
    """`windows` must hold all of the match's events, in order."""

    recorded = match.timing.recorded
    columns: dict[str, Any] = dict(zip(Event._fields, zip(*match.events, strict=True), strict=True))
    columns["time"] = list(map(recorded, columns["clock"]))
    columns["attributes"] = list(map(orjson.dumps, columns["attributes"]))
    events = pa.table(columns, pa.schema(EVENT))
    bounds = list(accumulate((len(window.events) for window in windows), initial=0))
    spoken = [
        None
        if window.lines is None
        else [(recorded(a), round(recorded(a) + b - a, 3), a, text) for a, b, text in window.lines]
        for window in windows
    ]
    return {
        "matches": rows_of(
            "matches",
            source_id,
            game=[match.game],
            teams=[list(map(asdict, match.teams))],
            players=[list(map(asdict, match.players))],
            clock_end=[match.end],
            offset=[match.timing.offset],
            pieces=[list(match.timing.pieces)],
            context=[orjson.dumps(match.context)],
        ),
        "events": rows_of(
            "events",
            source_id,
            description=descriptions,
            **{n: events[n] for n in events.column_names},
        ),
        "windows": rows_of(
            "windows",
            source_id,
            start=[recorded(window.start) for window in windows],
            end=[recorded(window.end) for window in windows],
            clock_start=[window.start for window in windows],
            clock_end=[window.end for window in windows],
            events=pa.ListArray.from_arrays(bounds, events.to_struct_array().combine_chunks()),
            state=[orjson.dumps(window.state) for window in windows],
            text=[None if window.lines is None else window.text for window in windows],
            lines=spoken,
        ),
    }


def in_fair_order(sources: list[SourceRow]) -> list[SourceRow]:
    """Any first few are a fair sample, and are the same wherever the archive is kept."""
    return sorted(sources, key=lambda row: digest(row.name, row.period))


def read_match(dataset: Dataset, source: SourceRow) -> tuple[Match, list[Window]]:
    (row,) = dataset.read("matches", source).to_pylist()

    windows = [
        Window(
            window["clock_start"],
            window["clock_end"],
            list(map(_event, window["events"])),
            orjson.loads(window["state"]),
            window["lines"] and list(map(_line, window["lines"])),
        )
        for window in dataset.read("windows", source).to_pylist()
    ]
    teams, players = ([Entity(**entity) for entity in row[key]] for key in ("teams", "players"))
    events = [event for window in windows for event in window.events]
    context, timing = (
        orjson.loads(row["context"]),
        Timing(row["offset"], [Piece(**piece) for piece in row["pieces"]]),
    )
    return Match(row["game"], teams, players, events, row["clock_end"], context, timing), windows


def _line(row: dict[str, Any]) -> Line:
    return Line(row["clock"], row["clock"] + row["end"] - row["start"], row["text"])


def _event(row: dict[str, Any]) -> Event:
    del row["time"]
    decoded = {"others": tuple(row["others"]), "attributes": orjson.loads(row["attributes"])}
    return Event(**row | decoded)
