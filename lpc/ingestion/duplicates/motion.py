"""Lines up two picture tracks, and finds the stretch over which they change alike.

All footage of one game or menu looks alike, so only changes from step to step are compared.
"""

import math
from typing import NamedTuple

import numpy as np

from lpc.ingestion.duplicates.marks import BLUR, Array, Marks

# In grey levels. A smaller change is the noise of a still picture, and a larger one counts in full.
NOISE, CLEAR_CHANGE = 0.1, 0.4
LEAST_COSINE = 0.5


class Stretch(NamedTuple):
    offset: float
    step: float
    cosines: Array  # for each step, between the two changes
    weights: Array  # from 0 where both pictures are still, to 1


def common_stretch(one: Marks, other: Marks) -> Stretch:
    # Sorted, so that swapping the two tracks gives the same answer.
    fine, coarse = sorted((one, other), key=lambda marks: (marks.step, marks.track.tobytes()))
    ratio, last = coarse.step / fine.step, len(fine.track) - 1
    track, changes = fine.brightness(), _changes(coarse.brightness())
    if ratio > 1.2:
        track = _smoothed(track, BLUR * math.sqrt(ratio**2 - 1))
    shifts = _rough_shift(changes, track, ratio) + np.linspace(-0.25, 0.25, 5)
    places = (np.arange(len(coarse.track)) + shifts[:, None]) * ratio
    cosines, weights = _agreement(changes, _changes(_between(track, places)))
    best = int((cosines * weights).sum(axis=1).argmax())
    inside = np.abs(places[best] - last / 2) <= (last + 1) / 2
    cosines, weights = (values[best][inside[1:] & inside[:-1]] for values in (cosines, weights))
    run = _best_run((cosines - LEAST_COSINE) * weights)
    offset = fine.track_start - coarse.track_start + shifts[best] * coarse.step
    return Stretch(offset, coarse.step, cosines[run], weights[run])


def _rough_shift(changes: Array, track: Array, ratio: float) -> float:
    """Tries every half step. `ratio` is the number of the track's steps in one of `changes`."""
    starts = np.arange(0, len(track) - 1, ratio / 2)
    others = _changes(_between(track, starts[:, None] + [0, ratio]))[:, 0]
    here, there = (
        rows / np.maximum(_sizes(rows), CLEAR_CHANGE)[:, None] for rows in (changes, others)
    )
    least = -2 * len(here)
    halves = np.arange(len(there)) - 2 * np.arange(len(here))[:, None] - least
    return (int(np.bincount(halves.ravel(), (here @ there.T).ravel()).argmax()) + least) / 2


def _smoothed(track: Array, steps: float) -> Array:
    places = np.arange(len(track))
    weights = np.exp(-((places / steps) ** 2) / 2)[np.abs(places - places[:, None])]
    return weights @ track / weights.sum(axis=1, keepdims=True)


def _between(track: Array, places: Array) -> Array:
    places = places.clip(0, len(track) - 1)
    before = np.minimum(places.astype(int), len(track) - 2)
    share = (places - before)[..., None]
    return track[before] * (1 - share) + track[before + 1] * share


def _changes(track: Array) -> Array:
    """Each cell's change, less the whole picture's, since any two fades look alike."""
    changes = np.diff(track, axis=-2)
    return changes - changes.mean(axis=-1, keepdims=True)


def _sizes(changes: Array) -> Array:
    return np.sqrt((changes**2).mean(axis=-1))


def _agreement(one: Array, other: Array) -> tuple[Array, Array]:
    sizes = _sizes(one), _sizes(other)
    cosines = (one * other).mean(axis=-1) / (sizes[0] * sizes[1] + 1e-9)
    return cosines, np.interp(np.maximum(*sizes), (NOISE, CLEAR_CHANGE), (0, 1))


def _best_run(gains: Array) -> slice:
    """The run with the highest sum."""
    totals = np.concatenate([[0], np.cumsum(gains)])
    stop = int((totals - np.minimum.accumulate(totals)).argmax())
    return slice(int(totals[: stop + 1].argmin()), stop)
