import os
import shutil
from dataclasses import replace

import pytest

import lpc
from lpc.storage.dataset import Dataset
from tests.footage import steady, write_srt, write_video
from tests.support import table


def make_undecodable(video):
    """With its size and time unchanged, so that only decoding it would show."""
    before = video.stat()
    video.write_bytes(bytes(before.st_size))
    os.utime(video, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_new_subtitles_and_a_new_encoder_equal_a_fresh_ingest_with_no_decoding(
    ray_cluster, tiny_image_encoder, tmp_path
):
    archive, dataset, fresh = (tmp_path / name for name in ("archive", "dataset", "fresh"))
    videos = [
        write_video(archive / name, steady(seconds)) for name, seconds in (("a", 66), ("b", 3))
    ]
    other = shutil.copytree(tiny_image_encoder, tmp_path / "other")
    (other / "preprocessor_config.json").write_text('{"size": 48}')
    lpc.ingest(archive, dataset, image_encoder=tiny_image_encoder)
    first = table(dataset, "frames")
    write_srt(archive / "a.srt", [(1, 3, "Now with words.")])
    lpc.ingest(archive, fresh, image_encoder=str(other))
    for video in videos:
        make_undecodable(video)

    assert lpc.ingest(archive, dataset, dry_run=True).steps == [
        ("would pair again, with no decoding", str(videos[0]))
    ]
    assert table(dataset, "frames") == first
    assert not lpc.ingest(archive, dataset).problems
    assert [row["embedding"] for row in table(dataset, "frames")] == [
        row["embedding"] for row in first
    ]
    videos[1].unlink()
    assert not lpc.ingest(archive, dataset, image_encoder=str(other)).problems
    assert table(dataset, "frames") == table(fresh, "frames") != first
    assert table(dataset, "lines") == table(fresh, "lines")
    sources = [
        [{**row, "split": None} for row in table(each, "sources")] for each in (dataset, fresh)
    ]
    assert sources[0] == sources[1]  # but for the split, which an earlier ingest has settled


def test_a_new_encoder_reaches_rows_that_are_kept_after_a_failure(
    ray_cluster, tiny_image_encoder, tmp_path
):
    subtitles = write_srt(
        write_video(tmp_path / "in/a", steady(3)).with_suffix(".srt"), [(0, 2, "Hi.")]
    )
    lpc.ingest(tmp_path / "in", tmp_path / "out", image_encoder=tiny_image_encoder)
    other = shutil.copytree(tiny_image_encoder, tmp_path / "other")
    (other / "preprocessor_config.json").write_text('{"size": 48}')
    subtitles.write_text("spoilt")
    assert lpc.ingest(tmp_path / "in", tmp_path / "out", image_encoder=str(other)).problems
    assert [row.pairs for row in Dataset.open(tmp_path / "out").finished()] == [2]


def test_a_half_changed_dataset_is_refused(dataset, tmp_path):
    half = Dataset.open(shutil.copytree(dataset, tmp_path / "half"))
    half.record([replace(half.sources()[0], image_space="an earlier encoder")])
    assert len(lpc.status(half.root).stale) == 1
    for stage in (lpc.train, lpc.cluster):
        with pytest.raises(lpc.LpcError, match="finish the change"):
            stage(half.root, tmp_path / stage.__name__)


def test_a_source_is_removed_with_all_its_rows(dataset, sample, tmp_path, command):
    copy = shutil.copytree(dataset, tmp_path / "copy")
    assert "8 sources" in command("remove", copy, sample, "--dry-run")[1]
    assert command("remove", copy, sample / "walk-0")[0] == 2
    assert command("remove", copy, sample / "walk-02.mp4")[0] == 0
    kept = {row["source_id"] for row in table(dataset, "sources") if row["name"] != "walk-02.mp4"}
    for name in ("sources", "frames", "lines"):
        assert {row["source_id"] for row in table(copy, name)} == kept
