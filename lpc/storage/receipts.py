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


def is_own(file: Location) -> bool:
    receipt = receipt_for(file)
    return receipt.exists() and _hash(file) in receipt.read_json()["hashes"]


def require_replaceable(file: Location, subject: str = "") -> None:
    if not file.exists():
        return
    advice = "move it, or choose another folder"
    if not is_own(file):
        raise UsageError(f"{file} is not lpc's own, or has been edited; {advice}")
    if (other := receipt_for(file).read_json()["subject"]) != subject:
        raise UsageError(f"{file} was written for {other}; {advice}")


@contextmanager
def writing_own(file: Location, subject: str = "") -> Iterator[str]:
    """Yields a local path to write."""
    require_replaceable(file, subject)
    with file.writing() as draft:
        yield draft
        # The receipt covers the old content too, in case the job dies between the two writes.
        contents = [file, Location(draft)] if file.exists() else [Location(draft)]
        receipt_for(file).write_json({"subject": subject, "hashes": list(map(_hash, contents))})


def write_own(file: Location, data: bytes, subject: str = "") -> None:
    with writing_own(file, subject) as draft:
        Path(draft).write_bytes(data)
