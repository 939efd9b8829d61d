"""Assigns groups of sources to train, validation and test."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping

from lpc.errors import UsageError
from lpc.records import Source, SourceRow, Split, digest

TEST_SHARE = VALIDATION_SHARE = 0.1

Member = tuple[bool, bool, str]  # whether it is a log, whether it has commentary, and its group


def split_by_hash(group: str) -> Split:
    position = int(digest(group), 16) / 16**16
    if position < TEST_SHARE:
        return "test"
    return "validation" if position < TEST_SHARE + VALIDATION_SHARE else "train"


def assign_splits(new: Iterable[str], settled: Mapping[str, Split]) -> dict[str, Split]:
    """Splits for the new groups: by hash, then corrected where a small dataset would lack a part.

    `settled` holds the groups of the same kind of data that already have a split.
    """
    assigned = {
        group: split_by_hash(group) for group in sorted(set(new) - set(settled), key=digest)
    }
    sizes = Counter([*settled.values(), *assigned.values()])
    total = sizes.total()
    least: dict[Split, int] = {
        "train": math.ceil(total / 2),
        "test": int(total >= 2),
        "validation": int(total >= 4),
    }
    for needy in least:
        for group, split in assigned.items():
            if sizes[needy] < least[needy] and split != needy and sizes[split] > least[split]:
                sizes.update({split: -1, needy: 1})
                assigned[group] = needy
    return assigned


def assign_by_kind(members: list[Member], fixed: dict[str, Split]) -> dict[str, Split]:
    """Splits logs and recordings separately, so that each has a train and a test part.

    Groups with commentary are assigned first.
    """
    splits = dict(fixed)
    for kind in ((True, True), (False, True), (True, False), (False, False)):
        groups = {group for *traits, group in members if tuple(traits) == kind}
        splits |= assign_splits(groups, {group: splits[group] for group in groups & splits.keys()})
    return splits


def require_one_split_a_group(sources: list[Source], rows: Iterable[SourceRow]) -> None:
    """Refuses two splits for one group. Today's listing of a source overrides its row's."""
    found = {(source.content, source.period): source for source in sources}
    paths = {source.path for source in found.values()}
    splits: dict[str, Split] = {
        row.listed_group: row.listed_split
        for row in rows
        if row.listed_group and row.listed_split and row.status == "ok"
        if row.path not in paths and (row.content, row.period) not in found
    }
    for source in sources:
        group, split = source.group, source.split
        if group and split and splits.setdefault(group, split) != split:
            raise UsageError(
                f"{source.name} cannot be in {split}: others of its group, {group!r}, "
                f"are in {splits[group]}"
            )
