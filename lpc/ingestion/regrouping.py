"""Once sources have been read: links logs to videos, makes the groups, and settles the splits.

Kin are sources that are listed as a group or were found together. Kin that are copies of other kin
make one group with them, which takes the split nearest to training, so that no score is inflated.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import replace

from lpc.ingestion.describing import nearest_training
from lpc.ingestion.duplicates.copies import Copy, Groups, find_copies
from lpc.ingestion.splits import assign_by_kind
from lpc.records import SPLITS, SourceRow, Split, same_content
from lpc.storage.dataset import Dataset

COPY_NOTE = "it is in one split with its copy, "
SPLIT_NOTE = "its manifest says "
_GROUPING_NOTES = re.compile(f"(?:^|; )(?:{COPY_NOTE}|{SPLIT_NOTE}).*", re.S)


def mark_unsettled(dataset: Dataset, new_ids: Iterable[str] = ()) -> None:
    """Notes that rows are about to change, so that the next writer regroups if this one dies."""
    # The empty id keeps the note there when no source is new.
    dataset.unsettled.write(sorted({"", *new_ids, *(dataset.unsettled.read() or ())}))


def settle(
    dataset: Dataset, rows: list[SourceRow], check_lock: Callable[[], None]
) -> list[SourceRow]:
    """Regroups the dataset if it is marked, and gives its rows. Needs the dataset's lock."""
    if (unsettled := dataset.unsettled.read()) is not None:
        changed = {row.source_id: row for row in regrouped(rows, set(unsettled))}
        check_lock()
        dataset.record(changed.values())
        dataset.unsettled.write(None)
        rows = [changed.get(row.source_id, row) for row in rows]
    dataset.index.refresh()
    return rows


def regrouped(rows: list[SourceRow], unsettled: Collection[str] = ()) -> list[SourceRow]:
    """The rows whose group or split must change. `unsettled` rows have no final split yet."""
    before = sorted((row for row in rows if row.status == "ok"), key=lambda r: (r.name, r.path))
    rows = _linked(before)
    is_new = [row.source_id in unsettled for row in rows]
    # The first of a group gives it its name, and is the one that the others are copies of.
    ranks = [
        (new, COPY_NOTE in (row.note or ""), SPLITS.index(row.listed_split or row.split), place)
        for place, (row, new) in enumerate(zip(rows, is_new, strict=True))
    ]
    groups = Groups()
    for one, other in _kin(rows):
        groups.join(one, other)
    wishes: dict[int, Split | None] = {}
    first = {}
    for leader, members in _members(groups, len(rows)).items():
        listed = nearest_training(*(rows[place].listed_split for place in members))
        wishes[leader] = listed or nearest_training(
            *(rows[p].split for p in members if not is_new[p])
        )
        is_copy = any(ranks[place][1] for place in members)
        first[leader] = all(is_new[p] for p in members), is_copy, min(ranks[p][2:] for p in members)
    kin = [groups.leader(place) for place in range(len(rows))]

    notes = defaultdict(list)
    for copy in _copies(rows):
        if groups.join(copy.one, copy.other):
            original, later = sorted(copy[:2], key=lambda place: first[kin[place]])
            notes[later].append(f"{COPY_NOTE}{rows[original].name}: {copy.reason}")

    whole = [
        sorted(places, key=lambda p: first[kin[p]])
        for places in _members(groups, len(rows)).values()
    ]
    whole.sort(key=lambda members: first[kin[members[0]]])
    splits = _splits(rows, whole, lambda place: wishes[kin[place]])
    for members, name, split in zip(whole, _names(rows, whole, is_new), splits, strict=True):
        for place in members:
            row = rows[place]
            said = [_GROUPING_NOTES.sub("", row.note or ""), *notes[place]]
            if row.listed_split not in (None, split):
                cause = next(
                    rows[p].name for p in members if wishes[kin[p]] == split and p != place
                )
                said.append(f"{SPLIT_NOTE}{row.listed_split}, but it is in {split} with {cause}")
            rows[place] = replace(
                row, group=name, split=split, note="; ".join(filter(None, said)) or None
            )
    return [row for row, old in zip(rows, before, strict=True) if row != old]


def _linked(rows: list[SourceRow]) -> list[SourceRow]:
    videos: dict[Hashable, SourceRow] = {}
    for row in (row for row in rows if row.kind == "video"):
        videos |= dict.fromkeys([(row.path, row.content), row.content or row.path, row.path], row)

    def linked(log: SourceRow) -> SourceRow:
        ways = (log.video, log.video_content), log.video_content, log.video
        video = next((videos[way] for way in ways if way in videos), None)
        if video is None:
            return replace(log, video_id=None)
        return replace(log, video=video.path, video_id=video.source_id)

    return [linked(row) if row.video else row for row in rows]


def _kin(rows: list[SourceRow]) -> Iterator[tuple[int, int]]:
    firsts: dict[Hashable, int] = {}
    for place, row in enumerate(rows):
        ties: list[Hashable] = [("id", row.video_id or row.source_id), (row.path, row.content)]
        ties += [("group", row.listed_group)] * bool(row.listed_group)
        ties += [(row.subtitles, row.subtitles_content)] * bool(row.subtitles)
        yield from ((place, firsts.setdefault(tie, place)) for tie in ties)


def _copies(rows: list[SourceRow]) -> Iterator[Copy]:
    firsts: dict[str | None, int] = {}
    for place, row in enumerate(rows):
        if same_content(row, rows[first := firsts.setdefault(row.content, place)]):
            yield Copy(first, place, "they are the same file")
    yield from find_copies([b"" if row.separate else row.marks for row in rows])


def _members(groups: Groups, count: int) -> dict[int, list[int]]:
    members = defaultdict(list)
    for place in range(count):
        members[groups.leader(place)].append(place)
    return members


def _splits(
    rows: list[SourceRow], groups: list[list[int]], wish_of: Callable[[int], Split | None]
) -> list[Split]:
    """A new group is hashed by its listed name or by its content, and never by a path."""
    keys, members, fixed = [], [], {}
    for group in groups:
        member_rows = [rows[place] for place in group]
        key = min((not row.listed_group, row.listed_group or row.source_id) for row in member_rows)[
            1
        ]
        keys.append(key)
        members += [(row.kind == "events", bool(row.pairs), key) for row in member_rows]
        if wish := nearest_training(*map(wish_of, group)):
            fixed[key] = wish
    splits = assign_by_kind(members, fixed)
    return [splits[key] for key in keys]


def _names(rows: list[SourceRow], groups: list[list[int]], is_new: list[bool]) -> Iterator[str]:
    """Each group's name: the manifest's, else its earlier name, else its first source's."""
    taken = {row.listed_group for row in rows}
    for group in groups:
        name = next(filter(None, (rows[place].listed_group for place in group)), None)
        if name is None:
            first = next((rows[p] for p in group if rows[p].kind == "events"), rows[group[0]])
            choices = [rows[place].group for place in group[:1] if not is_new[place]]
            choices += [first.name, f"{first.name} ({first.source_id})"]
            name = next((choice for choice in choices if choice not in taken), choices[-1])
            taken.add(name)
        yield name
