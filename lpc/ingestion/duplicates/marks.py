"""A source's marks: a few kilobytes on its pictures, speech and events, to find its copies by.

Pictures, phrases and events are hashed. The lowest hashes are kept, so two copies keep the same
ones. Pictures also leave a track, since two encodings seldom have the very same frames sampled.
"""

import io
import math
import re
import struct
import zlib
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from PIL import Image

from lpc.language.sayable import SPACELESS, spelling

COLUMNS = {
    "lines": ["start", "end", "text"],
    "frames": ["time", "image"],
    "events": ["time", "clock", "type", "actor"],
}

Array = NDArray[Any]

MOST_BYTES = 4096
MOST_STEPS, MOST_PICTURES, MOST_EVENTS = 140, 192, 96
# A long transcript keeps more phrases if there is room, so that an episode within it has enough.
USUAL_PHRASES, WORDS_A_PHRASE = 128, 64
THUMBNAIL, GRID, FREQUENCIES = 16, 4, 5
# In steps. The blur lets a track be interpolated at the times of a trimmed copy's steps.
BLUR = 0.6
# In seconds. Two encodings have their frames sampled up to a second apart.
JITTER = 1.0
PHRASE_WORDS, CONTEXT_EVENTS = 5, 6
MOST_GAP_BITS = 8

HASH = np.dtype("<u4")
MARK = np.dtype([("hash", HASH), ("time", "<f4")])
# `hash` is of the clock and type, and `context` of the events that lead up to it as well.
EVENT_MARK = np.dtype([*MARK.descr, ("context", "<u4"), ("actor", "<u2"), ("bits", "<f2")])
# A change of brightness is kept as its square root times this, so that faint ones are not lost.
ROOT_SCALE = 7.9
STEP = np.dtype((np.int8, GRID * GRID))
# Format 1's marks cannot start like this: their bytes 4 to 8 were a float, and these are NaN.
_MAGIC = b"lpc\x01\xff\xff\xff\xff"
_HEADER = struct.Struct("<8s4f2?2BHB")
# In a script without spaces, each character stands for a word.
_WORD = re.compile(f"[{SPACELESS}]|[^ {SPACELESS}]+")


class Marks(NamedTuple):
    start: float  # of the whole recording
    end: float
    track_start: float
    step: float  # in seconds
    has_all_phrases: bool
    has_all_events: bool
    track: Array  # for each step, the change in each cell of a grid. See `brightness`.
    pictures: Array  # these three are in order of hash
    phrases: Array
    events: Array

    def brightness(self) -> Array:
        """Of each cell at each step, in grey levels above that at the first step."""
        roots = self.track / ROOT_SCALE
        return np.cumsum(roots * np.abs(roots), axis=0)


def is_current(marks: bytes) -> bool:
    return marks.startswith(_MAGIC)


def unpacked(marks: bytes) -> Marks:
    """Marks that are not current count as none."""
    marks = marks if is_current(marks) else _MAGIC.ljust(_HEADER.size, b"\0")
    _, *fields = _HEADER.unpack_from(marks)
    position = _HEADER.size
    for place, kind in enumerate((STEP, HASH, MARK, EVENT_MARK), -4):
        count = fields[place]
        fields[place] = np.frombuffer(marks, kind, count, position)
        position += count * kind.itemsize
    return Marks(*fields)


class Marker:
    """Takes a source's parts in order. How its rows are cut into parts makes no difference."""

    def __init__(self) -> None:
        self._rows: dict[str, dict[str, list[Any]]] = {
            table: {column: [] for column in columns} for table, columns in COLUMNS.items()
        }

    def add(self, table: str, rows: pa.Table) -> None:
        for column, kept in self._rows.get(table, {}).items():
            values = rows[column].to_pylist()
            kept += map(_thumbnail, values) if column == "image" else values

    def marks(self) -> bytes:
        lines, frames, events = (self._rows[table] for table in ("lines", "frames", "events"))
        times = np.array(frames["time"], float)
        pixels = np.frombuffer(b"".join(frames["image"]), np.uint8)
        thumbnails = pixels.reshape(-1, THUMBNAIL, THUMBNAIL)
        pictures = np.unique(np.array(_picture_hashes(thumbnails), HASH))[:MOST_PICTURES]
        happenings = _event_marks(events["clock"], events["type"], events["actor"])
        phrases = _phrase_marks(lines["start"], lines["end"], lines["text"])

        room = MOST_BYTES - _HEADER.size - pictures.nbytes - happenings.nbytes
        most_steps = min(MOST_STEPS, (room - phrases[:USUAL_PHRASES].nbytes) // STEP.itemsize)
        track_start, step, track = _track(times, thumbnails, most_steps)
        wanted = max(USUAL_PHRASES, len(phrases) // WORDS_A_PHRASE)
        kept = phrases[: min(wanted, (room - track.nbytes) // MARK.itemsize)]

        moments = [*lines["start"], *lines["end"], *frames["time"], *events["time"]] or [0]
        extent = min(moments), max(moments), track_start, step
        has_all = len(kept) == len(phrases), len(happenings) < MOST_EVENTS
        arrays = track, pictures, kept, happenings
        header = _HEADER.pack(_MAGIC, *extent, *has_all, *map(len, arrays))
        return header + b"".join(array.tobytes() for array in arrays)


def _blurred(times: Array, values: Array, at: Array, seconds: float) -> Array:
    """The mean of `values` around each time of `at`, under a Gaussian. `times` are in order."""
    means = np.empty((len(at), values.shape[1]))
    # With the nearest value on either side, in case none is within reach.
    firsts = np.maximum(np.searchsorted(times, at - 3 * seconds) - 1, 0)
    stops = np.searchsorted(times, at + 3 * seconds) + 1
    for row, (time, first, stop) in enumerate(zip(at, firsts, stops, strict=True)):
        distances = ((times[first:stop] - time) / seconds) ** 2 / 2
        weights = np.exp(distances.min() - distances)
        means[row] = weights @ values[first:stop] / weights.sum()
    return means


def _thumbnail(jpeg: bytes) -> bytes:
    image = Image.open(io.BytesIO(jpeg))
    image.draft("L", (2 * THUMBNAIL, 2 * THUMBNAIL))
    return image.convert("L").resize((THUMBNAIL, THUMBNAIL), Image.Resampling.BOX).tobytes()


def _track(times: Array, thumbnails: Array, most_steps: int) -> tuple[float, float, Array]:
    if len(times) < 2:
        return 0, 0, np.empty(0, STEP)
    side = THUMBNAIL // GRID
    cells = thumbnails.reshape(-1, GRID, side, GRID, side).mean((2, 4), np.float32)
    count = min(most_steps, len(times), 2 + int(times[-1] - times[0]))
    at, step = np.linspace(times[0], times[-1], count, retstep=True)
    track = _blurred(times, cells.reshape(len(times), -1), at, math.hypot(BLUR * step, JITTER))
    changes = np.diff(track, axis=0, prepend=track[:1])
    roots = np.sign(changes) * np.sqrt(np.abs(changes))
    return times[0], float(step), (ROOT_SCALE * roots).round().astype(np.int8)


def _picture_hashes(thumbnails: Array) -> list[int]:
    """Hashes the signs of the lowest frequencies, which brightness and contrast do not change."""
    angles = np.outer(range(FREQUENCIES), np.arange(THUMBNAIL) + 0.5) * np.pi / THUMBNAIL
    # Whole numbers, so that a flat picture has the same signs on every machine.
    waves = (64 * np.cos(angles)).round().astype(np.int32)
    signs = (waves @ thumbnails @ waves.T).reshape(-1, FREQUENCIES**2) > 0
    return [zlib.crc32(row.tobytes()) for row in np.packbits(signs, axis=1)]


def _phrase_marks(starts: list[float], ends: list[float], texts: list[str]) -> Array:
    """Phrases run across lines, and words are timed within them, so cues may be cut anywhere."""
    spoken = [_WORD.findall(spelling(text)) for text in texts]
    words = [word for line in spoken for word in line]
    counts = np.array([len(line) for line in spoken], int)
    lines = np.repeat(np.arange(len(counts)), counts)
    shares = (np.arange(len(words)) - (counts.cumsum() - counts)[lines] + 0.5) / counts[lines]
    times = np.array(starts)[lines] * (1 - shares) + np.array(ends)[lines] * shares
    phrases = zip(*(words[skip:] for skip in range(PHRASE_WORDS)), strict=False)
    hashes = [zlib.crc32(" ".join(phrase).encode()) for phrase in phrases]
    distinct, firsts = np.unique(np.array(hashes, HASH), return_index=True)
    marks = np.empty(len(distinct), MARK)
    marks["hash"], marks["time"] = distinct, times[firsts + PHRASE_WORDS // 2]
    return marks


def _event_marks(clocks: list[float], types: list[str], actors: list[str | None]) -> Array:
    """No hash has a name in it, since a log that lacks its details file has other names."""
    ticks = [round(1000 * clock) for clock in clocks]
    hashes = [_hash(tick, kind) for tick, kind in zip(ticks, types, strict=True)]
    distinct, places = np.unique(np.array(hashes, np.uint32), return_index=True)
    gaps = np.diff(ticks, prepend=ticks[:1]).tolist()
    unit, gap_counts = math.gcd(*gaps) or 1, Counter(gaps)
    information = [_Information(types), _Information(actors)]
    marks = []
    for value, place in zip(distinct[:MOST_EVENTS].tolist(), places.tolist(), strict=False):
        recent = slice(max(0, place + 1 - CONTEXT_EVENTS), place + 1)
        turns = list(map(actors[recent].index, actors[recent]))
        bits = sum(negative_log_likelihood.at(place) for negative_log_likelihood in information)
        # A regular clock tells nothing.
        if gap_counts[gaps[place]] <= 1 + len(gaps) // 20:
            bits += min(MOST_GAP_BITS, math.log2(max(1, gaps[place] / unit)))
        actor = _hash(actors[place]) >> 16
        marks.append((value, clocks[place], _hash(hashes[recent], turns), actor, bits))
    return np.array(marks, EVENT_MARK)


class _Information:
    """How surprising each value of a sequence is, in bits, given the sequence's usual values."""

    def __init__(self, values: Sequence[Hashable]) -> None:
        self.values = values
        self.counts = Counter(values)
        self.pairs = Counter(pairwise(values))

    def at(self, place: int) -> float:
        before, value = self.values[place - 1], self.values[place]
        share = self.counts[value] / len(self.values)
        if place and (together := self.pairs[before, value]) > 1:
            share = max(share, together / self.counts[before])
        return -math.log2(share)


def _hash(*values: object) -> int:
    # A checksum alone is linear, and would keep runs of neighbouring clocks.
    mixed = zlib.crc32(repr(values).encode()) * 0x9E3779B97F4A7C15
    return mixed >> 32 & 0xFFFFFFFF
