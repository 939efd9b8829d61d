"""One writer at a time for a dataset. A job that dies gives its lock up by itself."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from filelock import FileLock, Timeout

from lpc.errors import LpcError
from lpc.progress import note
from lpc.storage.location import Location
from lpc.storage.s3 import s3_client

RENEW_SECONDS = 10.0
# A lease that has missed this many renewals belongs to a dead job.
MISSED_RENEWALS = 5
LOST_RACE = ("PreconditionFailed", "ConditionalRequestConflict")


@contextmanager
def exclusively(folder: Location) -> Iterator[None]:
    file = folder / ".lock"
    busy = LpcError(f"another job is writing to {folder}; let it finish first")
    if file.is_local:
        try:
            held = FileLock(file.path).acquire(blocking=False)
        except Timeout:
            raise busy from None
        with held:
            yield
    else:
        with _leased(file, busy):
            yield


@contextmanager
def _leased(file: Location, busy: LpcError) -> Iterator[None]:
    """S3 has no locks, so a conditional write takes a lease, and a thread keeps changing it."""
    from botocore.exceptions import BotoCoreError, ClientError

    client = s3_client()
    place = dict(zip(("Bucket", "Key"), file.path.split("/", 1), strict=True))

    def write(**condition: Any) -> str:
        try:
            return str(client.put_object(**place, Body=uuid.uuid4().hex, **condition)["ETag"])
        except ClientError as error:
            if error.response["Error"]["Code"] in LOST_RACE:
                raise busy from None
            raise LpcError(f"cannot write to {file.parent}: {error}") from None

    if file.exists():
        note(f"{file.parent} is locked; waiting to see whether that job is alive")
        seen = client.head_object(**place)["ETag"]
        for _ in range(MISSED_RENEWALS):  # by watching, since two machines' clocks may differ
            time.sleep(RENEW_SECONDS)
            if not file.exists() or client.head_object(**place)["ETag"] != seen:
                raise busy
        tag = write(IfMatch=seen)
    else:
        tag = write(IfNoneMatch="*")

    done = threading.Event()

    def renew() -> None:
        nonlocal tag
        while not done.wait(RENEW_SECONDS):
            with suppress(LpcError, BotoCoreError):
                tag = write(IfMatch=tag)

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        done.set()
        renewer.join()
        with suppress(ClientError):
            client.delete_object(**place, IfMatch=tag)
