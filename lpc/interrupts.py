"""Ctrl-C stops a command, and a quick second one does not stop its clean-up."""

import atexit
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

CLEAN_UP_SECONDS = 10


@contextmanager
def noting_interrupts() -> Iterator[threading.Event]:
    interrupted, ignored_until = threading.Event(), 0.0

    def on_interrupt(*_: object) -> None:
        nonlocal ignored_until
        if time.monotonic() >= ignored_until:
            ignored_until = time.monotonic() + CLEAN_UP_SECONDS
            interrupted.set()
            raise KeyboardInterrupt

    before = signal.signal(signal.SIGINT, on_interrupt)
    try:
        yield interrupted
    finally:
        if interrupted.is_set():  # the process is about to end, which with torch takes a second
            atexit.register(signal.signal, signal.SIGINT, signal.SIG_IGN)
        else:
            signal.signal(signal.SIGINT, before)
