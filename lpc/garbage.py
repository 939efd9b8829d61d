"""Python's garbage collector, set up for a process that lpc owns."""

import atexit
import gc


def collect_rarely() -> None:
    """By default, collecting takes a quarter of the time to import torch, and to exit after it."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
