"""Mends the clock of a fragmented MP4, as recorded from an HLS or DASH stream.

FFmpeg reads an MP4 in order of time, which a break upsets, so the breaks are found in its index.
"""

import heapq
import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import Any

import av
import numpy as np
from av.container import InputContainer

from lpc.sources.video.clock import JUMP_SECONDS, Clock, move


def has_broken_fragments(container: InputContainer) -> bool:
    picture: Any = container.format.name.startswith("mov") and container.streams.best("video")
    # Only a file that is not in fragments lists all of its frames in its header.
    if not picture or picture.frames >= len(entries := picture.index_entries):
        return False
    # With no sound to tell by, a gap may be a frozen picture.
    longest = int(JUMP_SECONDS / picture.time_base) if container.streams.audio else math.inf
    times = np.fromiter(map(attrgetter("timestamp"), entries), np.int64, len(entries))
    steps = np.diff(times)
    if np.all((steps >= 0) & (steps <= longest)):
        return False
    # An edit list also adds to the index, but by using frames again.
    return all(earlier.pos < later.pos for earlier, later in pairwise(entries))


@dataclass(slots=True)
class _Entry:
    """Stands in for a packet."""

    stream_index: int
    pos: int
    stated: int
    dts: int
    pts: None = None
    duration: None = None


def _entries(stream: Any) -> Iterator[_Entry]:
    return (_Entry(stream.index, e.pos, e.timestamp, e.timestamp) for e in stream.index_entries)


class FragmentClock(Clock):
    def __init__(self, container: InputContainer, picture: int, origin: float) -> None:
        super().__init__(container, picture, origin)
        # For each stream, the places in the file at which its shift changes, and the new shifts.
        self.shifts = {index: [(0, 0.0)] for index in self.tracks}
        entries = (_entries(container.streams[index]) for index in self.tracks)
        for entry in super().mended(heapq.merge(*entries, key=lambda entry: entry.pos)):
            shifts = self.shifts[entry.stream_index]
            shift = (entry.dts - entry.stated) * self.tracks[entry.stream_index].tick
            if shift != shifts[-1][1]:
                shifts.append((entry.pos, shift))

    def mended(self, packets: Iterator[Any]) -> Iterator[Any]:
        due: dict[int, int] = {}
        for packet in packets:
            index = packet.stream_index
            shifts = self.shifts.get(index, self.shifts[self.picture])
            since, shift = shifts[bisect_right(shifts, packet.pos or 0, key=lambda s: s[0]) - 1]
            # Where time goes back, FFmpeg marks packets to be dropped and withholds their `dts`.
            packet = _undiscarded(packet) if since and packet.is_discard else packet
            move(packet, round(shift / packet.time_base))
            if packet.dts is None and packet.pts is not None and index in due:
                packet.dts = min(due[index], packet.pts)
            if packet.dts is not None:
                due[index] = packet.dts + (packet.duration or 1)
            yield packet


def _undiscarded(packet: Any) -> Any:
    copy = av.Packet(bytes(packet))
    for field in ("stream", "time_base", "pts", "dts", "duration", "is_keyframe"):
        setattr(copy, field, getattr(packet, field))
    return copy
