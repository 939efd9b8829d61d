from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpc.errors import UsageError
from lpc.records import Source
from lpc.sources.planning import plan_ingest as plan_with_spaces
from lpc.sources.reader import Outcome
from lpc.sources.regrouping import regrouped
from lpc.sources.splits import assign_splits
from tests.support import SPACES

names = st.lists(st.text(min_size=1, max_size=5), min_size=3, max_size=12, unique=True)


def plan_ingest(sources, held):
    return plan_with_spaces(sources, held, (), SPACES)


def video(name, **fields):
    return Source("video", f"/{name}", name, f"/{name}.srt", **fields)


@given(names)
def test_three_videos_are_enough_for_a_train_and_a_test_part(groups):
    sizes = Counter(assign_splits(groups, {}).values())
    assert sizes["test"] >= 1 and sizes["train"] >= len(groups) / 2
    assert sizes["validation"] >= (len(groups) > 3)


@given(names)
def test_splits_stay_put_as_videos_are_added_one_by_one(groups):
    held = []
    for count in range(1, len(groups) + 1):
        plan = plan_ingest([video(name) for name in groups[:count]], held)
        assert plan.finished == held
        held = held + [plan.row(source, Outcome(pairs=1)) for source in plan.todo]
        assert not regrouped(held, plan.fixed)
    assert {"train", "test"} <= {row.split for row in held}


@given(names)
def test_a_failed_video_does_not_take_the_only_test_place(groups):
    plan = plan_ingest([video(name) for name in [*groups, "one more"]], [])
    doomed = next(source for source in plan.todo if plan.splits[source.name] == "test")
    rows = [plan.row(s, Outcome(failed=s is doomed, pairs=int(s is not doomed))) for s in plan.todo]
    final = {row.source_id: row for row in [*rows, *regrouped(rows, plan.fixed)]}
    assert {"train", "test"} <= {row.split for row in final.values() if row.status == "ok"}


def test_a_large_archive_is_split_80_10_10():
    sizes = Counter(assign_splits(map(str, range(5000)), {}).values())
    assert [sizes[s] for s in ("train", "validation", "test")] == pytest.approx(
        [4000, 500, 500], 0.1
    )


def test_a_group_shares_its_split_and_cannot_be_given_two():
    plan = plan_ingest([video("a", group="g"), video("b", group="g", split="test")], [])
    assert plan.splits == {"g": "test"}
    with pytest.raises(UsageError, match="others of its group"):
        plan_ingest([video("a", group="g", split="train"), video("b", group="g", split="test")], [])
