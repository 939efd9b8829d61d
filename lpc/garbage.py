"""Python's garbage collector, set up for a process that lpc owns."""

import atexit
import gc
import os
import sys


def collect_rarely() -> None:
    """By default, collecting takes a quarter of the time to import torch, and to exit after it."""
    gc.set_threshold(20_000)
    atexit.register(_skip_last_collection)


def _skip_last_collection() -> None:
    gc.freeze()
    if "triton" in sys.modules:  # at exit, it would list its frozen objects as leaks
        sys.stderr.flush()
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
