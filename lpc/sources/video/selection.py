"""Chooses the frames to keep from packet headers alone, and the packets that they depend on.

Decoding is nearly all the cost of sampling, and a frame depends only on what precedes it in its
group of pictures. So the packets after a group's last wanted frame are never decoded.
"""

import heapq
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

# No codec shows a frame more than this many frames out of its decoding order.
MAX_REORDER = 16
# Containers round timestamps, Matroska to a millisecond.
ROUNDING = 6e-4


@dataclass(slots=True)
class Packet:
    time: float
    keyframe: bool
    payload: Any = None
    shown: bool = True  # an edit list can hide frames that others depend on
    wanted: bool = False
    restart: bool = False  # packets before it were dropped, so the decoder must be reset


@dataclass(frozen=True)
class Sampler:
    """Cuts time into slots, and takes one frame from each."""

    fps: float
    exact: bool
    start: float = 0.0  # the frame at this time counts as on screen from zero
    first: int = 0  # the slots to sample, when a video is read in segments
    stop: float = math.inf

    def slot(self, time: float) -> int:
        if not self.exact:
            return math.floor(time * self.fps + 1e-9)
        # The first grid point at which this frame can be on screen.
        shown = math.ceil((time - ROUNDING) * self.fps) if time > self.start + ROUNDING else 0
        return max(shown, self.first)

    def prefers(self, later: Packet, earlier: Packet) -> bool:
        """Between two packets of a slot, given in decoding order."""
        if self.exact:
            return later.time > earlier.time
        return later.keyframe and not earlier.keyframe


def packets_to_decode(packets: Iterable[Packet], sampler: Sampler) -> Iterator[Packet]:
    """The packets that the wanted frames need, holding no more than one group of pictures."""
    unneeded: list[Packet] = []  # so far
    for packet, starts_group in _with_choices(packets, sampler):
        if starts_group and unneeded:
            unneeded.clear()
            packet.restart = True
        unneeded.append(packet)
        if packet.wanted:
            yield from unneeded
            unneeded.clear()


def _with_choices(packets: Iterable[Packet], sampler: Sampler) -> Iterator[tuple[Packet, bool]]:
    """Each packet with `wanted` settled, and whether decoding can start afresh at it."""
    waiting: deque[tuple[int, Packet]] = deque()
    chosen: dict[int, Packet] = {}
    recent: list[int] = []
    open_from = sampler.first  # no later packet can fall in a slot before this one

    def release() -> tuple[Packet, bool]:
        slot, packet = waiting.popleft()
        if chosen.get(slot) is packet:
            del chosen[slot]
        # In an open group, frames shown before the keyframe depend on the group before.
        fresh = packet.keyframe and not any(p.wanted and p.time < packet.time for _, p in waiting)
        return packet, fresh

    for packet in packets:
        slot = sampler.slot(packet.time)
        waiting.append((slot, packet))
        rival = chosen.get(slot)
        is_open = packet.shown and open_from <= slot < sampler.stop
        if is_open and (not rival or sampler.prefers(packet, rival)):
            if rival:
                rival.wanted = False
            packet.wanted = True
            chosen[slot] = packet
        heapq.heappush(recent, slot)
        if len(recent) > MAX_REORDER:
            open_from = max(open_from, heapq.heappop(recent))
        while waiting and waiting[0][0] < open_from:
            yield release()
        if open_from >= sampler.stop:
            break
    while waiting:
        yield release()


def held_on_grid[T](
    frames: Iterable[tuple[float, T]], sampler: Sampler, end: Callable[[], float]
) -> Iterator[tuple[float, T]]:
    """What is on screen at each grid point: a frame stays until the next, or the end."""
    point = 0
    held: T | None = None
    for time, frame in frames:
        slot = sampler.slot(time)
        if held is None:
            point, held = slot, frame
        while point < slot:
            yield point / sampler.fps, held
            point += 1
        held = frame
    while held is not None and point < sampler.stop and point / sampler.fps < end() - ROUNDING:
        yield point / sampler.fps, held
        point += 1
