"""What an event model hands to its evaluation."""

from typing import NamedTuple


class Written(NamedTuple):
    """Each list has an entry for each window of a match."""

    texts: list[str]
    unguarded: list[str] | None = None
    first_draft: list[str] | None = None  # not guarded, and not kept to a speaking pace
    narrated: list[tuple[int, int]] | None = None  # the narrator's lines, and all lines
