"""The JSON file that describes a dataset or a run, and says which format it is in."""

from typing import Any

from lpc.errors import LpcError, UsageError
from lpc.storage.location import Location

FORMAT_VERSION = 1


def write_metadata(file: Location, values: dict[str, Any]) -> None:
    file.write_json({"format_version": FORMAT_VERSION, **values})


def read_metadata(file: Location, what: str) -> dict[str, Any]:
    try:
        values = file.read_json()
        version = values.pop("format_version")
    except (FileNotFoundError, NotADirectoryError):
        raise UsageError(f"{file.parent} is not {what}: it has no {file.name}") from None
    except (ValueError, KeyError, AttributeError, TypeError) as error:
        raise LpcError(f"{file} is damaged, or was not written by lpc") from error
    if version != FORMAT_VERSION:
        raise LpcError(f"{file} has format version {version}; upgrade lpc to open it")
    return dict(values)
