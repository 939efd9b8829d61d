"""Reads a user's text file, so that every fault in it is reported with the file's name."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

import orjson

from lpc.errors import SourceError
from lpc.files.location import Location

TOO_DEEP = "past the limit of about 1,000 levels"
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")


def parse_file[T](file: Location, parse: Callable[[str], T]) -> T:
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
            value = _loads(row)
        except RecursionError:
            raise SourceError(f"line {number} is nested {TOO_DEEP}") from None
        except ValueError as error:
            raise SourceError(f"line {number} is not JSON ({error})") from error
        if not isinstance(value, dict):
            raise SourceError(f"line {number} is not a JSON object")
        yield number, lower_keys(value)


def _loads(row: str) -> Any:
    try:
        return orjson.loads(row)
    except ValueError:  # Python's slower parser also takes NaN
        return json.loads(row)


def lower_keys(row: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in row.items()}


def parse_json(text: str) -> Any:
    try:
        return orjson.loads(text)
    except ValueError as error:
        if re.search("depth|recursion", str(error)):
            raise SourceError(f"it is nested {TOO_DEEP}") from None
        raise SourceError(f"it is not valid JSON, or is cut off ({error})") from error


def parse_seconds(typed: str) -> float:
    """`83.5`, `83,5`, `1:23.5` or `0:01:23`, with or without a sign."""
    text = typed.strip().replace("\u2212", "-")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise ValueError(f"{typed!r} could be thousands or decimals; write it without a comma")
    if not re.fullmatch(r"[-+]?(\d+:){0,2}(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d\d?)?", text, re.I):
        raise ValueError(f"{typed!r} is not a time; write seconds, m:ss or h:mm:ss")
    parts = text.lstrip("+-").replace(",", ".").split(":")
    seconds = sum(float(part) * 60**power for power, part in enumerate(reversed(parts)))
    return round(-seconds if text.startswith("-") else seconds, 6)


def clock(seconds: float) -> str:
    whole = max(0, int(seconds))  # an event can come before its recording starts
    hours, minutes = divmod(whole // 60, 60)
    return (f"{hours}:{minutes:02}" if hours else str(minutes)) + f":{whole % 60:02}"


def counted(number: int, noun: str) -> str:
    """As in "1 kill" and "2 passes"."""
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"


def printable(text: str) -> str:
    """One spelling of each accent, with no terminal codes or control characters."""
    return unicodedata.normalize("NFC", _CONTROL.sub("", text))
