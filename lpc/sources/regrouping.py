"""Once sources have been read: joins the groups of copies, and settles the splits."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from lpc.analysis.copies import copies
from lpc.records import SPLITS, SourceRow
from lpc.sources.splits import assign_by_kind, member_of

COPY_NOTE = "it is in one split with its copy, "


def regrouped(rows: list[SourceRow], fixed: Collection[str]) -> list[SourceRow]:
    """The rows that must change. Groups that are `fixed` keep their split unless two of them meet.

    They then take the one nearest to training, so that no score is inflated.
    """
    ok = sorted((row for row in rows if row.status == "ok"), key=lambda row: row.name)
    leaders = {row.group: row.group for row in ok}
    order = {row.group: (row.group not in fixed, SPLITS.index(row.split), row.group) for row in ok}
    order |= {group: (True, 0, group) for group in order if group not in fixed}

    def leader(group: str) -> str:
        while leaders[group] != group:
            leaders[group] = group = leaders[leaders[group]]
        return group

    def join(one: SourceRow, other: SourceRow) -> None:
        first, second = sorted((leader(one.group), leader(other.group)), key=order.__getitem__)
        leaders[second] = first

    sharers = defaultdict(list)
    for row in ok:
        for file in filter(None, (row.path, row.subtitles)):
            sharers[file].append(row)
            join(row, sharers[file][0])
    twins: dict[str, str] = {}
    for one, other in ((ok[a], ok[b]) for a, b in copies([row.marks for row in ok])):
        if leader(one.group) != leader(other.group):
            twins |= {one.source_id: other.name, other.source_id: one.name}
            join(one, other)

    settled = {row.group: row.split for row in ok if leader(row.group) == row.group in fixed}
    grouped = [replace(row, group=leader(row.group)) for row in ok]
    splits = assign_by_kind(list(map(member_of, grouped)), settled)
    changed = []
    for before, row in zip(ok, grouped, strict=True):
        row = replace(row, split=splits[row.group])
        if row.group != before.group and row.source_id in twins:
            notes = filter(None, (row.note, COPY_NOTE + twins[row.source_id]))
            row = replace(row, note="; ".join(notes))
        if row != before:
            changed.append(row)
    return changed
