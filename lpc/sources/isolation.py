"""Runs a decoder in a child process, so that its crash or hang costs only one source.

The process is kept between sources, since starting it takes longer than decoding a short clip.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from queue import Empty, Queue, ShutDown
from typing import IO, Any

from lpc.errors import LpcError, SetupError, SourceError, cause_of

START_SECONDS = 300
QUEUED_ITEMS, LENGTH_BYTES = 8, 8

_idle: list[Child] = []


class Crash(SourceError):
    pass


class Child:
    """Talks over the process's standard input and output, which every platform has."""

    def __init__(self) -> None:
        # Not multiprocessing's processes: a fork is unsafe in a Ray worker, and a spawn would
        # run the user's script again.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        )
        self.received: Queue[Any] = Queue(QUEUED_ITEMS)
        # A pipe cannot be read with a time limit on Windows, and a queue can.
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as pipe, suppress(ShutDown):
            _forward(pipe, self.received.put)
            self.received.shutdown()

    def results(self, call: tuple[Any, ...], patience: float) -> Iterator[Any]:
        assert self.process.stdin
        try:
            _send(self.process.stdin, call)
            self._receive(START_SECONDS)  # imports on a busy machine are no fault of the source
            while (item := self._receive(patience)) is not None:
                yield item
        except ShutDown, OSError:
            status = self.process.wait()
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            raise Crash(f"it crashed the decoder ({cause})") from None

    def _receive(self, seconds: float) -> Any:
        try:
            return pickle.loads(self.received.get(timeout=seconds))
        except Empty:
            raise SourceError(f"the decoder hung: it gave no frame for {seconds:g} s") from None

    def end(self) -> None:
        assert self.process.stdin
        self.process.kill()
        self.process.wait()
        self.received.shutdown(immediate=True)
        with suppress(OSError):
            self.process.stdin.close()


def _send(pipe: IO[bytes], item: Any) -> None:
    message = pickle.dumps(item)
    pipe.write(len(message).to_bytes(LENGTH_BYTES) + message)
    pipe.flush()


def _forward(pipe: IO[bytes], put: Callable[[bytes], None]) -> None:
    """Passes on each whole message, until the other process closes the pipe."""
    while (length := int.from_bytes(pipe.read(LENGTH_BYTES))) > 0:
        if len(message := pipe.read(length)) < length:
            return
        put(message)


def isolated[T](
    generator: Callable[..., Iterator[T]], *arguments: Any, patience: float
) -> Iterator[T]:
    """What `generator(*arguments)` yields. It may take `patience` seconds over each item."""
    given = 0
    try:
        for item in _attempt((generator, arguments), patience):
            given += 1
            yield item
    except Crash:  # a node that is short of memory, or going down, kills innocent processes
        yield from islice(_attempt((generator, arguments), patience), given, None)


def _attempt(call: tuple[Any, ...], patience: float) -> Iterator[Any]:
    try:
        child = _idle.pop()
    except IndexError:
        child = Child()
    failure = None
    try:
        for item in child.results(call, patience):
            if isinstance(item, LpcError):
                failure = item
            else:
                yield item
    except BaseException:
        child.end()
        raise
    _idle.append(child)
    if failure:
        raise failure


def _serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not pass for a reply
    calls = Queue[bytes]()

    def end_with_parent() -> None:
        _forward(sys.stdin.buffer, calls.put)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    try:
        while True:
            generator, arguments = pickle.loads(calls.get())
            _send(replies, "started")
            try:
                for item in generator(*arguments):
                    _send(replies, item)
            except Exception as error:
                failure = error if isinstance(error, SetupError) else SourceError(cause_of(error))
                _send(replies, failure)
            _send(replies, None)
    except OSError:
        os._exit(0)
    except Exception:  # exit at once, since the thread above holds standard input's lock
        traceback.print_exc()
        os._exit(1)


if __name__ == "__main__":
    _serve()
