"""Writing into a folder that the user shares. A receipt marks each file as lpc's own.

Generated subtitles take the names that people's own subtitles have. So a file is replaced only if
it is exactly what lpc last wrote there, about the same subject.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lpc.errors import UsageError
from lpc.storage.location import COPY_BYTES, Location


def receipt_for(file: Location) -> Location:
    return file.parent / ".lpc" / f"{file.name}.receipt"


def _hash(file: Location) -> str:
    hashed = hashlib.sha256()
    with file.open() as stream:
        while chunk := stream.read(COPY_BYTES):
            hashed.update(chunk)
    return hashed.hexdigest()


def _own_hash(file: Location) -> str | None:
    """Its hash, if its receipt has it."""
    receipt = receipt_for(file)
    if receipt.exists() and (hashed := _hash(file)) in receipt.read_json()["hashes"]:
        return hashed
    return None


def is_own(file: Location) -> bool:
    return _own_hash(file) is not None


def require_replaceable(file: Location, subject: str = "") -> str | None:
    """Returns the hash of what would be replaced, if anything would."""
    if not file.exists():
        return None
    advice = "move it, or choose another folder"
    if (hashed := _own_hash(file)) is None:
        raise UsageError(f"{file} is not lpc's own, or has been edited; {advice}")
    if (other := receipt_for(file).read_json()["subject"]) != subject:
        raise UsageError(f"{file} was written for {other}; {advice}")
    return hashed


@contextmanager
def writing_own(file: Location, subject: str = "") -> Iterator[str]:
    """Yields a local path to write."""
    old = require_replaceable(file, subject)
    with file.writing() as draft:
        yield draft
        # The receipt covers the old content too, in case the job dies between the two writes.
        hashes = [hashed for hashed in (old, _hash(Location(draft))) if hashed]
        receipt_for(file).write_json({"subject": subject, "hashes": hashes})


def write_own(file: Location, data: bytes, subject: str = "") -> None:
    with writing_own(file, subject) as draft:
        Path(draft).write_bytes(data)
