"""Estimates the offset between a recording and a game's clock from when things are named.

Under the right offset, a name is spoken near an event of what it names far more often than the
density of those events would give. Each mention adds that log-likelihood ratio to each offset. A
pause or a cut changes the offset, so the best path through time is found, at a price for a change.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lpc.errors import SourceError
from lpc.limits import ALIGNMENT_CELLS
from lpc.records import Piece

# A name is spoken within this long of its event, if it is about one at all.
TOLERANCE_SECONDS = 2
SHARE_ABOUT_AN_EVENT = 0.4
DENSITY_SECONDS = 60
# Saying a name again and again is one mention.
REPEAT_SECONDS = 10
BLOCK_SECONDS = 30
# An offset this far from the best is a rival, and not part of the same peak.
RIVAL_SECONDS = 10
# An offset this close to the main one needs less evidence, since few are that close.
NEARBY_SECONDS = 120
# These three are in nats.
CHANGE_PRICE = 14.0
CLEAR_EVIDENCE = 16.0
CLEAR_MARGIN = 8.0

Times = Mapping[str, Sequence[float]]  # by what is named
Scores = NDArray[np.float64]  # of each offset, in one block of game time


class Alignment(NamedTuple):
    offset: float  # the best supported one
    pieces: list[Piece]
    evidence: float
    rival_evidence: float  # for the best path that keeps away from this one

    @property
    def is_clear(self) -> bool:
        return self.evidence >= max(CLEAR_EVIDENCE, self.rival_evidence + CLEAR_MARGIN)


def align(spoken: Times, happened: Times, restarts: Sequence[float] = ()) -> Alignment | None:
    """None if nothing that happened is ever named. At `restarts` the offset is sure to change."""
    shared = [name for name in spoken if happened.get(name) and spoken[name]]
    if not shared:
        return None
    mentions = {name: _whole_seconds(spoken[name], REPEAT_SECONDS) for name in shared}
    events = {name: _whole_seconds(happened[name]) for name in shared}
    first = min(times[0] for times in events.values()) - DENSITY_SECONDS
    clock = np.arange(first, max(times[-1] for times in events.values()) + DENSITY_SECONDS + 1)
    least = min(times[0] for times in mentions.values()) - clock[-1]
    offsets = np.arange(least, max(times[-1] for times in mentions.values()) - first + 1)

    # A block starts at each restart, so that a change of offset can fall exactly there.
    regular = np.arange(first, clock[-1] + 1, BLOCK_SECONDS)
    is_apart = (np.abs(np.subtract.outer(regular, restarts)) > BLOCK_SECONDS).all(1)
    within = [time for time in restarts if first < time < clock[-1]]
    starts = np.union1d(regular[is_apart | (regular == first)], within)
    if len(starts) * len(offsets) > ALIGNMENT_CELLS:
        raise SourceError("it and its recording are too long to align; give the `offset`")
    blocks = np.searchsorted(starts, clock, "right") - 1
    scores = np.zeros((blocks[-1] + 1, len(offsets)))
    for name in shared:
        ratios = _log_ratios(np.isin(clock, events[name]))
        for time in mentions[name]:
            scores[blocks, time - clock - least] += ratios

    prices = np.where(np.isin(starts, within), 0, CHANGE_PRICE)
    path, evidence = _best_path(scores, prices)
    changes = np.flatnonzero(np.diff(path, prepend=-1))
    support = np.add.reduceat(scores[np.arange(len(path)), path], changes)
    main = float(offsets[path[changes[support.argmax()]]])
    near = np.abs(np.subtract.outer(np.arange(len(offsets)), path[changes])).min(1) <= RIVAL_SECONDS
    pieces: list[Piece] = []
    for block, piece_support in zip(changes, support, strict=True):
        # Where the words fit at no offset, the path flees to any offset that says nothing.
        far = abs(offsets[path[block]] - main) > NEARBY_SECONDS
        heard = bool(piece_support >= (CLEAR_EVIDENCE if far else CLEAR_MARGIN))
        offset = float(offsets[path[block]]) if heard else pieces[-1].offset if pieces else main
        pieces.append(Piece(float(starts[block]), offset, heard))
    away = np.flatnonzero(~near)
    _, rival = _best_path((row[away] for row in scores), prices)  # with no copy of the matrix
    return Alignment(main, pieces, evidence, rival)


def _whole_seconds(times: Sequence[float], apart: int = 0) -> NDArray[np.int64]:
    ordered = np.sort(np.round(times).astype(np.int64))
    return ordered[np.diff(ordered, prepend=-np.inf) > apart]


def _log_ratios(happens: NDArray[np.bool_]) -> NDArray[np.float64]:
    """What a mention at each second of the game says for an offset, against chance."""

    def mean_within(values: ArrayLike, reach: int) -> NDArray[np.float64]:
        return np.convolve(np.asarray(values), np.full(2 * reach + 1, 1 / (2 * reach + 1)), "same")

    near = mean_within(np.minimum(1, mean_within(happens * 1e3, TOLERANCE_SECONDS)), 1)
    density = mean_within(near, DENSITY_SECONDS)
    lift = np.divide(near, density, out=np.ones_like(near), where=density > 1e-9)
    return np.log(1 - SHARE_ABOUT_AN_EVENT + SHARE_ABOUT_AN_EVENT * lift)


def _best_path(
    scores: Iterable[Scores], prices: NDArray[np.float64]
) -> tuple[NDArray[np.int64], float]:
    totals = np.zeros(1)  # widens to the first row
    leaders, changed = [], []
    for row, price in zip(scores, prices, strict=True):
        leaders.append(int(totals.argmax()))
        by_changing = totals.max() - price
        changed.append(by_changing > totals)
        totals = np.maximum(totals, by_changing) + row
    path = [int(totals.argmax())]
    for leader, changes in zip(leaders[:0:-1], changed[:0:-1], strict=True):
        path.append(leader if changes[path[-1]] else path[-1])
    return np.array(path[::-1]), float(totals.max())
