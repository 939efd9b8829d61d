"""Follows a League game through the Live Client Data API of the game's client."""

import math
import re
import ssl
import time
from collections.abc import Iterator
from contextlib import closing
from urllib.parse import urlsplit

import httpx2
import orjson

from lpc.errors import SourceError, UsageError
from lpc.files.location import Location, PathLike
from lpc.games.league import live_client
from lpc.games.league.terms import GAME_END
from lpc.progress import note
from lpc.records import Event, Match
from lpc.sources.live.feed import Feed

ENDPOINT = "/liveclientdata/allgamedata"
POLL_SECONDS, TIMEOUT_SECONDS = 0.15, 2
FRAME_SECONDS = 30
# The clock of one game does not go back this far.
NEW_GAME_SECONDS, RUNNING_SECONDS = 30, 3
# A game may still be in its draft when the cast is started.
FIRST_ANSWER_SECONDS = 1800


class ClientFeed(Feed):
    default_patience = 120

    def __init__(self, url: str, certificate: PathLike | None, patience: float | None) -> None:
        super().__init__(patience)
        self.first_wait = patience or FIRST_ANSWER_SECONDS
        parts = urlsplit(url)
        if not re.fullmatch(r"(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d{1,5})?", parts.netloc):
            raise UsageError("the Live Client's URL must be like https://127.0.0.1:2999")
        prefix = parts.path.partition("/liveclientdata")[0].rstrip("/")
        self.url = f"{parts.scheme}://{parts.netloc}{prefix}{ENDPOINT}"
        # The client is on the user's machine or network, so no proxy is asked.
        self.http = httpx2.Client(
            verify=_trust(certificate), timeout=TIMEOUT_SECONDS, trust_env=False
        )
        self.absence: str | None = None

    def open(self) -> Match:
        deadline = time.monotonic() + self.first_wait
        while (match := self._poll()) is None:
            if time.monotonic() > deadline:
                raise SourceError(
                    f"{self.url} had no game for {self.first_wait:g} s: {self.absence}"
                )
            time.sleep(POLL_SECONDS)
        self.first = match
        return match

    def entries(self) -> Iterator[Event | float]:
        frames, told = self.first.context["frames"], set[tuple[object, ...]]()
        match: Match | None = self.first
        latest, reached, heard_at = -math.inf, -math.inf, time.monotonic()
        with closing(self.http):
            while time.monotonic() - heard_at <= self.patience:
                if match and self._is_another_game(match, reached):
                    self.problem = "another game started before this one was seen to end"
                    return
                if match:
                    heard_at = time.monotonic()
                    if match.end > reached:  # in a pause, lines that are waiting still come out
                        self.set_clock(reached := match.end)
                    (frame,) = match.context["frames"]
                    if frame[1] != frames[-1][1] or frame[0] - frames[-1][0] >= FRAME_SECONDS:
                        frames.append(frame)
                    # After a reconnection, the client numbers its events anew.
                    for event in sorted(match.events, key=lambda event: event.clock):
                        if (key := (*event[:-1], event.attributes.get("TurretKilled"))) not in told:
                            told.add(key)
                            yield event._replace(clock=(latest := max(latest, event.clock)))
                            if event.type == GAME_END:
                                return
                yield math.nextafter(reached, math.inf)
                time.sleep(POLL_SECONDS)
                match = self._poll()
        self.problem = (
            f"the client went away for {self.patience:g} s before the game was seen to end"
        )

    def _is_another_game(self, match: Match, reached: float) -> bool:
        # While a client reconnects, its clock is at zero.
        is_earlier = RUNNING_SECONDS < match.end < reached - NEW_GAME_SECONDS
        return is_earlier or {p.name for p in match.players} != {p.name for p in self.first.players}

    def _poll(self) -> Match | None:
        try:
            log = orjson.loads(self.http.get(self.url).raise_for_status().content)
            match = live_client.read(log) if log["allPlayers"] else None
            absence = None if match else "the game is loading"
        except httpx2.HTTPError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise UsageError(
                    f"the certificate of {self.url} is not trusted ({error}); give Riot's root "
                    "certificate, riotgames.pem, as --certificate"
                ) from error
            status = error.response.status_code if isinstance(error, httpx2.HTTPStatusError) else 0
            match, absence = None, f"it answers {status}" if status else "it does not answer"
        except LookupError, TypeError, ValueError:
            match, absence = None, "its answer is not a game's data"
        if absence and not self.absence:
            note(f"Waiting for {self.url}: {absence}.")
        self.absence = absence
        return match


def _trust(certificate: PathLike | None) -> ssl.SSLContext:
    """Not Python's default context, whose strict checks Riot's old root does not pass."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        if certificate is None:
            context.load_default_certs()
        else:
            with Location.of(certificate).as_local() as path:
                context.load_verify_locations(path)
    except OSError as error:
        raise UsageError(
            f"--certificate {certificate} is not a PEM certificate file ({error})"
        ) from error
    return context
