"""Whether two sources hold the same material, judged by their marks alone.

A copy agrees at one offset throughout a stretch, and that stretch is most of the shorter source.
An intro, an outro or a stock phrase agrees too, but not for that long.
"""

import math
from collections import Counter
from collections.abc import Set
from typing import NamedTuple

import numpy as np

from lpc.files.text import clock
from lpc.ingestion.duplicates.marks import Array, Marks
from lpc.ingestion.duplicates.motion import LEAST_COSINE, common_stretch

# The share of the shorter source that must agree. Logs get no new intro, so more of them must.
LEAST_COVER, LEAST_EVENT_COVER = 0.7, 0.8
# By its share of the longer one's length, the shorter is a whole copy, a part, or a mere clip.
WHOLE, PART = 0.75, 0.4
LONGER_THAN_ANY_INTRO = 600
# A stretch of fewer seconds may be the intro of two short episodes, unless it is nearly all of one.
LONGER_THAN_MOST_INTROS, NEARLY_ALL = 120, 0.85
# A long silence or still picture is left out of a source's length, down to this many seconds.
LEAST_BUSY_SECONDS = 180
# Agreement must be this hard to come by through chance.
LEAST_BITS, PHRASE_BITS = 30, 1.5

SPEECH_SLACK = 4  # in seconds, since lines only roughly time their words
LEAST_PHRASE_SHARE, LONGEST_GAP = 0.4, 0.15
PHRASES_IN_A_SILENCE = 4

LEAST_LIVELY, LEAST_LIVELY_STEPS, LONGEST_STILL = 0.5, 8, 0.25
CERTAINTY = 4.0

ENDING_EVENTS, LEAST_ENDING_SHARE = 5, 0.8


class Likeness(NamedTuple):
    reason: str
    lengths: tuple[float, float]
    # What agrees, as hashes with their bits. None if it cannot be chance or a stock phrase.
    evidence: dict[int, float] | None = None

    @property
    def is_whole(self) -> bool:
        return min(self.lengths) >= WHOLE * max(self.lengths)

    def holds_without(self, stock: Set[int]) -> bool:
        if self.evidence is None:
            return True
        return sum(bits for key, bits in self.evidence.items() if key not in stock) >= LEAST_BITS


def of_pictures(one: Marks, other: Marks) -> Likeness | None:
    if min(len(one.track), len(other.track)) <= LEAST_LIVELY_STEPS:
        return None
    lengths = one.step * (len(one.track) - 1), other.step * (len(other.track) - 1)
    if not _are_comparable(lengths, min(lengths)):
        return None
    offset, step, cosines, weights = common_stretch(one, other)
    seconds, lively = min(len(cosines) * step, *lengths), weights.sum()
    agreeing = (cosines > LEAST_COSINE) * weights
    gaps = step * np.diff(np.flatnonzero(agreeing > 0.5))
    still = gaps[gaps > LONGEST_STILL * min(lengths)].sum()
    if (
        not _is_most(seconds - still, min(lengths), still)
        or _may_be_intro(seconds, min(lengths))
        or lively < max(LEAST_LIVELY_STEPS, LEAST_LIVELY * min(lengths) / step)
        # The fewer the steps, the closer they must agree.
        or cosines @ weights / lively < math.tanh(CERTAINTY / math.sqrt(lively))
    ):
        return None
    return Likeness(_reason(agreeing.sum() / lively, "pictures", seconds, offset), lengths)


def of_speech(one: Marks, other: Marks) -> Likeness | None:
    """Compares speech against the recordings' whole lengths, since an intro may be all of it."""
    here, there = _shared(one.phrases, other.phrases)
    if len(here) * PHRASE_BITS < LEAST_BITS:
        return None
    shifts = there["time"] - here["time"]
    offset = float(np.median(shifts))
    agrees = np.abs(shifts - offset) <= SPEECH_SLACK
    times = np.sort((here["time"] + there["time"] - offset)[agrees] / 2)
    # A source keeps only its lowest hashes, so compare up to the lower of the two cut-offs.
    full = (m.phrases["hash"][-1] for m in (one, other) if not m.has_all_phrases)
    highest = min(full, default=math.inf)
    said = np.sort(
        np.concatenate(
            [
                marks.phrases["time"][marks.phrases["hash"] <= highest] - shift
                for marks, shift in ((one, 0), (other, offset))
            ]
        )
    )
    lengths = one.end - one.start, other.end - other.start
    gaps = np.diff(times)
    # Even in a copy, the fewer the marks, the longer the gaps between them.
    is_long = gaps > min(lengths) * max(LONGEST_GAP, 6 / max(1, len(times)))
    between = np.searchsorted(said, times[1:] - SPEECH_SLACK)
    between -= np.searchsorted(said, times[:-1] + SPEECH_SLACK)
    # A long silence counts for nothing, but only other words end a stretch.
    is_break = is_long & (between > PHRASES_IN_A_SILENCE)
    stretches = np.cumsum(is_break)
    covers = np.bincount(stretches, gaps * ~is_long, minlength=1)
    seconds = float(covers.max())
    silent = gaps[is_long & ~is_break].sum()
    if not _is_most(seconds, min(lengths), silent) or not _are_comparable(lengths, seconds):
        return None
    kept = np.flatnonzero(stretches == covers.argmax())
    first, last = times[kept[0]], times[kept[-1] + 1]
    count = int(np.count_nonzero((said >= first) & (said <= last)))
    share = min(1, 2 * (len(kept) + 1) / max(1, count))
    if share < LEAST_PHRASE_SHARE or _may_be_intro(last - first, min(lengths)):
        return None
    evidence = dict.fromkeys(here["hash"][agrees].tolist(), PHRASE_BITS)
    return Likeness(_reason(share, "phrases", last - first, offset), lengths, evidence)


def of_events(one: Marks, other: Marks) -> Likeness | None:
    """Compares two logs by their game clocks, ignoring the players' names."""
    full = (marks.events["hash"][-1] for marks in (one, other) if not marks.has_all_events)
    highest = int(min(full, default=2**32))
    logs = [{e[0]: e for e in marks.events.tolist() if e[0] <= highest} for marks in (one, other)]
    lengths = len(logs[0]), len(logs[1])
    pairs = [(event, logs[1][key]) for key, event in logs[0].items() if key in logs[1]]
    if len(pairs) < max(1, LEAST_EVENT_COVER * min(lengths)):
        return None
    names: dict[int, int] = {}
    for (name, other_name), _ in Counter((a[3], b[3]) for a, b in pairs).most_common():
        if name not in names and other_name not in names.values():
            names[name] = other_name
    pairs = [(a, b) for a, b in pairs if names.get(a[3]) == b[3]]
    share = len(pairs) / min(lengths)
    clocks = [event[1] for event, _ in pairs]
    seconds = max(clocks) - min(clocks)
    if share < LEAST_EVENT_COVER or not _are_comparable(lengths, seconds):
        return None
    # Logs that share only a scripted opening part ways before either ends.
    agreeing = {event[0] for event, _ in pairs}
    count = max(ENDING_EVENTS, min(lengths) // 10)
    endings = (sorted(log.values(), key=lambda event: event[1])[-count:] for log in logs)
    if all(sum(e[0] in agreeing for e in end) < LEAST_ENDING_SHARE * len(end) for end in endings):
        return None
    # Allowing an edit at any place makes a chance match likelier.
    cost = math.log2(math.comb(min(lengths), len(pairs))) / len(pairs)
    evidence = {max(a[2], b[2]): min(a[4], b[4]) - cost for a, b in pairs}
    reason = f"{share:.0%} of their events agree over {clock(round(seconds))} of the game's clock"
    return Likeness(reason, lengths, evidence)


def _is_most(seconds: float, length: float, idle: float) -> bool:
    return seconds > LEAST_COVER * min(length, max(length - idle, LEAST_BUSY_SECONDS))


def _may_be_intro(seconds: float, length: float) -> bool:
    return seconds < min(LONGER_THAN_MOST_INTROS, NEARLY_ALL * length)


def _are_comparable(lengths: tuple[float, float], seconds: float) -> bool:
    """False if one is so short that it could be merely the other's intro."""
    return min(lengths) > 0 and (
        min(lengths) >= PART * max(lengths) or seconds >= LONGER_THAN_ANY_INTRO
    )


def _shared(one: Array, other: Array) -> tuple[Array, Array]:
    _, here, there = np.intersect1d(one["hash"], other["hash"], True, True)
    return one[here], other[there]


def _reason(share: float, what: str, seconds: float, offset: float) -> str:
    agree = f"{share:.0%} of their {what} agree over {clock(round(seconds))}"
    return f"{agree}, at an offset of {abs(offset):.0f} s"
