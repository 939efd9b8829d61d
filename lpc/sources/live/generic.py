"""Follows a generic log, one event a line, in a file that grows or on standard input."""

import codecs
import json
import math
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread

from lpc.errors import SourceError
from lpc.files.text import clock, json_lines
from lpc.games.generic.reader import generic_match, is_meant_as_log, parse_event
from lpc.games.generic.story import noun_of
from lpc.progress import note
from lpc.records import Event, Match
from lpc.sources.live.feed import POLL_SECONDS, Feed
from lpc.sources.match import require_short

CHUNK_BYTES, LONGEST_LINE = 2**16, 2**20
# Not "over" or "full time", after which some games go on.
_ENDING = re.compile(r"(?:game|match) ?(?:end|ended|over|finished)|end (?:of )?(?:game|match)")
TAIL_BYTES, REWRITE_SECONDS = 256, 2
FAR_BEHIND_SECONDS = 60

# Gives what has arrived, which may be nothing yet. None means that nothing more will.
type Reader = Callable[[], bytes | None]


class RestartedError(SourceError):
    """A log no longer holds what was read from it."""


def file_reader(path: str) -> Reader:
    """It opens the file anew each time, since it may not exist yet, or be written again whole."""
    position, tail, matched_at = 0, b"", time.monotonic()

    def read() -> bytes:
        nonlocal position, tail, matched_at
        data = b""
        with suppress(FileNotFoundError), open(path, "rb") as file:
            file.seek(position - len(tail))
            data = file.read(len(tail) + CHUNK_BYTES)
        if data.startswith(tail):
            new, matched_at = data[len(tail) :], time.monotonic()
            position, tail = position + len(new), data[-TAIL_BYTES:]
            if new:
                return new
        elif time.monotonic() - matched_at > REWRITE_SECONDS:
            raise RestartedError("it was removed or started again before its game had ended")
        time.sleep(POLL_SECONDS)
        return b""

    return read


def pipe_reader(descriptor: int) -> Reader:
    chunks = SimpleQueue[bytes | None]()

    def pump() -> None:
        try:
            while chunk := os.read(descriptor, CHUNK_BYTES):
                chunks.put(chunk)
        finally:
            chunks.put(None)

    def read() -> bytes | None:
        try:
            return chunks.get(timeout=POLL_SECONDS)
        except Empty:
            return b""

    Thread(target=pump, daemon=True).start()
    return read


class GenericFeed(Feed):
    with_roster = staticmethod(generic_match)
    default_patience = 900

    def __init__(self, read: Reader, patience: float | None) -> None:
        super().__init__(patience)
        self.read = read
        self.spellings: dict[tuple[bool, str], str] = {}
        self.skipped = 0

    def open(self) -> Match:
        return generic_match([])

    def entries(self) -> Iterator[Event | float]:
        latest, number = -math.inf, 0
        for row in self._rows():
            number += row is not None
            if row and row.strip() and (event := self._event(row, number, latest)):
                # One that is written late is still told, at the time that the log has reached.
                if latest - event.clock > FAR_BEHIND_SECONDS:
                    note(f"line {number} is at {clock(event.clock)}, after one at {clock(latest)}")
                latest = max(latest, event.clock)
                self.set_clock(latest)
                yield event._replace(clock=latest)
                if _is_ending(event):
                    note(f"The event {event.type!r} ends the game.")
                    return
            elif row is None:
                yield self.clock

    def _event(self, row: str, number: int, latest: float) -> Event | None:
        try:
            ((_, fields),) = json_lines(row)
            event = parse_event(f"line {number}", fields, self.spellings)
            require_short(abs(event.clock))
        except SourceError as error:
            cause = str(error).replace("line 1 ", f"line {number} ")
            if latest == -math.inf and _opens_another_form(row):
                raise SourceError(
                    f"{cause}; --follow takes a log in the generic form, with one event a line"
                ) from error
            self.skipped += 1
            self.problem = f"{self.skipped} of its lines could not be read, the last since {cause}"
            note(f"skipped, since {cause}")
            return None
        return event

    def _read(self) -> bytes | None:
        try:
            return self.read()
        except RestartedError as error:
            self.problem = str(error)
            return None

    def _rows(self) -> Iterator[str | None]:
        """Each whole line, and None while there is none."""
        head, pending, decoder, heard_at = b"", "", None, time.monotonic()
        is_taken = False  # whether the line was used before its line end came
        while (data := self._read()) is not None:
            if not data:
                if time.monotonic() - heard_at > self.patience:
                    note(f"The log has not grown for {self.patience:g} s, so the cast ends.")
                    break
                yield None
                continue
            heard_at = time.monotonic()
            if decoder is None:
                if len(data := (head := head + data)) < 4:
                    continue
                decoder = codecs.getincrementaldecoder(json.detect_encoding(head))("replace")
            *rows, pending = re.split(r"\r\n?|\n", pending + decoder.decode(data))
            if rows and is_taken and not rows[0].strip():
                del rows[0]
            yield from rows
            if is_taken := _is_whole(pending):
                yield pending
                pending = ""
            elif len(pending) > LONGEST_LINE:
                raise SourceError(f"a line is past the limit of {LONGEST_LINE:,} characters")
        if pending.strip():
            yield pending


def _is_ending(event: Event) -> bool:
    is_bare_end = noun_of(event) == "end" and not (
        event.subject or event.players or event.attributes
    )
    return is_bare_end or bool(_ENDING.fullmatch(noun_of(event)))


def _opens_another_form(row: str) -> bool:
    """Such as an array, or another game's log. A line that was cut off is neither."""
    text = row.strip()
    is_table = text[0] != "{" and bool(re.search(r"(?i)\btime\b.*[,;\t]|[,;\t].*\btime\b", text))
    return (
        is_table or text == "{" or text[0] == "[" or (_is_whole(text) and not is_meant_as_log(text))
    )


def _is_whole(row: str) -> bool:
    try:
        return row.rstrip().endswith("}") and isinstance(json.loads(row), dict)
    except ValueError, RecursionError:
        return False
