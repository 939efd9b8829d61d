"""One writer at a time for a dataset or a run. A job that dies gives its lock up by itself."""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

from filelock import FileLock, Timeout

from lpc.errors import LpcError
from lpc.files.location import Location
from lpc.files.s3 import bucket_and_key, s3_client
from lpc.progress import note

RENEW_SECONDS = 10.0
# A lease that has missed this many renewals belongs to a dead job.
MISSED_RENEWALS = 5
LOST_RACE = ("PreconditionFailed", "ConditionalRequestConflict", "412", "409")


@contextmanager
def exclusively(folder: Location) -> Iterator[Callable[[], None]]:
    """Yields a check, to be made before each write, that the lock is still held."""
    file = folder / ".lock"
    busy = LpcError(f"another job is writing to {folder}; let it finish first")
    if file.is_local:
        try:
            held = FileLock(file.path).acquire(blocking=False)
        except Timeout:
            raise busy from None
        with held:
            yield lambda: None
    else:
        folder.require_writable()
        with Lease(file, busy) as lease:
            yield lease.check


class Lease:
    """S3 has no locks, so a conditional write takes a lease, and a thread keeps changing it."""

    def __init__(self, file: Location, busy: LpcError) -> None:
        self.file, self.busy = file, busy
        self.place = bucket_and_key(file.path)
        self.owner = uuid.uuid4().hex
        self.renewing = threading.Lock()
        self.done = threading.Event()
        self.renewer = threading.Thread(target=self._keep, daemon=True)

    def __enter__(self) -> Self:
        _, seen = self._read()
        if seen:
            note(f"{self.file.parent} is locked; waiting to see whether that job is alive")
        # By watching, since two machines' clocks may differ.
        for _ in range(MISSED_RENEWALS if seen else 0):
            time.sleep(RENEW_SECONDS)
            if self._read()[1] != seen:
                raise self.busy
        self._write(**({"IfMatch": seen} if seen else {"IfNoneMatch": "*"}))
        self.renewer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.done.set()
        self.renewer.join()
        with suppress(LpcError, OSError):
            if self._read()[0].startswith(self.owner):
                self.file.delete()

    def check(self) -> None:
        """A job that was paused or cut off for long may have been taken for dead."""
        if time.time() - self.written > RENEW_SECONDS * MISSED_RENEWALS / 2:
            self._renew()

    def _keep(self) -> None:
        while not self.done.wait(RENEW_SECONDS):
            with suppress(LpcError):
                self._renew()

    def _renew(self) -> None:
        with self.renewing:
            mark, tag = self._read()
            if not mark.startswith(self.owner):
                raise self.busy
            self._write(IfMatch=tag)

    def _read(self) -> tuple[str, str | None]:
        """Its last writer's mark, and its tag."""
        found = self._call("head_object", ("404",))
        marks = {key.lower(): value for key, value in found["Metadata"].items()} if found else {}
        return marks.get("lease", ""), found and found["ETag"]

    def _write(self, **condition: Any) -> None:
        started, mark = time.time(), self.owner + uuid.uuid4().hex
        won = self._call("put_object", LOST_RACE, Body=mark, Metadata={"lease": mark}, **condition)
        # When an answer is lost, the retry loses the race against the first try.
        if not won and self._read()[0] != mark:
            raise self.busy
        self.written = started

    def _call(self, operation: str, expected: tuple[str, ...], **arguments: Any) -> Any:
        """None after one of the expected errors."""
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            return getattr(s3_client(), operation)(**self.place, **arguments)
        except (BotoCoreError, ClientError) as error:
            if isinstance(error, ClientError) and error.response["Error"]["Code"] in expected:
                return None
            raise LpcError(f"cannot lock {self.file.parent}: {error}") from None
