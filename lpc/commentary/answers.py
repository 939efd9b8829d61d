"""A language model's answers for one source, kept so that none is paid for twice."""

import time
from threading import Lock

from lpc.errors import SourceError
from lpc.files.location import Location
from lpc.records import Usage

ANSWERS_FOLDER = ".lpc/answers"  # below the folder that a command writes
# The file is written whole, so writing it is held to this share of the time.
WRITING_SHARE = 0.05
MOST_FAILURES_IN_A_ROW = 5


class Answers:
    """With no file, they last as long as this object. A dry run only counts what it would ask."""

    def __init__(self, file: Location | None = None, is_dry_run: bool = False) -> None:
        self.file, self.is_dry_run = file, is_dry_run
        self.known: dict[str, list[str]] = file.read_json() if file and file.exists() else {}
        self.usage = Usage()
        self._sound = self._failed = self._failed_in_a_row = 0
        self._last_failure = ""
        self._lock, self._unsaved, self._next_save = Lock(), False, 0.0

    def recall(self, key: str) -> list[str] | None:
        if (texts := self.known.get(key)) is not None:
            self._sound += 1
            self.count(Usage(cached=1))
        return texts

    def count(self, usage: Usage) -> None:
        with self._lock:
            self.usage += usage

    def keep(self, key: str, texts: list[str]) -> None:
        with self._lock:
            self.known[key], self._unsaved = texts, True
            self._sound, self._failed_in_a_row = self._sound + 1, 0
        if time.monotonic() >= self._next_save:
            self.save()

    def fail(self, cause: str) -> None:
        """One bad answer costs its moment alone, since a server may refuse a single picture."""
        with self._lock:
            self._failed, self._last_failure = self._failed + 1, cause
            self._failed_in_a_row += 1
            if self._failed_in_a_row >= MOST_FAILURES_IN_A_ROW:
                raise SourceError(cause)

    def require_mostly_sound(self) -> None:
        if self._failed > self._sound:
            raise SourceError(self._last_failure)

    def save(self) -> None:
        with self._lock:
            if self.file and self._unsaved:
                started = time.monotonic()
                self.file.write_json(self.known)
                self._next_save = started + (time.monotonic() - started) / WRITING_SHARE
                self._unsaved = False
