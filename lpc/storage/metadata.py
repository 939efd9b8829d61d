"""The JSON file that describes a dataset or a run, and says which format it is in."""

import re
from typing import Any

from lpc.errors import LpcError, UsageError
from lpc.files.location import Location
from lpc.storage.receipts import set_aside

FORMAT_VERSION = 2


def write_metadata(file: Location, values: dict[str, Any]) -> None:
    file.write_json({"format_version": FORMAT_VERSION, **values})


def read_metadata(file: Location, what: str) -> dict[str, Any]:
    return read_versioned(file, what)[1]


def read_versioned(file: Location, what: str) -> tuple[int, dict[str, Any]]:
    try:
        values = file.read_json()
        version = values.pop("format_version")
    except FileNotFoundError, NotADirectoryError:
        raise UsageError(f"{file.parent} is not {what}: it has no {file.name}") from None
    except (ValueError, KeyError, AttributeError, TypeError) as error:
        raise LpcError(f"{file} is damaged, or was not written by lpc") from error
    if version not in range(1, FORMAT_VERSION + 1):
        raise LpcError(f"{file} has format version {version}; upgrade lpc to open it")
    return version, dict(values)


def is_taken(marker: Location, what: str) -> bool:
    """Whether its folder is already `what`. If it is not, it must be unused."""
    if marker.parent.is_folder() and marker.exists():
        return True
    marker.parent.require_unused(what)
    return False


def claim(
    folder: Location,
    purpose: str,
    reports: str,
    identity: dict[str, Any] | None = None,
    defaults: dict[str, Any] | None = None,
) -> None:
    """Takes a folder that is unused, or that was taken for the same purpose and `identity`.

    `reports` is a pattern for the paths of the files that are written with receipts.
    """
    marker, identity = folder / f"{purpose}.json", identity or {}
    if is_taken(marker, f"an lpc {purpose}"):
        version, recorded = read_versioned(marker, purpose)
        if changed := differences((defaults or {}) | recorded, identity):
            raise UsageError(f"{folder} holds another {purpose} ({changed}); use a new folder")
        if version > 1:
            return
        for file in folder.files(recursive=True):  # format 1 kept no receipts, so edits cannot show
            if re.fullmatch(reports, file.uri.removeprefix(f"{folder}/")):
                set_aside(file)
    write_metadata(marker, identity)


def differences(recorded: dict[str, Any], wanted: dict[str, Any]) -> str:
    """Names each value that differs. Empty when none does."""
    return ", ".join(
        f"{key} is {recorded.get(key)!r} there and {value!r} here"
        for key, value in wanted.items()
        if recorded.get(key) != value
    )
