"""Works out which of a dataset's rows each source that was found is, if any.

What a file holds decides. Its path only tells a new version of a source from a new source.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, field
from functools import cache

from lpc.files.location import Location
from lpc.records import Source, SourceRow, same_content

Either = Source | SourceRow


@dataclass
class Incoming:
    """A source, with any identical ones that were found elsewhere."""

    source: Source
    copies: list[Source] = field(default_factory=list)
    row: SourceRow | None = None  # the dataset's row for it, or for an earlier version
    is_covered: bool = False  # that row has all that reading it would give


def companions(one: Either) -> Hashable:
    """The subtitles, details and other inputs that a source's rows depend on."""
    return one.period, one.subtitles_content, one.details_content, one.listed_offset, one.speech


def covers(whole: Either, part: Either) -> bool:
    """Whether `part` is `whole`, or is `whole` without some of its companions."""
    if whole.kind != part.kind or not same_content(whole, part):
        return False
    if whole.period != part.period:  # a copy of a log that a manifest has cut into periods
        return part.period is None and not part.manifest and whole.path != part.path
    lacks_offset = part.listed_offset is None and not part.manifest
    return (
        part.subtitles_content in (None, whole.subtitles_content)
        and part.details_content in (None, whole.details_content)
        and (part.listed_offset == whole.listed_offset or lacks_offset)
        and (part.speech in ("", whole.speech) or whole.subtitles_content is not None)
    )


class Matcher:
    def __init__(
        self, sources: list[Source], rows: Iterable[SourceRow], missing: Collection[str]
    ) -> None:
        self.by_content: defaultdict[str | None, list[SourceRow]] = defaultdict(list)
        self.by_path: defaultdict[str, list[SourceRow]] = defaultdict(list)
        for row in rows:
            if row.content:
                self.by_content[row.content].append(row)
            if row.source_id not in missing:
                self.by_path[row.path].append(row)
        self.sources, self.found = sources, {source.path: source for source in sources}
        self.is_gone = cache(Location.is_gone)
        self.claimed: set[str] = set()  # the rows whose content was found
        self.updated: set[str] = set()  # the rows that are to be read again

    def has_left(self, row: SourceRow) -> bool:
        """Whether the file at the row's path is gone, or now has other content."""
        if there := self.found.get(row.path):
            return None not in (there.content, row.content) and not same_content(there, row)
        return self.is_gone(Location(row.path))

    def candidates(self) -> list[Incoming]:
        """Matches sources to rows, one rule at a time, so that their order does not matter."""
        candidates = self._distinct()
        self._claim(candidates, True, lambda s, row: companions(s) == companions(row))
        self._claim(candidates, True, lambda s, row: s.path == row.path and covers(row, s))
        self._claim(candidates, False, lambda s, row: s.path == row.path and self._is_free(s, row))
        self._claim(candidates, True, lambda s, row: covers(row, s))
        self._claim(candidates, False, self._extends)
        self._claim(candidates, False, lambda s, row: self._is_free(s, row) and self.has_left(row))
        for incoming in candidates:
            if incoming.row is None:
                here = self.by_path[incoming.source.path]
                edited = (row for row in here if self._is_free(incoming.source, row))
                self._take(incoming, next(edited, None), False)
        return candidates

    def _distinct(self) -> list[Incoming]:
        alike = defaultdict(list)
        for source in self.sources:
            content = source.content or source.path
            alike[source.kind, content, source.checksum, companions(source)].append(source)

        def rank(source: Source) -> tuple[bool, ...]:
            here = self.by_path[source.path]
            return not any(same_content(row, source) for row in here), not here, not source.manifest

        ordered = (sorted(group, key=rank) if group[1:] else group for group in alike.values())
        return [Incoming(first, rest) for first, *rest in ordered]

    def _is_free(self, source: Source, row: SourceRow) -> bool:
        return row.period == source.period and row.source_id not in self.claimed

    def _extends(self, source: Source, row: SourceRow) -> bool:
        is_open = row.period == source.period and row.source_id not in self.updated
        return is_open and covers(source, row)

    def _claim(
        self,
        candidates: list[Incoming],
        is_covered: bool,
        rule: Callable[[Source, SourceRow], bool],
    ) -> None:
        for incoming in (open for open in candidates if open.row is None):
            source = incoming.source
            rows = [
                row
                for row in self.by_content[source.content]
                if row.kind == source.kind and same_content(row, source) and rule(source, row)
            ]
            nearest = min(rows, key=lambda row: row.path != source.path, default=None)
            self._take(incoming, nearest, is_covered)

    def _take(self, incoming: Incoming, row: SourceRow | None, is_covered: bool) -> None:
        if row:
            incoming.row, incoming.is_covered = row, is_covered
            self.claimed.add(row.source_id)
            if not is_covered:
                self.updated.add(row.source_id)
