"""Python's garbage collector, set up for a process that lpc owns."""

import atexit
import gc
import sys


def collect_rarely() -> None:
    """By default, collecting takes a quarter of the time to import torch, and to exit after it."""
    gc.set_threshold(20_000)
    atexit.register(_skip_last_collection)


def _skip_last_collection() -> None:
    if "triton" not in sys.modules:  # which would print its frozen objects as leaks
        gc.freeze()
