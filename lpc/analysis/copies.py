"""Finds copies of a recording or a match, however they were encoded, trimmed or named.

A source keeps a few marks: hashes of its pictures, phrases or events, each with its time. Those
with the lowest hashes are kept, so two copies keep the same ones. Copies share many marks at one
offset in time, which a common menu screen or catchphrase does not give.
"""

import io
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from PIL import Image

from lpc.analysis.sayable import spelling
from lpc.records import Line

MARK = np.dtype([("hash", "<u4"), ("time", "<f4")])
MARKS_OF_A_KIND = 64
PHRASE_WORDS = 6
GRID = 6
# A mark that more sources have is an intro or a stock phrase.
MOST_SHARERS = 64
# Each sharer is paired with only this many of the next, which is enough to link them all.
NEIGHBOURS = 7
LEAST_SHARED, LEAST_SHARE = 4, 0.1
SLACK_SECONDS, MOMENT_SECONDS = 2, 4

Marks = Iterable[tuple[bytes, float]]


def picture_mark(jpeg: bytes) -> bytes:
    """Which cells of a coarse grid are brighter than the mean."""
    image = Image.open(io.BytesIO(jpeg))
    image.draft("L", (4 * GRID, 4 * GRID))
    cells = np.asarray(image.convert("L").resize((GRID, GRID), Image.Resampling.BOX), int)
    return np.packbits(cells > cells.mean()).tobytes()


def phrase_marks(lines: Iterable[Line]) -> Marks:
    words = [(word, line.start) for line in lines for word in spelling(line.text).split()]
    for first in range(len(words) - PHRASE_WORDS + 1):
        phrase = " ".join(word for word, _ in words[first : first + PHRASE_WORDS])
        yield phrase.encode(), words[first + PHRASE_WORDS // 2][1]


def sketch(*kinds: Marks) -> bytes:
    kept = []
    for marks in kinds:
        first_seen: dict[int, float] = {}
        for content, time in marks:
            first_seen.setdefault(zlib.crc32(content), time)
        kept += sorted(first_seen.items())[:MARKS_OF_A_KIND]
    return np.array(kept, MARK).tobytes()


def copies(sketches: Sequence[bytes]) -> Iterator[tuple[int, int]]:
    """Pairs of places. Every copy is linked to the others, though not always directly."""
    first_of: dict[bytes, int] = {}
    for place, own in enumerate(sketches):
        has_enough = len(own) >= LEAST_SHARED * MARK.itemsize
        if has_enough and first_of.setdefault(own, place) != place:
            yield first_of[own], place
    places = list(first_of.values())
    marks = np.frombuffer(b"".join(first_of), MARK)
    owners = np.repeat(np.arange(len(places)), [len(own) // MARK.itemsize for own in first_of])
    _, kinds, sharers = np.unique(marks["hash"], return_inverse=True, return_counts=True)
    is_telling = sharers[kinds] <= MOST_SHARERS
    sizes = np.bincount(owners[is_telling], minlength=len(places))
    useful = is_telling & (sharers[kinds] > 1)
    pairs, offsets, times = _shared(marks[useful], owners[useful], len(places))
    bounds = np.flatnonzero(np.diff(pairs, prepend=-1, append=-1))
    for first, stop in pairwise(bounds.tolist()):
        if stop - first >= LEAST_SHARED:
            one, other = divmod(int(pairs[first]), len(sizes))
            shifts = offsets[first:stop]
            reach = np.searchsorted(shifts, shifts + 2 * SLACK_SECONDS)
            best = int((reach - np.arange(len(shifts))).argmax())
            agreeing = times[first:stop][best : reach[best]]
            # One stock sentence gives several marks, but only one moment.
            moments = len(set(agreeing // MOMENT_SECONDS))
            least = LEAST_SHARE * min(sizes[one], sizes[other])
            if moments >= LEAST_SHARED and len(agreeing) >= least:
                yield places[one], places[other]


def _shared(marks: np.ndarray, owners: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
    """For each mark that two sources share, in order: the pair as one number, offset, and time."""
    kinds = marks["hash"]
    ranked = np.argsort(kinds, kind="stable")
    one, other = (
        np.concatenate(side)
        for side in zip(*((ranked[:-n], ranked[n:]) for n in range(1, NEIGHBOURS + 1)), strict=True)
    )
    same = kinds[one] == kinds[other]
    one, other = one[same], other[same]
    pairs, offsets = owners[one] * count + owners[other], marks["time"][other] - marks["time"][one]
    order = np.lexsort((offsets, pairs))
    return pairs[order], offsets[order], marks["time"][one][order]
