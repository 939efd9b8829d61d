"""What a second ingest makes of an archive that was rearranged after the first."""

from dataclasses import replace

from lpc.sources.discovery import discover
from lpc.sources.planning import plan_ingest, with_choices
from lpc.sources.reader import Outcome
from lpc.sources.regrouping import regrouped
from tests.logs import kill, save, timeline
from tests.support import SPACES, touch


def planned(source, held=()):
    found = discover(source)
    sources = with_choices(found.sources, list(held), None, "")
    plan = plan_ingest(sources, list(held), found.ignored, SPACES)
    return plan, [plan.row(source, Outcome(pairs=1)) for source in plan.todo]


def test_a_moved_archive_replaces_its_rows_and_keeps_its_splits(tmp_path):
    touch(tmp_path / "old", *(f"{n}.{suffix}" for n in range(6) for suffix in ("mp4", "srt")))
    _, before = planned(tmp_path / "old")
    (tmp_path / "new").mkdir()
    (tmp_path / "old").rename(tmp_path / "new/season")
    plan, after = planned(tmp_path / "new", before)
    assert [plan.absorbed[row.source_id] for row in after] == [[row] for row in before]
    assert [row.split for row in after] == [row.split for row in before]


def test_two_encodings_of_one_recording_share_a_group(tmp_path):
    touch(tmp_path, "ep.mkv", "ep.mp4", "ep.srt")
    assert len({row.group for row in planned(tmp_path)[1]}) == 1


def test_a_glob_does_not_undo_the_manifest(tmp_path):
    touch(tmp_path, "a.mp4", "b.mp4")
    touch(tmp_path, "manifest.csv", text="video,group,split\na.mp4,g,test\nb.mp4,g,test")
    _, before = planned(tmp_path)
    plan, _ = planned(tmp_path / "*.mp4", before)
    assert (plan.todo, plan.finished) == ([], before)


def test_periods_replace_the_whole_match(tmp_path):
    _, (whole,) = planned(save(tmp_path, timeline=timeline([kill(1, 1, 6)])))
    touch(tmp_path, "manifest.csv", text="events,period\ntimeline.json,1\ntimeline.json,2")
    assert list(planned(tmp_path, [whole])[0].absorbed.values()) == [[whole]] * 2


def test_better_subtitles_replace_the_old_ones(tmp_path):
    touch(tmp_path, "a.srt")
    _, (old,) = planned(tmp_path)
    touch(tmp_path, "a.en.vtt")
    assert list(planned(tmp_path, [old])[0].absorbed.values()) == [[old]]


def test_a_log_keeps_up_with_the_video_that_holds_its_commentary(tmp_path):
    touch(save(tmp_path, g=timeline([kill(1, 1, 6)])), "g.mp4")
    _, (log, video) = planned(tmp_path)
    assert planned(tmp_path / "g.json", [log, video])[0].todo == []
    assert len(planned(tmp_path, [log, replace(video, status="failed")])[0].todo) == 2


def test_one_game_of_a_broadcast_holds_its_lines_however_they_are_found(tmp_path):
    touch(save(tmp_path, final_game1=timeline([]), final_game2=timeline([])), "final.srt")
    plan, (first, second) = planned(tmp_path)
    assert [source.lines_elsewhere for source in plan.todo] == [False, True]
    assert planned(tmp_path / "final_game2.json", [replace(first, lines=9), second])[0].todo == []


def test_a_job_that_dies_before_it_settles_the_splits_changes_none(tmp_path):
    touch(tmp_path, *(f"{n}.{suffix}" for n in range(6) for suffix in ("mp4", "srt")))
    plan, rows = planned(tmp_path)
    rows = [replace(row, status="failed") if row.split == "test" else row for row in rows]
    again = plan_ingest(plan.todo, rows, (), SPACES, plan.splits.keys() - plan.fixed)
    assert regrouped(rows, again.fixed) == regrouped(rows, plan.fixed) != []
