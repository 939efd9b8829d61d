from collections import Counter
from dataclasses import replace
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpc.errors import UsageError
from lpc.ingestion.describing import unread_row
from lpc.ingestion.regrouping import regrouped
from lpc.ingestion.splits import assign_splits, require_one_split_a_group
from lpc.records import Source

names = st.lists(st.text(min_size=1, max_size=5), min_size=3, max_size=12, unique=True)


def video(name, **fields):
    return Source("video", f"/{name}", name, source_id=name, content=name, **fields)


def read(source, **fields):
    return replace(unread_row(source, None), pairs=1, **fields)


def settled(held, new):
    rows = {row.source_id: row for row in held + new}
    changed = regrouped(held + new, {row.source_id for row in new})
    return list((rows | {row.source_id: row for row in changed}).values())


@given(names)
def test_three_videos_are_enough_for_a_train_and_a_test_part(groups):
    sizes = Counter(assign_splits(groups, {}).values())
    assert sizes["test"] >= 1 and sizes["train"] >= len(groups) / 2
    assert sizes["validation"] >= (len(groups) > 3)


@given(names)
def test_splits_stay_put_as_videos_are_added_one_by_one(groups):
    held = []
    for name in groups:
        before, held = held, settled(held, [read(video(name))])
        assert held[:-1] == before
    assert {"train", "test"} <= {row.split for row in held}


@given(names)
def test_a_failed_video_does_not_take_the_only_test_place(groups):
    rows = [read(video(name)) for name in [*groups, "one more"]]
    doomed = next(row.name for row in settled([], rows) if row.split == "test")
    rows = [replace(row, status="failed") if row.name == doomed else row for row in rows]
    assert {"train", "test"} <= {row.split for row in settled([], rows) if row.status == "ok"}


def test_a_large_archive_is_split_80_10_10():
    sizes = Counter(assign_splits(map(str, range(5000)), {}).values())
    assert [sizes[s] for s in ("train", "validation", "test")] == pytest.approx(
        [4000, 500, 500], 0.1
    )


def test_a_group_shares_its_split_and_cannot_be_given_two():
    listed = partial(video, group="g", manifest="/manifest.csv")
    rows = settled([], [read(listed("a")), read(listed("b", split="test"))])
    assert {(row.group, row.split) for row in rows} == {("g", "test")}
    for sources, held in (([listed("b", split="test")], []), ([], rows)):
        with pytest.raises(UsageError, match="others of its group"):
            require_one_split_a_group([listed("c", split="train"), *sources], held)
