"""A match: its events, its players, and its clock against a recording's."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lpc.records.media import Line


class Event(NamedTuple):
    """Something that happened in a game. Players and teams go by their `Entity.name`."""

    clock: float  # game time
    type: str  # as the game names it
    actor: str | None = None
    target: str | None = None
    team: str | None = None  # the side that acted
    others: tuple[str, ...] = ()  # players who helped
    subject: str | None = None  # what it was about, in words: an item, a monster, a card
    attributes: Mapping[str, Any] = {}  # the log's fields; never changed

    @property
    def players(self) -> list[str]:
        return [name for name in (self.actor, self.target, *self.others) if name]

    def as_evidence(self, timing: Timing) -> dict[str, Any]:
        named = {key: getattr(self, key) for key in ("type", "actor", "target", "team", "subject")}
        return {"time": timing.recorded(self.clock), "clock": self.clock, **named}


@dataclass(frozen=True)
class Entity:
    """A player or a team."""

    name: str  # unique in its match
    spoken: str  # what a commentator calls it
    team: str | None = None
    aliases: Sequence[str] = field(
        default=(), hash=False
    )  # other names that identify it when heard
    character: str | None = None


class Piece(NamedTuple):
    """A stretch of a game with one offset. It lasts until the next."""

    since: float  # game time
    offset: float
    heard: bool = True  # whether the commentary was found to fit it


@dataclass(frozen=True)
class Timing:
    """How a game's clock runs against a recording's."""

    offset: float = 0.0  # the recording's time at game time zero
    pieces: Sequence[Piece] = ()  # only where pauses or cuts change the offset

    def piece_at(self, clock: float) -> Piece:
        begun = (piece for piece in reversed(self.pieces) if piece.since <= clock)
        return next(begun, self.pieces[0] if self.pieces else Piece(0, self.offset))

    def recorded(self, clock: float) -> float:
        return round(clock + self.piece_at(clock).offset, 3)

    def earliest(self, clock: float) -> float:
        """The first time in the recording of any play from `clock` on. A cut can put it earlier."""
        later = (piece.since for piece in self.pieces if piece.since > clock)
        return min(map(self.recorded, (clock, *later)))

    def clock(self, time: float) -> float | None:
        """The game's time at a time of the recording. None in a pause, or where nothing fits."""
        for piece in self.pieces or [self.piece_at(0)]:
            if piece.heard and self.piece_at(time - piece.offset) == piece:
                return round(time - piece.offset, 3)
        return None


@dataclass(frozen=True)
class Match:
    """A game's log, or one period of it."""

    game: str  # its key in the registry of games
    teams: list[Entity]
    players: list[Entity]
    events: list[Event]  # in order
    end: float
    context: dict[str, Any] = field(default_factory=dict)  # whatever else the game keeps, as JSON
    timing: Timing = field(default_factory=Timing)
    restarts: Sequence[float] = ()  # where the game's clock stopped for an unknown time

    def events_between(self, start: float, end: float) -> list[Event]:
        first, stop = (bisect_left(self.events, at, key=lambda e: e.clock) for at in (start, end))
        return self.events[first:stop]

    def spoken_names(self) -> dict[str, str]:
        return {entity.name: entity.spoken for entity in (*self.teams, *self.players)}


@dataclass(frozen=True)
class Window:
    """A stretch of a match, on the game's clock."""

    start: float
    end: float
    events: list[Event]
    state: dict[str, Any]  # at its start
    lines: list[Line] | None  # None where there is no recording of the commentary

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines or [])
