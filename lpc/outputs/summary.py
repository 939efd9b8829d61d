"""What the results of all commands share. `str()` of one is the summary that is printed."""

import html
from collections.abc import Iterator
from typing import Any, NamedTuple

from lpc.errors import escaped

LISTED_IN_SUMMARY = 10


def first_few(items: list[Any], rest: str = "") -> Iterator[str]:
    yield from map(str, items[:LISTED_IN_SUMMARY])
    if len(items) > LISTED_IN_SUMMARY:
        yield f"  and {len(items) - LISTED_IN_SUMMARY:,} more{rest}"


class Problem(NamedTuple):
    path: str
    cause: str
    partial: bool = False  # the rest of the source was kept

    def __str__(self) -> str:
        return f"  {'damaged' if self.partial else 'failed'}: {self.path}: {self.cause}"


class Result:
    @property
    def exit_status(self) -> int:
        return 3 if getattr(self, "problems", None) else 0

    def rows(self) -> Iterator[str]:
        raise NotImplementedError

    def __str__(self) -> str:
        return "\n".join(map(escaped, self.rows()))

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"
