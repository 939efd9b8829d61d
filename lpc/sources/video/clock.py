"""Mends the clock of a recorded stream, which can restart or jump where its pieces were joined.

The limits are FFmpeg's. The picture goes on from where it stopped, and the sound moves with it.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from av.container import InputContainer
from av.format import Flags

# A break is a step back of more than this in one stream, or this long with nothing in any.
BACK_SECONDS, JUMP_SECONDS = 0.1, 10.0
# A stream with no packet for this long has paused, and may have missed a break.
PAUSE_SECONDS = 1.0
# Streams are interleaved loosely, so each comes to a break at a different place in the file.
LOOK_AHEAD_PACKETS = 500


def can_break(container: InputContainer) -> bool:
    """Whether it is a format for streams. In the others a gap may be a frozen picture."""
    return Flags.ts_discont in Flags(container.format.flags) or container.format.name == "flv"


@dataclass(slots=True)
class _Track:
    """How far a stream has come, in mended seconds."""

    tick: float
    is_picture: bool
    shift: float = 0.0
    last: float = -math.inf  # when its latest packet is decoded
    length: float = 0.0  # of that packet
    shown: float = -math.inf  # the latest time of presentation

    def advance(self, packet: Any, time: float) -> None:
        step = time - self.last
        if duration := packet.duration:
            self.length = duration * self.tick
        elif 0 < step <= PAUSE_SECONDS:
            self.length = step
        self.last = time
        if self.is_picture and (shown := time + self.delay(packet)) > self.shown:
            self.shown = shown

    def delay(self, packet: Any) -> float:
        """From decoding to presentation."""
        return 0.0 if (pts := packet.pts) is None else float((pts - packet.dts) * self.tick)

    def shift_to_go_on(self, packet: Any) -> float:
        """The least shift that puts this packet after those before it."""
        start = max(self.last, self.shown - self.delay(packet)) + (self.length or self.tick)
        # Sound is padded to whole packets, which must not push the picture on at every break.
        return float(start - packet.dts * self.tick - (0 if self.is_picture else BACK_SECONDS))


class Clock:
    def __init__(self, container: InputContainer, picture: int, origin: float) -> None:
        self.origin, self.picture = origin, picture
        self.guesses_pts = container.format.name == "mpeg"
        self.tracks = {
            stream.index: _Track(float(stream.time_base or 0), stream.index == picture)
            for stream in container.streams
            if stream.index == picture or stream.type == "audio"
        }
        self.first_break: float | None = None  # on the player's clock
        self.skipped = 0.0  # the most that any timestamp has been moved back
        self.ahead: deque[Any] = deque()
        self.planned: dict[int, float] = {}  # the shifts that start at packets ahead, by their ids

    def mended(self, packets: Iterator[Any]) -> Iterator[Any]:
        """The packets of a whole file, from its start, with their timestamps rewritten."""
        packets = map(_without_wild_guess, packets) if self.guesses_pts else packets
        for packet in packets:
            yield self._mend(packet, packets)
            while self.ahead:
                yield self._mend(self.ahead.popleft(), packets)

    def _mend(self, packet: Any, rest: Iterator[Any]) -> Any:
        track, dts = self.tracks.get(packet.stream_index), packet.dts
        if track is None or dts is None:  # such as subtitles, too sparse to tell a break by
            if shift := (track or self.tracks[self.picture]).shift:
                move(packet, round(shift / packet.time_base))
            return packet
        time = dts * track.tick
        if self.planned and id(packet) in self.planned:
            track.shift = self.planned.pop(id(packet))
        elif not -BACK_SECONDS <= time + track.shift - track.last <= PAUSE_SECONDS:
            if (known := self._known_shift(track, time)) is not None:
                track.shift = known
            else:
                self.ahead.extend(islice(rest, max(0, LOOK_AHEAD_PACKETS - len(self.ahead))))
                if (meant := self._time_of_stray(track, packet)) is None:
                    track.shift = self._new_shift(packet)
                else:
                    move(packet, round((meant - time) / track.tick))
                    time = meant
        track.advance(packet, time + track.shift)
        if track.shift:
            move(packet, round(track.shift / track.tick))
        return packet

    @property
    def _now(self) -> float:
        return max(self.origin, *(track.last for track in self.tracks.values()))

    def _known_shift(self, track: _Track, time: float) -> float | None:
        """Its present shift or that of a running stream, whichever fits best, if any does."""
        now = self._now
        running = (t for t in self.tracks.values() if now - t.last <= PAUSE_SECONDS)
        fitting = [
            other.shift
            for other in (track, *running)
            if track.last - BACK_SECONDS <= time + other.shift <= now + JUMP_SECONDS
        ]
        return min(fitting, key=lambda shift: abs(time + shift - now), default=None)

    def _time_of_stray(self, track: _Track, packet: Any) -> float | None:
        """Where a packet belongs if its stream goes on as before, and it alone is out of place."""
        later = (p for p in self.ahead if p.stream_index == packet.stream_index)
        after = next((p.dts * track.tick for p in later if p.dts is not None), math.inf)
        before = track.last - track.shift
        return (before + after) / 2 if 0 < after - before <= PAUSE_SECONDS else None

    def _new_shift(self, first: Any) -> float:
        """One shift for all the streams that break here, so that they stay in step."""
        now, leader = self._now, self.tracks[first.stream_index]
        after = first.dts * leader.tick
        broken = [(leader, first), *self._followers(first, now - leader.shift, after)]
        shift = max(track.shift_to_go_on(packet) for track, packet in broken)
        if shift + after < now - JUMP_SECONDS:  # a stream that is new, or had long been silent
            shift = now - after
        elif not any(track.is_picture for track, _ in broken):
            shift += BACK_SECONDS
        self.planned |= {id(packet): shift for _, packet in broken[1:]}
        self.skipped = max(self.skipped, -shift)
        if self.first_break is None:
            self.first_break = now - self.origin
        return shift

    def _followers(self, first: Any, before: float, after: float) -> Iterator[tuple[_Track, Any]]:
        """Each other stream as it will stand at this break, with its first packet after it."""
        waiting = {n: replace(t) for n, t in self.tracks.items() if n != first.stream_index}
        for packet in self.ahead:
            if packet.dts is None or (track := waiting.get(packet.stream_index)) is None:
                continue
            track.shift = self.planned.get(id(packet), track.shift)
            time = packet.dts * track.tick
            step = time + track.shift - track.last
            if 0 <= step <= PAUSE_SECONDS or (step > 0 and abs(time - before) < abs(time - after)):
                track.advance(packet, time + track.shift)
                continue
            del waiting[packet.stream_index]
            if abs(time - after) <= JUMP_SECONDS:  # or else this is a separate break
                yield track, packet


def _without_wild_guess(packet: Any) -> Any:
    """FFmpeg takes a missing time of presentation from a later packet, even one past a break."""
    if packet.pts is not None and packet.dts is not None:
        delay = (packet.pts - packet.dts) * packet.time_base
        packet.pts = packet.pts if 0 <= delay <= JUMP_SECONDS else packet.dts
    return packet


def move(packet: Any, ticks: int) -> None:
    if packet.pts is not None:
        packet.pts += ticks
    if packet.dts is not None:
        packet.dts += ticks
