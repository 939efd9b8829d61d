"""Writing into a folder that the user shares. A receipt marks each file as lpc's own.

Generated subtitles take the names that people's own subtitles have. So a file is replaced only if
it is exactly what lpc last wrote there.
"""

import hashlib

from lpc.errors import UsageError
from lpc.storage.location import Location


def receipt_for(file: Location) -> Location:
    return file.parent / ".lpc" / f"{file.name}.sha256"


def require_replaceable(file: Location) -> list[str]:
    """Refuses a file that lpc did not write, or that was edited. Returns its hash, if it exists."""
    if not file.exists():
        return []
    current = hashlib.sha256(file.read_bytes()).hexdigest()
    receipt = receipt_for(file)
    if not receipt.exists() or current not in receipt.read_text().split():
        raise UsageError(
            f"{file} is not lpc's own, or has been edited; move it, or choose another folder"
        )
    return [current]


def write_own(file: Location, data: bytes) -> None:
    # The receipt covers the old content too, in case the job dies between the two writes.
    hashes = [*require_replaceable(file), hashlib.sha256(data).hexdigest()]
    receipt_for(file).write_bytes("\n".join(hashes).encode())
    file.write_bytes(data)
