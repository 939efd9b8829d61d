import json
import shutil
from collections import Counter

import av
import numpy as np
import pytest
from PIL import Image

import lpc
from tests.footage import picture_of, steady, time_shown, unsteady, write_srt, write_video
from tests.support import table, touch

CUES = [(2 * n, 2 * n + 1.5, f"This is line {n}.") for n in range(35)]
BAD = {
    "empty.mp4": "empty",
    "junk.mp4": "not a video",
    "no-index.mp4": "cut off",
    "sound.webm": "no video stream",
    "bad-subtitles.mp4": "bad-subtitles.srt: no timed text",
}


def line_at(time):
    return next((text for start, end, text in CUES if start <= time < end), None)


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    for codec in ("h264", "vp9", "av1"):
        for timing, seconds in ((steady, 66 if codec == "h264" else 8), (unsteady, 8)):
            video = write_video(folder / f"{codec}-{timing.__name__}", timing(seconds), codec)
            write_srt(video.with_suffix(".srt"), CUES)
    whole = write_video(folder / "silent", steady(3)).read_bytes()
    write_srt(folder / "alone.srt", CUES[:2])

    touch(folder, "paper_commentary.txt", text="00:00\nThis is line 0.\n00:04\nThis is line 2.\n")
    (folder / "paper_frames/images").mkdir(parents=True)
    for number in (1, 2, 5):
        frame = Image.fromarray(picture_of(1000 * (number - 1)))
        frame.save(folder / f"paper_frames/images/image-{number:08}.png")
    captions = [
        {"file_name": "b.png", "text": "First. Really."},
        {"file_name": "a.png", "text": ""},
    ]
    touch(folder, "shots/metadata.jsonl", text="\n".join(map(json.dumps, captions)))
    for index, name in enumerate("ba"):
        Image.fromarray(picture_of(1000 * index)).save(folder / f"shots/{name}.png")

    touch(folder, "empty.mp4", text="")
    touch(folder, "junk.mp4", "bad-subtitles.srt")
    (folder / "no-index.mp4").write_bytes(whole[: len(whole) // 2])
    (folder / "bad-subtitles.mp4").write_bytes(whole)
    with av.open(str(folder / "sound.webm"), "w") as container:
        stream = container.add_stream("libopus", 48000)
        sound = av.AudioFrame.from_ndarray(np.zeros((1, 48000), np.int16), "s16", "mono")
        sound.sample_rate = 48000
        container.mux(stream.encode(sound) + stream.encode(None))
    return folder


@pytest.fixture(scope="module")
def ingested(ray_cluster, archive, tiny_image_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ingested")
    return folder, lpc.ingest(archive, folder, image_encoder=tiny_image_encoder)


def test_each_frames_pixels_match_its_time_and_its_line(ingested):
    names = {row["source_id"]: row["name"] for row in table(ingested[0], "sources")}
    frames = table(ingested[0], "frames")
    for frame in frames:
        assert time_shown(frame["image"]) == pytest.approx(frame["time"])
        if names[frame["source_id"]].startswith(("h264", "vp9", "av1")):
            assert frame["text"] == line_at(frame["time"])
    counts = Counter(names[frame["source_id"]] for frame in frames)
    assert (len(counts), counts["h264-steady.mp4"], counts["av1-steady.mkv"]) == (9, 66, 8)

    def texts(name):
        return [frame["text"] for frame in frames if names[frame["source_id"]] == name]

    assert texts("paper_frames") == ["This is line 0.", "This is line 0.", "This is line 2."]
    assert texts("shots") == ["First. Really.", None]
    assert texts("silent.mp4") == [None] * 3


def test_lines_are_embedded_by_sentence_transformers(ingested):
    from sentence_transformers import SentenceTransformer

    line = table(ingested[0], "lines")[3]
    expected = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(line["text"])
    assert np.dot(line["embedding"], expected) > 0.99


def test_a_bad_source_fails_alone_with_its_cause(ingested, command):
    folder, result = ingested
    failed = {r["name"]: r["error"] for r in table(folder, "sources") if r["status"] == "failed"}
    assert failed.keys() == BAD.keys()
    assert all(cause in failed[name] for name, cause in BAD.items())
    assert result.exit_status == 3
    status, out, _ = command("status", folder)
    assert status == 0 and "10 sources" in out and all(name in out for name in BAD)
    assert not [path for path in (folder / "_staging").rglob("*") if path.is_file()]


def test_a_rerun_skips_what_is_finished(ingested, archive, command):
    folder, _ = ingested
    before = {path: path.stat().st_mtime_ns for path in folder.glob("[fl]*/*")}
    status, out, _ = command("ingest", archive, folder)
    assert status == 3 and "10 already done, 5 failed" in out
    assert {path: path.stat().st_mtime_ns for path in folder.glob("[fl]*/*")} == before
    assert len(table(folder, "sources")) == 15


def test_changed_and_new_sources_replace_their_rows(ingested, archive, tmp_path):
    folder = shutil.copytree(ingested[0], tmp_path / "dataset")
    video = write_video(tmp_path / "new/clip", steady(2))
    subtitles = write_srt(tmp_path / "new/clip.srt", CUES[:1])
    lpc.ingest(subtitles, folder)
    write_srt(subtitles, [(0, 2, "Something else.")])
    assert lpc.status(folder).stale == {str(subtitles): "it has changed; ingest again"}
    lpc.ingest(video, folder)
    assert lpc.ingest(subtitles, folder).skipped == 1
    subtitles.write_text("spoilt")
    assert "earlier rows are kept" in lpc.ingest(video, folder).problems[0].cause

    old = table(ingested[0], "sources")
    (new,) = [row for row in table(folder, "sources") if row not in old]
    old_lines = table(ingested[0], "lines")
    lines = [row for row in table(folder, "lines") if row not in old_lines]
    assert [(row["source_id"], row["text"]) for row in lines] == [
        (new["source_id"], "Something else.")
    ]
    assert len(table(folder, "sources")) == len(old) + 1


def test_other_settings_and_other_peoples_folders_are_refused(ingested, archive):
    with pytest.raises(lpc.UsageError, match=r"fps is 1\.0 there and 2\.0 here"):
        lpc.ingest(archive, ingested[0], fps=2)
    with pytest.raises(lpc.UsageError, match="is in use"):
        lpc.ingest(archive, archive)


def test_an_encoder_that_cannot_load_is_one_line(ray_cluster, archive, tmp_path, command):
    touch(tmp_path, "model/config.json", text="{}")
    arguments = archive / "silent.mp4", tmp_path / "dataset", "--image-encoder", tmp_path / "model"
    status, _, err = command("ingest", *arguments)
    assert status == 1 and "has no preprocessor_config.json" in err and "Traceback" not in err


def test_all_real_videos_and_screenshots(ray_cluster, real_data, tiny_image_encoder, tmp_path):
    for source in ("video", "frames/captioned"):
        result = lpc.ingest(real_data / source, tmp_path, image_encoder=tiny_image_encoder)
        assert (result.problems, result.ignored) == ([], {})
    rows = table(tmp_path, "sources")
    assert Counter(row["kind"] for row in rows) == {"video": 41, "images": 12}
    assert sum(row["pairs"] for row in rows if row["kind"] == "images") == 304
    assert {row["name"] for row in rows if row["kind"] == "video" and row["lines"]} >= {
        "formats/mov_text.mp4",
        "formats/webvtt.mkv",
    }
    assert len({row["group"] for row in rows if not row["name"].startswith("formats/")}) == 31
    assert all(abs(row["frames"] - row["duration"]) <= 1 for row in rows)
    assert len(table(tmp_path, "frames")) == sum(row["frames"] for row in rows)
