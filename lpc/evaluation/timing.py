"""Timing: F1 of the seconds in which a system speaks, against those in which people did."""

import math

import numpy as np
from numpy.typing import NDArray

from lpc.evaluation.accounts import Account
from lpc.evaluation.bootstrap import Totals


def timing_sums(account: Account, human: Account) -> Totals:
    """For each window, the two sides of F1 = 2 * both / (system + people)."""
    sums = []
    ours, theirs = _speaking(account), _speaking(human)
    first = account.scored.windows[0].start
    for window in account.scored.windows:
        span = slice(round(window.start - first), round(window.end - first))
        sums.append((2 * (ours[span] & theirs[span]).sum(), ours[span].sum() + theirs[span].sum()))
    return np.array(sums, float)


def _speaking(account: Account) -> NDArray[np.bool_]:
    """For each second from the first window on, whether a line is being spoken at its middle."""
    first, last = account.scored.windows[0].start, account.scored.windows[-1].end
    seconds = np.zeros(math.ceil(last - first), bool)
    for start, end, _ in account.lines:
        seconds[slice(*(max(0, math.ceil(at - first - 0.5)) for at in (start, end)))] = True
    return seconds
