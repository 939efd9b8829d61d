"""Writing into a folder that the user shares. A receipt marks each file as lpc's own.

Generated subtitles take the names that people's own subtitles have. So a file is replaced only if
it is exactly what lpc last wrote there, about the same subject.
"""

import hashlib

from lpc.errors import UsageError
from lpc.storage.location import Location


def receipt_for(file: Location) -> Location:
    return file.parent / ".lpc" / f"{file.name}.receipt"


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def is_own(file: Location) -> bool:
    receipt = receipt_for(file)
    return receipt.exists() and _hash(file.read_bytes()) in receipt.read_json()["hashes"]


def require_replaceable(file: Location, subject: str = "") -> None:
    if not file.exists():
        return
    advice = "move it, or choose another folder"
    if not is_own(file):
        raise UsageError(f"{file} is not lpc's own, or has been edited; {advice}")
    if (other := receipt_for(file).read_json()["subject"]) != subject:
        raise UsageError(f"{file} was written for {other}; {advice}")


def write_own(file: Location, data: bytes, subject: str = "") -> None:
    require_replaceable(file, subject)
    # The receipt covers the old content too, in case the job dies between the two writes.
    contents = [file.read_bytes(), data] if file.exists() else [data]
    receipt_for(file).write_json({"subject": subject, "hashes": list(map(_hash, contents))})
    file.write_bytes(data)
