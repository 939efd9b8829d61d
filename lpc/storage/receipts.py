"""Writing into a folder that the user shares. A receipt marks each file as generated.

Generated subtitles take the names that people's subtitles have. So a file is replaced only if
it is exactly what lpc last wrote there, about the same subject.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from lpc.errors import UsageError
from lpc.files.location import COPY_BYTES, Location
from lpc.records import Source, SourceRow, digest


class Subject(NamedTuple):
    """The source or run that a file is about. It may be edited, or be moved."""

    path: str = ""
    content: str | None = None
    recipe: str | None = None  # a hash of all that the file was made from, if it is whole
    system: str | None = None  # the model whose words it holds

    @classmethod
    def of(cls, source: Source | SourceRow) -> Subject:
        return cls(source.path, source.content and digest(source.content, source.period))

    def includes(self, earlier: Subject) -> bool:
        if earlier.path in ("", self.path):
            return True
        if earlier.content and self.content:
            return earlier.content == self.content
        return Location(earlier.path).is_gone()


NO_SUBJECT = Subject()


def receipt_for(file: Location) -> Location:
    return file.parent / ".lpc" / f"{file.name}.receipt"


def _hash(file: Location) -> str:
    hashed = hashlib.sha256()
    with file.open() as stream:
        while chunk := stream.read(COPY_BYTES):
            hashed.update(chunk)
    return hashed.hexdigest()


def _receipted_hash(file: Location) -> str | None:
    """The file's hash, if its receipt lists it. None means that lpc did not write this content."""
    receipt = receipt_for(file)
    if receipt.exists() and (hashed := _hash(file)) in receipt.read_json()["hashes"]:
        return hashed
    return None


def subject_of(file: Location) -> Subject:
    receipt = receipt_for(file).read_json() if receipt_for(file).exists() else {"subject": ""}
    return Subject(receipt["subject"], receipt.get("content"), system=receipt.get("system"))


def was_made_by(file: Location, recipe: str) -> bool:
    """Whether the file is there, unedited, and was made by this recipe."""
    if not (file.exists() and receipt_for(file).exists()):
        return False
    receipt = receipt_for(file).read_json()
    return bool(receipt.get("recipe") == recipe and receipt["hashes"][-1] == _hash(file))


def set_aside(file: Location) -> None:
    """Moves an outdated file out of the way, since it may hold a user's edits."""
    stem, _, suffix = file.name.rpartition(".")
    file.move_to(file.parent / "earlier" / f"{stem}-{_hash(file)[:8]}.{suffix}")


def withdraw(folder: Location) -> None:
    """Deletes what lpc wrote there, and sets aside what has been edited since."""
    for file in folder.files():
        if is_generated(file):
            file.delete()
        elif receipt_for(file).exists():
            set_aside(file)
        receipt_for(file).delete()


def is_generated(file: Location) -> bool:
    return _receipted_hash(file) is not None


def require_replaceable(file: Location, subject: Subject = NO_SUBJECT) -> str | None:
    """Returns the hash of what would be replaced, if anything would."""
    if not file.exists():
        return None
    advice = "move it, or choose another folder"
    if (hashed := _receipted_hash(file)) is None:
        raise UsageError(f"{file} is not lpc's own, or has been edited; {advice}")
    if not subject.includes(other := subject_of(file)):
        raise UsageError(f"{file} was written for {other.path}; {advice}")
    return hashed


@contextmanager
def writing_with_receipt(file: Location, subject: Subject = NO_SUBJECT) -> Iterator[str]:
    """Yields a local path to write."""
    old = require_replaceable(file, subject)
    with file.writing() as draft:
        yield draft
        # The receipt covers the old content too, in case the job dies between the two writes.
        write_receipt(file, [hashed for hashed in (old, _hash(Location(draft))) if hashed], subject)


def write_receipt(file: Location, hashes: list[str], subject: Subject) -> None:
    about = {"subject": subject.path, "content": subject.content, "recipe": subject.recipe}
    receipt_for(file).write_json(about | {"system": subject.system, "hashes": hashes})


def write_with_receipt(file: Location, data: bytes, subject: Subject = NO_SUBJECT) -> None:
    with writing_with_receipt(file, subject) as draft:
        Path(draft).write_bytes(data)
