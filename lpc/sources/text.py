"""Reads a user's text file, so that every fault in it is reported with the file's name."""

import json
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from lpc.errors import SourceError
from lpc.storage.location import Location

T = TypeVar("T")


def parse_file(file: Location, parse: Callable[[str], T]) -> T:
    try:
        text = file.read_text()
        if not text.strip():
            raise SourceError("the file is empty")
        return parse(text)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SourceError(f"{file.name}: line {line} is not UTF-8; save it as UTF-8") from error
    except SourceError as error:
        raise SourceError(f"{file.name}: {error}") from error


def json_lines(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of a JSON Lines file, with its line number and its keys in lower case."""
    for number, row in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if not row.strip():
            continue
        try:
            value = json.loads(row)
        except ValueError as error:
            raise SourceError(f"line {number} is not JSON ({error})") from error
        if not isinstance(value, dict):
            raise SourceError(f"line {number} is not a JSON object")
        yield number, {key.strip().lower(): item for key, item in value.items()}
