"""Compares the sources that were found with what a dataset holds, and decides what to read."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache
from typing import Any

from lpc.errors import UsageError
from lpc.records import Source, SourceRow, Split
from lpc.sources.names import title_of
from lpc.sources.reader import Outcome
from lpc.sources.splits import assign_by_kind, member_of
from lpc.storage.location import Location

STORED_FRAME_BYTES = 30_000  # roughly; it only weighs progress and tasks


@dataclass(frozen=True)
class IngestPlan:
    todo: list[Source]
    finished: list[SourceRow]
    groups: dict[str, str]  # by source id
    splits: dict[str, Split]  # by group
    fixed: set[str]  # groups whose split may no longer change
    absorbed: dict[str, list[SourceRow]]  # source id -> the rows that it replaces
    spaces: Mapping[str, str]
    intact: dict[str, SourceRow]  # good rows, which a failure to read them again must not cost

    def work_for(self, source: Source) -> str:
        if source.earlier:
            return "embed again" if source.only_embeds else "pair again, with no decoding"
        return "read again" if source.id in self.intact else "read"

    def row(self, source: Source, outcome: Outcome) -> SourceRow:
        if source.earlier and source.only_embeds:
            failure: Any = {"status": "failed", "error": outcome.error} if outcome.failed else {}
            return replace(source.earlier, **{**failure, **self.spaces})
        counts: dict[str, Any] = asdict(outcome) | {
            "game": source.game or outcome.game,
            "lines": 0,
            **self.spaces,
        }
        copied = [
            "path",
            "name",
            "kind",
            "subtitles",
            "details",
            "manifest",
            "period",
            "version",
            "fingerprint",
            "media_version",
        ]
        return SourceRow(
            source_id=source.id,
            group=self.groups[source.id],
            split=self.splits[self.groups[source.id]],
            status="failed" if counts.pop("failed") else "ok",
            **{key: getattr(source, key) for key in copied},
            **counts,
        )


class Held:
    """A dataset's rows, indexed by each way in which a source can turn out to be one of them."""

    def __init__(self, rows: Iterable[SourceRow], ignored: Collection[str]) -> None:
        self.by_path: defaultdict[str, list[SourceRow]] = defaultdict(list)
        self.by_subtitles: defaultdict[str | None, list[SourceRow]] = defaultdict(list)
        self.outranked: defaultdict[tuple[Location, str], list[SourceRow]] = defaultdict(list)
        self.by_version: dict[tuple[str, int | None], SourceRow] = {}
        self.ok: dict[str, SourceRow] = {}
        self.exists = cache(lambda path: Location(path).exists())
        for row in rows:
            self.by_path[row.path].append(row)
            if row.kind == "subtitles" and row.path in ignored:
                self.outranked[_title(row.path)].append(row)
            if row.status == "ok":
                self.ok[row.source_id] = self.by_version[row.version, row.period] = row
                self.by_subtitles[row.subtitles].append(row)

    def covering(self, source: Source) -> list[SourceRow]:
        """The rows that make it needless to read a source."""
        row = self.ok.get(source.id)
        if row and row.fingerprint == source.fingerprint:
            return [row]
        if source.kind == "subtitles":  # they came with their video or log
            return [row for row in self.by_subtitles[source.path] if row.kind != "subtitles"]
        # Found without its manifest, it lacks the subtitles, group and offset given there.
        listed = [r for r in self.by_path[source.path] if r.manifest and r.status == "ok"]
        return [r for r in listed if source.manifest is None and self.exists(r.manifest)]

    def twin(self, source: Source) -> SourceRow | None:
        """Its own row, or that of the same files in another place."""
        same_files = (
            self.by_version.get((source.version, source.period)) if source.version else None
        )
        return self.ok.get(source.id) or same_files

    def replaced_by(self, source: Source) -> list[SourceRow]:
        whole_or_parts = (
            row
            for row in self.by_path[source.path]
            if (row.period is None) != (source.period is None)
        )
        alone = (row for row in self.by_path[source.subtitles or ""] if row.kind == "subtitles")
        outranked = self.outranked[_title(source.subtitles)] if source.subtitles else []
        twin = self.twin(source)
        moved = [twin] if twin and twin.path != source.path and not self.exists(twin.path) else []
        rows = (*moved, *whole_or_parts, *alone, *outranked)
        return [row for row in rows if row.source_id != source.id]


def _title(subtitles: str) -> tuple[Location, str]:
    return Location(subtitles).parent, title_of(Location(subtitles))


def plan_ingest(
    sources: list[Source],
    rows: list[SourceRow],
    ignored: Collection[str],
    spaces: Mapping[str, str],
    unsettled: Collection[str] = (),
) -> IngestPlan:
    """The groups that are `unsettled` have their split from a job that did not finish."""
    held = Held(rows, ignored)
    claimed = {source.subtitles for source in sources if source.kind != "subtitles"}
    todo, finished = [], dict[str, SourceRow]()
    unread = {own.path for own in sources if own.kind == "video" and not held.covering(own)}
    for source in sources:
        # A log whose commentary is inside its video is read again whenever that is.
        covering = [] if source.speech and source.video in unread else held.covering(source)
        finished |= {row.source_id: row for row in covering}
        if not covering and not (source.kind == "subtitles" and source.path in claimed):
            # A source keeps its name from whichever folder it is found again.
            own = held.ok.get(source.id)
            todo.append(
                replace(source, name=own.name, earlier=_reusable(source, own)) if own else source
            )
    for source in todo:
        finished.pop(source.id, None)

    groups = _groups(todo, held)
    absorbed = {source.id: held.replaced_by(source) for source in todo}
    ids = {
        source.id: [source.id, *(row.source_id for row in absorbed[source.id])] for source in todo
    }
    overruled = {id for s in todo if s.split for id in ids[s.id]}
    settled = (row for id, row in held.ok.items() if id not in overruled)
    splits = {row.group: row.split for row in settled if row.group not in unsettled}
    for source in todo:
        group = groups[source.id]
        if source.split and splits.setdefault(group, source.split) != source.split:
            raise UsageError(
                f"{source.name} cannot be in {source.split}: others of its group, {group!r}, "
                f"are in {splits[group]}"
            )
    members = [
        (s.kind == "events", s.kind != "subtitles" and bool(s.subtitles or s.speech), groups[s.id])
        for s in todo
    ]
    assigned = assign_by_kind([*members, *map(member_of, held.ok.values())], splits)
    # A change of encoder reaches every source, whether or not it was found today.
    busy = {id for own in ids.values() for id in own}
    stale = (row for id, row in held.ok.items() if id not in busy and row.tables_to_embed(spaces))
    todo += [
        replace(row.source(), earlier=row, size=STORED_FRAME_BYTES * (row.frames + 1))
        for row in stale
    ]
    done = list(finished.values())
    return IngestPlan(todo, done, groups, assigned, set(splits), absorbed, spaces, held.ok)


def with_choices(
    sources: list[Source], held: list[SourceRow], game: str | None, speech: str
) -> list[Source]:
    """The sources as this ingest's settings have them. `speech` names the way of transcribing."""
    labels = {row.path: row.game for row in held if row.kind != "events" and not row.manifest}
    known: list[Source | SourceRow] = [*held, *sources]
    recordings = {own.path: own.version for own in known if own.kind == "video"}
    holders = {
        row.subtitles: row.source_id for row in held if row.lines and row.kind != "subtitles"
    }
    holders |= {source.subtitles: source.id for source in sources if source.kind == "video"}
    chosen = []
    for source in sources:
        if source.kind != "events":
            source = replace(source, game=source.game or game or labels.get(source.path))
        elif source.subtitles and not source.video:
            # Of a broadcast's video and games, only the first holds its lines.
            holder = holders.setdefault(source.subtitles, source.id)
            source = replace(source, lines_elsewhere=holder != source.id)
        if not source.subtitles and source.kind == "video":
            source = replace(source, speech=speech)
        elif not source.subtitles and source.video in recordings:
            source = replace(source, speech=recordings[source.video] + speech)
        chosen.append(source)
    return chosen


def _reusable(source: Source, row: SourceRow) -> SourceRow | None:
    """Captioned images are left out: their captions file also says which images there are."""
    same_pictures = source.kind in ("video", "frames") and source.media_version == row.media_version
    return row if same_pictures else None


def _groups(todo: list[Source], held: Held) -> dict[str, str]:
    """Copies of a recording, known by their files or by sharing subtitles, get one group."""
    groups: dict[str, str] = {}
    seen: dict[str, str] = {}
    for source in todo:
        marks = [mark for mark in (source.version, source.subtitles) if mark]
        sharers = held.by_subtitles[source.subtitles] if source.subtitles else []
        kin = [
            row.group for row in (held.twin(source), *sharers) if row and row.kind != "subtitles"
        ]
        kin += [seen[mark] for mark in marks if mark in seen]
        group = groups[source.id] = source.group or (
            kin[0] if kin and not source.split else source.name
        )
        for mark in marks:
            seen.setdefault(mark, group)
    return groups
