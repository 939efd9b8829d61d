"""One bad thing is named, and the other sources finish."""

import os

import pytest

import lpc
from lpc.encoders.embedder import Embedder
from lpc.encoders.speech import Transcriber
from tests.archive import held, write_clip, write_log
from tests.footage import ffmpeg, write_srt
from tests.support import table, touch


def test_closed_folders_odd_names_and_links_are_passed_over(ingest, tmp_path, monkeypatch):
    archive = tmp_path / "in"
    logs = [str(write_log(archive / f"{name}/a.jsonl", n)) for n, name in enumerate("xy")]
    touch(archive, "lost+found/a.mp4", os.fsdecode(b"caf\xe9.mp4"))
    for link, target in (("x/up", ".."), ("y/up", ".."), ("gone.mp4", "nowhere"), ("loop", "loop")):
        (archive / link).symlink_to(target)

    def scandir(path, scan=os.scandir):  # a mode would not keep root out
        if str(path).endswith("lost+found"):
            raise PermissionError(13, "Permission denied")
        return scan(path)

    monkeypatch.setattr(os, "scandir", scandir)
    result = ingest(archive, tmp_path / "out")
    assert sorted(ingest.read) == list(held(tmp_path / "out")) == logs
    names = ["caf\\xe9.mp4", "gone.mp4", "loop", "lost+found", "x/up", "y/up"]
    assert sorted(result.ignored) == [f"{archive}/{name}" for name in names]
    assert "lost+found" in str(result) and "gone.mp4" in str(lpc.status(tmp_path / "out"))


def test_a_part_on_which_an_encoder_raises_fails_only_its_source(ingest, tmp_path, monkeypatch):
    def embed(self, name, rows, kind, embed=Embedder.__call__):
        if name == "lines" and "Poison." in rows["text"].to_pylist():
            raise RuntimeError("index out of range")
        return embed(self, name, rows, kind)

    bad, good = (write_clip(tmp_path / f"in/{w}", 3 + len(w), f"{w}.") for w in ("Poison", "Fine"))
    with monkeypatch.context() as patch:
        patch.setattr(Embedder, "__call__", embed)
        (problem,) = ingest(tmp_path / "in", tmp_path / "out").problems
    assert (problem.path, problem.cause) == (str(bad), "cannot embed its lines: index out of range")
    assert list(held(tmp_path / "out")) == [str(good)]
    assert len({row["source_id"] for row in table(tmp_path / "out", "frames")}) == 1
    assert not ingest(tmp_path / "in", tmp_path / "out").problems
    assert [row["status"] for row in table(tmp_path / "out", "sources")] == ["ok", "ok"]


@pytest.mark.parametrize(("language", "fails"), [("nb", False), ("fil", False), ("zu", True)])
def test_a_language_that_whisper_lacks_fails_only_what_is_transcribed(
    ingest, tmp_path, monkeypatch, language, fails
):
    write_clip(tmp_path / "in/a", 3, "With subtitles.")
    spoken = tmp_path / "in/b.mp4"
    ffmpeg("-f", "lavfi", "-i", "testsrc=d=2", "-f", "lavfi", "-i", "sine=d=2", spoken)
    monkeypatch.setattr(Transcriber, "_utterances", lambda _, samples: [(0, len(samples))])
    result = ingest(tmp_path / "in", tmp_path / "out", transcribe="tiny", language=language)
    assert [problem.path for problem in result.problems] == [str(spoken)] * fails
    assert len(held(tmp_path / "out")) == 2 - fails


def test_a_log_with_a_misnamed_key_is_told_so(ingest, tmp_path):
    touch(tmp_path, "a.jsonl", text='{"timestamp": 5, "type": "goal"}\n')
    (problem,) = ingest(tmp_path / "a.jsonl", tmp_path / "out").problems
    assert "timestamp" in problem.cause and "manifest" not in problem.cause


def test_a_whisper_table_is_no_manifest(ingest, tmp_path):
    touch(tmp_path, "a.tsv", text="start\tend\ttext\n1000\t3000\tWe need more iron.\n")
    ingest(tmp_path / "a.tsv", tmp_path / "out")
    assert [(r["start"], r["end"]) for r in table(tmp_path / "out", "lines")] == [(1, 3)]


def test_subtitles_that_begin_after_their_video_ends_are_left_out(ingest, tmp_path):
    write_clip(tmp_path / "in/a")
    subtitles = tmp_path / "in/a.srt"
    subtitles.write_text(late := "1\n01:00:01,000 --> 01:00:02,000\nAn hour late.\n")
    result = ingest(tmp_path / "in", tmp_path / "out")
    assert "begin at 3601 s" in str(result) and "1 source unpaired" in str(result)
    assert [(row.frames, row.lines) for row in result.sources] == [(3, 0)]
    write_srt(subtitles, [(0, 2, "On time.")])
    assert not ingest(tmp_path / "in", tmp_path / "out").problems and ingest.read == []
    subtitles.write_text(late)
    assert "earlier rows are kept" in str(ingest(tmp_path / "in", tmp_path / "out"))
    assert [row["text"] for row in table(tmp_path / "out", "lines")] == ["On time."]


def test_subtitles_that_mostly_run_past_the_end_get_a_note(ingest, tmp_path):
    write_clip(tmp_path / "in/a")
    write_srt(tmp_path / "in/a.srt", [(9 * n, 9 * n + 2, f"Line {n}.") for n in range(4)])
    assert "3 of its 4 lines begin after its end" in str(ingest(tmp_path / "in", tmp_path / "out"))


def test_an_earlier_failure_whose_path_cannot_be_checked_stops_nothing(ingest, tmp_path):
    touch(tmp_path, "old/junk.mp4")
    ingest(tmp_path / "old", tmp_path / "out")
    (tmp_path / "old").rename(tmp_path / "new")
    (tmp_path / "old").symlink_to("old")
    log = write_log(tmp_path / "new/a.jsonl", 1)
    assert len(ingest(tmp_path / "new", tmp_path / "out").problems) == 1
    assert list(held(tmp_path / "out")) == [str(log)]
