"""A source is what its files hold. Where they are, and when they were saved, changes nothing."""

import os
import shutil

import pytest
from PIL import Image

import lpc
from lpc.files.location import Location
from lpc.storage.content import BLOCK_BYTES, checksum
from tests.archive import Killed, held, identities, killed_after, write_clip, write_log
from tests.footage import ffmpeg, picture_of, steady, write_srt, write_video
from tests.logs import details, kill, save, timeline
from tests.support import table, touch, upload


@pytest.fixture
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("out")


@pytest.mark.parametrize("second", ["match2/events.jsonl", "inbox/match2/events.jsonl"])
def test_another_file_of_the_same_name_size_and_time_is_another_source(
    ingest, tmp_path, out, second
):
    ingest(first := write_log(tmp_path / "inbox/match1/events.jsonl", 1), out)
    first.unlink()
    write_log(tmp_path / second, 2)
    assert not ingest(tmp_path, out).problems
    assert {row["subject"] for row in table(out, "events")} == {"match 000001", "match 000002"}


def test_a_path_that_was_seen_empty_starts_a_new_source(ingest, tmp_path, out):
    write_log(tmp_path / "other.jsonl", 0)
    log = write_log(tmp_path / "events.jsonl", 1)
    ingest(tmp_path, out)
    log.unlink()
    ingest(tmp_path, out)
    write_log(log, 2)
    ingest(tmp_path, out)
    assert len(table(out, "matches")) == 3


def test_an_archive_is_the_same_after_a_copy_a_rename_or_a_move_to_s3(
    ingest, tmp_path, out, bucket
):
    old, new = tmp_path / "old", tmp_path / "new"
    for n in range(3):
        write_log(old / f"m{n}/events.jsonl", n)
        write_clip(old / f"ep{n}", 3 + n, f"This is episode {n}.")
    ingest(old, out)
    before = identities(out), table(out, "frames"), table(out, "events")

    def is_the_same_at(place):
        assert ingest(place, out).skipped == 6 and ingest.read == []
        assert (identities(out), table(out, "frames"), table(out, "events")) == before
        assert all(path.startswith(f"{place}/") for path in held(out))
        assert lpc.status(out).stale == {}

    shutil.copytree(old, new, copy_function=shutil.copy)
    assert "6 files already held" in str(ingest(tmp_path, out))
    shutil.rmtree(old)
    is_the_same_at(new)
    for suffix in ("mp4", "srt"):
        (new / f"ep0.{suffix}").rename(new / f"pilot.{suffix}")
    for file in new.rglob("*"):
        os.utime(file)
    is_the_same_at(new)
    remote = upload(new, f"{bucket}/moved-archive")
    shutil.rmtree(new)
    is_the_same_at(remote)


def test_a_new_dataset_of_a_copy_has_the_same_ids_and_splits(ingest, tmp_path):
    for n in range(20):
        shutil.copy(
            write_log(tmp_path / f"a/{n}.jsonl", n), write_log(tmp_path / f"b/x{99 - n}.jsonl", 0)
        )
    for name in "ab":
        ingest(tmp_path / name, tmp_path / f"{name}-out")
    one, other = ({(id, split) for id, _, split in identities(tmp_path / f"{n}-out")} for n in "ab")
    assert one == other and len(one) == 20


def test_logs_of_one_name_and_size_on_s3_are_a_group_each(ingest, tmp_path, out, bucket):
    for n in range(60):
        write_log(tmp_path / f"m{n}/events.jsonl", n)
    rows = ingest(upload(tmp_path, f"{bucket}/alike"), out).sources
    assert len({row.group for row in rows}) == 60


def test_folders_that_are_ingested_in_turn_are_a_group_each(ingest, tmp_path, out):
    for n in range(6):
        ingest(write_log(tmp_path / f"day{n}/events.jsonl", n).parent, out)
    rows = held(out).values()
    assert len({row.group for row in rows}) == 6 and {"train", "test"} <= {r.split for r in rows}
    assert len(list(out.glob("events/*"))) == 1


def test_videos_that_differ_only_between_their_samples_are_two_sources(ingest, tmp_path, out):
    clip = write_clip(tmp_path / "a").read_bytes()
    # MP4 readers skip a box named "free".
    padding = bytearray((4 * BLOCK_BYTES).to_bytes(4) + b"free" + bytes(4 * BLOCK_BYTES - 8))
    (tmp_path / "a.mp4").write_bytes(clip + padding)
    (first,) = ingest(tmp_path, out).sources
    with Location(first.path).open() as stream:
        assert first.checksum == checksum(stream)
    padding[BLOCK_BYTES] = 1
    (tmp_path / "b.mp4").write_bytes(clip + padding)
    rows = ingest(tmp_path, out).sources
    assert rows[0].content == rows[1].content and rows[0].source_id != rows[1].source_id
    assert ingest.read == [str(tmp_path / "b.mp4")]


def test_a_source_that_left_its_manifest_is_read_again_when_it_changes(ingest, tmp_path, out):
    for n in range(2):
        write_log(tmp_path / f"{n}.jsonl", n)
    touch(tmp_path, "list.csv", text="events,split\n0.jsonl,test\n1.jsonl,train")
    ingest(tmp_path / "list.csv", out)
    touch(tmp_path, "list.csv", text="events,split\n1.jsonl,train")
    log = write_log(tmp_path / "0.jsonl", 7)
    ingest(tmp_path, out)
    assert ingest.read == [str(log)] and held(out)[str(log)].split == "test"
    assert {row["subject"] for row in table(out, "events")} == {"match 000007", "match 000001"}


def test_a_glob_does_not_undo_the_manifest(ingest, tmp_path, out):
    write_clip(tmp_path / "a", 3, "Not these words.")
    write_srt(tmp_path / "fixed.srt", [(0, 2, "These words.")])
    touch(tmp_path, "manifest.csv", text="video,subtitles,group,split\na.mp4,fixed.srt,g,test")
    before = ingest(tmp_path, out).sources
    assert ingest(tmp_path / "*.mp4", out).sources == before
    assert [row["text"] for row in table(out, "lines")] == ["These words."]


def test_lines_stay_when_their_subtitle_file_is_deleted(ingest, tmp_path, out):
    write_clip(tmp_path / "a", 3, "Keep this line.")
    ingest(tmp_path, out)
    before = table(out, "lines"), table(out, "frames")
    (tmp_path / "a.srt").unlink()
    assert ingest(tmp_path, out).skipped == 1
    assert (table(out, "lines"), table(out, "frames")) == before


def test_another_language_is_paired_with_no_decoding(ingest, tmp_path, out):
    write_clip(tmp_path / "a")
    write_srt(tmp_path / "a.de.srt", [(0, 2, "Guten Morgen.")])
    assert "--language" in str(ingest(tmp_path, out))
    (row,) = ingest(tmp_path, out, language="de").sources
    assert (row.pairs, ingest.read) == (2, [])


def test_better_subtitles_replace_the_old_ones(ingest, tmp_path, out):
    write_srt(tmp_path / "a.srt", [(0, 2, "The first try.")])
    ingest(tmp_path, out)
    write_srt(tmp_path / "a.en.srt", [(0, 2, "The second try.")])
    ingest(tmp_path, out)
    assert [row["text"] for row in table(out, "lines")] == ["The second try."]


def test_two_encodings_of_one_recording_share_a_group(ingest, tmp_path, out):
    write_clip(tmp_path / "ep", 3, "Hello there.").rename(tmp_path / "ep.mov")
    write_clip(tmp_path / "ep", 4)
    assert len({row.group for row in ingest(tmp_path, out).sources}) == 1 < len(held(out))


def test_periods_replace_the_whole_match_only_if_all_can_be_read(ingest, tmp_path, out):
    write_log(tmp_path / "g.jsonl", 1, events=2)
    ingest(tmp_path, out)
    for periods, expected in (((1, 3), {None}), ((1,), {1})):
        rows = "".join(f"g.jsonl,{period}\n" for period in periods)
        touch(tmp_path, "manifest.csv", text=f"events,period\n{rows}")
        ingest(tmp_path, out)
        assert {row["period"] for row in table(out, "sources")} == expected
        assert len(table(out, "events")) == 2


def test_a_log_records_its_video_and_offset_and_follows_a_move(ingest, tmp_path, out):
    write_clip(tmp_path / "in/cast", 3, "Welcome to the game.")
    write_log(tmp_path / "in/g.jsonl", 1)
    touch(tmp_path, "in/manifest.csv", text="video,events,offset\ncast.mp4,g.jsonl,1.5")
    ingest(tmp_path / "in", out)
    video, log = ingest((tmp_path / "in").rename(tmp_path / "moved"), out).sources
    assert (log.video_id, log.video, log.offset) == (video.source_id, video.path, 1.5)
    assert log.group == video.group and ingest.read == []


def test_one_game_of_a_broadcast_holds_its_lines_however_they_are_found(ingest, tmp_path, out):
    for n in (1, 2):
        write_log(tmp_path / f"final_game{n}.jsonl", n)
    write_srt(tmp_path / "final.srt", [(100, 102, "What a start.")])
    touch(tmp_path, "manifest.csv", text="events,offset\nfinal_game1.jsonl,0\nfinal_game2.jsonl,9")
    ingest(tmp_path, out)
    for name in ("final_game2.jsonl", "final.srt"):
        assert ingest(tmp_path / name, out).skipped == 1
    assert len(table(out, "lines")) == 1


@pytest.mark.parametrize("source", ["", "x_match_timeline.json"])
def test_details_of_another_name_are_paired_by_the_match_id(ingest, tmp_path, out, source):
    log = {"metadata": {"matchId": "NA1_77"}, "info": timeline([kill(1, 3, 6)])}
    save(tmp_path, x_match_timeline=log, x_match_data=details(77), y_match_data=details(78))
    result = ingest(tmp_path / source, out)
    assert "Cedar" in table(out, "events")[0]["actor"]
    assert list(result.ignored) == ([] if source else [str(tmp_path / "y_match_data.json")])


def test_a_kill_at_any_point_leaves_no_row_that_cannot_be_removed(ingest, tmp_path):
    for changes in range(99):
        out, video = tmp_path / f"out{changes}", write_clip(tmp_path / "in/a")
        log = write_log(tmp_path / "in/g.jsonl", 1)
        try:
            with killed_after(changes):
                ingest(tmp_path / "in", out)
            break
        except Killed:
            video.unlink()
        ingest(log, out)
        lpc.remove(out, tmp_path / "in")
        assert not list(out.rglob("*.parquet")) and not list(out.rglob("*.part"))
    assert 8 < changes < 98


def test_a_job_that_dies_before_it_settles_the_splits_changes_none(ingest, tmp_path):
    for n in range(4):
        write_log(tmp_path / f"in/{n}.jsonl", n)
    ingest(tmp_path / "in", tmp_path / "whole")
    for changes in range(12):
        with pytest.raises(Killed), killed_after(changes):
            ingest(tmp_path / "in", tmp_path / str(changes))
            raise Killed
        ingest(tmp_path / "in", tmp_path / str(changes))
        assert identities(tmp_path / str(changes)) == identities(tmp_path / "whole")


def test_a_moved_source_can_be_removed_by_its_new_path(ingest, tmp_path, out):
    logs = [write_log(tmp_path / f"{n}.jsonl", n) for n in range(2)]
    ingest(tmp_path, out)
    lpc.remove(out, logs[0].rename(tmp_path / "moved.jsonl"))
    assert list(held(out)) == [str(logs[1])]


def test_a_setting_that_a_dataset_lacks_takes_its_default(ingest, tmp_path, out):
    ingest(write_log(tmp_path / "a.jsonl", 1), out)
    stored = (file := Location.of(out / "dataset.json")).read_json()
    del stored["settings"]["window"]
    file.write_json(stored)
    assert ingest(tmp_path, out).skipped == 1 and lpc.status(out).settings["window"] == 60


def test_a_cut_off_version_never_replaces_more_than_it_holds(ingest, tmp_path, out):
    video = write_video(tmp_path / "a", steady(20), "vp9", keyframe_every=25)
    whole, counts = video.read_bytes(), []
    for share in (0.4, 0.7, 0.5, 1, 0.7):
        video.write_bytes(whole[: int(share * len(whole))])
        assert bool(ingest(tmp_path, out).problems) == (share < 1)
        counts.append(len(table(out, "frames")))
    assert counts[0] < counts[1] == counts[2] < counts[3] == counts[4] == 20


def test_videos_that_swap_names_are_paired_again_with_no_decoding(ingest, tmp_path, out):
    a, b = (
        write_clip(tmp_path / "a", 3, "First words."),
        write_clip(tmp_path / "b", 4, "Other words."),
    )
    ingest(tmp_path, out)
    before, parked = identities(out), a.rename(tmp_path / "parked")
    b.rename(a)
    parked.rename(b)
    ingest(tmp_path, out)
    assert ingest.read == [] and identities(out) == before
    said = {row["source_id"]: row["text"] for row in table(out, "lines")}
    assert {row.frames: said[row.source_id] for row in held(out).values()} == {
        4: "First words.",
        3: "Other words.",
    }


def test_a_video_that_moves_without_its_subtitles_keeps_its_lines_once(ingest, tmp_path, out):
    video = write_clip(tmp_path / "old/a", 3, "Keep this line.")
    ingest(tmp_path, out)
    moved = video.rename(tmp_path / "b.mp4")
    ingest(tmp_path, out)
    assert ingest.read == [] and list(held(out)) == [str(moved)] and len(table(out, "lines")) == 1


def test_a_folder_of_images_is_the_same_under_another_name(ingest, tmp_path, out):
    (tmp_path / "shots").mkdir()
    for n in range(3):
        Image.fromarray(picture_of(1000 * n)).save(tmp_path / f"shots/{n}.png")
    ingest(tmp_path, out)
    before, moved = identities(out), (tmp_path / "shots").rename(tmp_path / "stills")
    ingest(tmp_path, out)
    assert (ingest.read, identities(out), list(held(out))) == ([], before, [str(moved)])


def test_a_log_keeps_up_with_the_track_in_its_video(ingest, tmp_path, out):
    write_log(tmp_path / "in/g.jsonl", 1)
    touch(tmp_path, "in/manifest.csv", text="events,video,offset\ng.jsonl,g.mkv,-100")
    for words in ("First take.", "Second take."):
        track = write_srt(tmp_path / "track.srt", [(0, 2, words)])
        ffmpeg(
            "-y",
            "-i",
            write_clip(tmp_path / "clip"),
            "-i",
            track,
            "-c",
            "copy",
            tmp_path / "in/g.mkv",
        )
        assert not ingest(tmp_path / "in", out).problems
        assert [row["text"] for row in table(out, "windows") if row["text"]] == [words]
        assert [row["text"] for row in table(out, "lines")] == [words]
        assert ingest(tmp_path / "in", out).skipped == 2
