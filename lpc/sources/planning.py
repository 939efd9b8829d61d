"""Compares the sources that were found with what a dataset holds, and decides what to read."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from lpc.errors import UsageError
from lpc.records import Source, SourceRow, Split
from lpc.sources.reader import Outcome
from lpc.sources.splits import assign_splits


def group_of(source: Source) -> str:
    return source.group or source.name


Member = tuple[bool, bool, str]  # whether it is a log, whether it has commentary, and its group


def _member(row: SourceRow) -> Member:
    return row.kind == "events", bool(row.pairs), row.group


def _assign(members: list[Member], fixed: dict[str, Split]) -> dict[str, Split]:
    """Each kind of data needs its own train and test part. Those with commentary go first."""
    splits = dict(fixed)
    for kind in ((True, True), (False, True), (True, False), (False, False)):
        groups = {group for *own, group in members if tuple(own) == kind}
        splits |= assign_splits(groups, {group: splits[group] for group in groups & splits.keys()})
    return splits


@dataclass(frozen=True)
class IngestPlan:
    todo: list[Source]
    finished: list[SourceRow]
    splits: dict[str, Split]  # by group
    fixed: set[str]  # groups whose split may no longer change
    absorbed: dict[str, str]  # source id -> id of its subtitles' own earlier row

    def row(self, source: Source, outcome: Outcome) -> SourceRow:
        counts: dict[str, Any] = asdict(outcome) | {"game": source.game or outcome.game}
        return SourceRow(
            source_id=source.id,
            path=source.path,
            name=source.name,
            kind=source.kind,
            subtitles=source.subtitles,
            details=source.details,
            period=source.period,
            group=group_of(source),
            split=self.splits[group_of(source)],
            status="failed" if counts.pop("failed") else "ok",
            version=source.version,
            fingerprint=source.fingerprint,
            **counts,
        )

    def rebalanced(self, rows: list[SourceRow]) -> list[SourceRow]:
        """The new rows that must change split because others failed or gave no examples."""
        members = [_member(row) for row in rows if row.status == "ok"]
        fixed = {row.group: row.split for row in rows if row.group in self.fixed}
        splits = _assign(members, fixed)
        moved = [row for row in rows if splits.get(row.group, row.split) != row.split]
        return [replace(row, split=splits[row.group]) for row in moved]


def plan_ingest(sources: list[Source], held: list[SourceRow]) -> IngestPlan:
    ok = {row.source_id: row for row in held if row.status == "ok"}
    # Subtitles that came with their video must not come again alone, nor the other way round.
    asked = {source.id for source in sources}
    claimed = {
        r.subtitles for r in ok.values() if r.kind != "subtitles" and r.source_id not in asked
    }
    claimed |= {source.subtitles for source in sources if source.kind != "subtitles"}
    alone = {row.path: row.source_id for row in held if row.kind == "subtitles"}

    todo, finished = [], []
    for source in sources:
        row = ok.get(source.id)
        if source.kind == "subtitles" and source.path in claimed:
            finished += [
                r for r in ok.values() if r.subtitles == source.path and r.source_id not in asked
            ]
        elif row and row.fingerprint == source.fingerprint:
            finished.append(row)
        else:
            # A source keeps its name, and so its group, from whichever folder it is found again.
            todo.append(replace(source, name=row.name) if row else source)

    redone = {source.id for source in todo if source.split}
    splits = {row.group: row.split for row in ok.values() if row.source_id not in redone}
    for source in todo:
        if source.split and splits.setdefault(group_of(source), source.split) != source.split:
            raise UsageError(
                f"{source.name} cannot be in {source.split}: others of its group, "
                f"{group_of(source)!r}, are in {splits[group_of(source)]}"
            )
    fixed = set(splits)
    members = [
        (s.kind == "events", s.kind != "subtitles" and bool(s.subtitles), group_of(s)) for s in todo
    ]
    splits = _assign([*members, *map(_member, ok.values())], splits)
    absorbed = {
        s.id: alone[s.subtitles] for s in todo if s.kind != "subtitles" and s.subtitles in alone
    }
    return IngestPlan(todo, finished, splits, fixed, absorbed)
