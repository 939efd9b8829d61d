"""Compares the sources that were found with what a dataset holds, and decides what to read."""

from dataclasses import asdict, dataclass, replace

from lpc.errors import UsageError
from lpc.records import Source, SourceRow, Split
from lpc.sources.reader import Outcome
from lpc.sources.splits import assign_splits, split_by_hash


def group_of(source: Source) -> str:
    return source.group or source.name


@dataclass(frozen=True)
class IngestPlan:
    todo: list[Source]
    finished: list[SourceRow]
    splits: dict[str, Split]  # by group
    fixed: set[str]  # groups whose split may no longer change
    absorbed: dict[str, str]  # source id -> id of its subtitles' own earlier row

    def row(self, source: Source, outcome: Outcome) -> SourceRow:
        counts = asdict(outcome)
        return SourceRow(
            source_id=source.id,
            path=source.path,
            name=source.name,
            kind=source.kind,
            subtitles=source.subtitles,
            game=source.game,
            group=group_of(source),
            split=self.splits[group_of(source)],
            status="failed" if counts.pop("failed") else "ok",
            version=source.version,
            fingerprint=source.fingerprint,
            **counts,
        )

    def rebalanced(self, rows: list[SourceRow]) -> list[SourceRow]:
        """The new rows that must change split because others failed or gave no examples."""
        useful = [row for row in rows if row.pairs]
        settled = {row.group: row.split for row in useful if row.group in self.fixed}
        splits = assign_splits((row.group for row in useful), settled)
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
    paired = {group_of(s) for s in todo if s.subtitles and s.kind != "subtitles"}
    useful = paired | {row.group for row in ok.values() if row.pairs}
    splits |= assign_splits(paired, {group: splits[group] for group in useful & fixed})
    for source in todo:
        splits.setdefault(group_of(source), split_by_hash(group_of(source)))
    absorbed = {
        s.id: alone[s.subtitles] for s in todo if s.kind != "subtitles" and s.subtitles in alone
    }
    return IngestPlan(todo, finished, splits, fixed, absorbed)
