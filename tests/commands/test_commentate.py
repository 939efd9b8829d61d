import json
import shutil

from lpc.sources.subtitles import parse_lines
from tests.support import table, touch


def test_many_videos_with_a_moved_run(trained, dataset, sample, tmp_path, command):
    run = shutil.copytree(trained, tmp_path / "moved")
    touch(tmp_path, "videos/broken.mp4")
    for name in ("walk-01.mp4", "walk-02.mp4"):
        shutil.copy(sample / name, tmp_path / "videos")
    status, out, _ = command("commentate", tmp_path / "videos", tmp_path / "out", "--run", run)
    assert status == 3 and "broken.mp4: it is not a video" in out

    train = {row["source_id"] for row in table(dataset, "sources") if row["split"] == "train"}
    known = {row["text"] for row in table(dataset, "lines") if row["source_id"] in train}
    comments = list(map(json.loads, (tmp_path / "out/walk-02.jsonl").read_text().splitlines()))
    assert len(comments) > 5 and all(c["text"] in known and c["evidence"] for c in comments)
    for suffix in ("srt", "vtt"):
        lines = parse_lines((tmp_path / f"out/walk-02.{suffix}").read_text())
        assert [tuple(line) for line in lines] == [
            (c["start"], c["end"], c["text"]) for c in comments
        ]

    assert command("commentate", sample / "walk-02.mp4", tmp_path / "one", "--run", run)[0] == 0
    assert (tmp_path / "one/walk-02.srt").read_text() == (tmp_path / "out/walk-02.srt").read_text()


def test_a_videos_own_subtitles_are_never_overwritten(trained, sample, tmp_path, command):
    folder = shutil.copytree(sample, tmp_path / "videos")
    status, _, err = command("commentate", folder, folder, "--run", trained)
    assert status == 2 and "choose another folder" in err
    assert (folder / "walk-01.srt").read_bytes() == (sample / "walk-01.srt").read_bytes()
