"""What every live log gives: its entries as they come, and an estimate of the game's clock."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

from lpc.records import Event, Match

POLL_SECONDS = 0.05


class Feed(ABC):
    # For a log that names its players only in its events.
    with_roster: Callable[[list[Event]], Match] | None = None
    default_patience: float

    def __init__(self, patience: float | None) -> None:
        self.patience = patience or self.default_patience
        self.problem: str | None = None  # why the cast is not whole
        self._clock, self._read_at = -math.inf, time.monotonic()

    @abstractmethod
    def open(self) -> Match:
        """What is known before the first event. It waits for that."""

    @abstractmethod
    def entries(self) -> Iterator[Event | float]:
        """Events, and several times a second the game time reached. It ends with the game."""

    def set_clock(self, clock: float) -> None:
        self._clock, self._read_at = clock, time.monotonic()

    @property
    def clock(self) -> float:
        """The game is taken to run on in real time from the latest reading."""
        return self._clock + time.monotonic() - self._read_at
