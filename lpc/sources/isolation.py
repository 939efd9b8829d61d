"""Runs a decoder in a child process, so that its crash or hang costs only one source.

The process is kept between sources, since starting it takes longer than decoding a short clip.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from itertools import islice
from multiprocessing.connection import Connection, Pipe
from typing import Any

from lpc.errors import LpcError, SetupError, SourceError, cause_of

START_SECONDS = 300

_idle: list[Child] = []


class Crash(SourceError):
    pass


class Child:
    def __init__(self) -> None:
        self.pipe, theirs = Pipe()
        # Not multiprocessing's processes: a fork is unsafe in a Ray worker, and a spawn would
        # run the user's script again.
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            )

    def results(self, call: tuple[Any, ...], patience: float) -> Iterator[Any]:
        try:
            self.pipe.send(call)
            self._receive(START_SECONDS)  # imports on a busy machine are no fault of the source
            while (item := self._receive(patience)) is not None:
                yield item
        except EOFError, ConnectionError:
            status = self.process.wait()
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            raise Crash(f"it crashed the decoder ({cause})") from None

    def _receive(self, seconds: float) -> Any:
        if not self.pipe.poll(seconds):
            raise SourceError(f"the decoder hung: it gave no frame for {seconds:g} s")
        return self.pipe.recv()

    def end(self) -> None:
        with self.process, self.pipe:
            self.process.kill()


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


def _serve(pipe: Connection) -> None:
    def end_with_parent() -> None:
        os.read(0, 1)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    try:
        while True:
            generator, arguments = pipe.recv()
            pipe.send("started")
            try:
                for item in generator(*arguments):
                    pipe.send(item)
            except Exception as error:
                pipe.send(error if isinstance(error, SetupError) else SourceError(cause_of(error)))
            pipe.send(None)
    except EOFError, ConnectionError:
        os._exit(0)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
