import io
import json
import pkgutil
import re
import shutil
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

import lpc
from lpc.settings import SamplingSettings
from lpc.sources.discovery import discover
from lpc.sources.recording import Recording
from tests.support import table


def picture(sample):
    with av.open(sample / "walk-08.mp4") as video:
        return next(video.decode(video=0)).to_image()


def test_the_examples_of_the_docs_run(
    event_dataset, trained, sample, tmp_path, monkeypatch, capsys
):
    shutil.copytree(trained, tmp_path / "run")
    shutil.copy(sample / "walk-08.mp4", tmp_path / "episode.mp4")
    picture(sample).save(tmp_path / "screenshot.png")
    shutil.copytree(event_dataset, tmp_path / "dataset")
    shutil.copytree(sample.parent / "simulated-matches", tmp_path / "archive")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    page = (Path(__file__).parent.parent / "docs/python.md").read_text()
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    count = sum(row["lines"] for row in table(event_dataset, "sources") if row["split"] == "train")
    *_, shape, counts = capsys.readouterr().out.splitlines()
    assert (shape, counts) == ("torch.Size([8, 384])", f"{count} {count} {count}")


@pytest.mark.parametrize("name", ["sources", "lines", "events", "windows", "matches"])
def test_the_splits_add_up_to_the_table_by_index_and_by_loop(event_dataset, name):
    splits = {row["source_id"]: row["split"] for row in table(event_dataset, "sources")}
    stored = [row["source_id"] for row in table(event_dataset, name)]
    for split in ("train", "validation", "test"):
        loaded = lpc.load_dataset(event_dataset, name, split=split)
        rows = list(loaded)
        assert sorted(row["source_id"] for row in rows) == [s for s in stored if splits[s] == split]
        assert len(loaded) == len(rows)
        for index in (0, len(rows) // 2, -1):
            np.testing.assert_equal(loaded[index], rows[index])
        with pytest.raises(IndexError):
            loaded[len(rows)]


def test_a_misspelt_name_gets_the_right_one(event_dataset):
    with pytest.raises(lpc.UsageError, match="did you mean 'lines'"):
        lpc.load_dataset(event_dataset, "line")
    with pytest.raises(lpc.UsageError, match="did you mean 'text'"):
        lpc.load_dataset(event_dataset, "lines", columns=["txt"])
    assert len(lpc.load_dataset(event_dataset, "frames")) == 0


def test_no_subpackage_takes_the_name_of_a_function():
    assert {module.name for module in pkgutil.iter_modules(lpc.__path__)}.isdisjoint(lpc.__all__)


def test_a_commentator_says_what_the_command_writes(trained, sample, tmp_path, monkeypatch):
    lpc.commentate(sample / "walk-08.mp4", tmp_path / "out", run=trained)
    written = [json.loads(row) for row in (tmp_path / "out/walk-08.jsonl").read_text().splitlines()]
    commentator = lpc.load(trained)
    comments = commentator(sample / "walk-08.mp4")
    assert [{key: getattr(c, key) for key in written[0]} for c in comments] == written

    (source,) = discover(sample / "walk-08.mp4").sources
    frames = Recording(source, SamplingSettings()).frames()
    timed = [(frame.time, Image.open(io.BytesIO(frame.image))) for frame in frames]
    assert commentator(timed[::-1])[0].text == comments[0].text


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "P"])
def test_one_picture_gets_one_line_and_nothing_is_written(
    trained, sample, tmp_path, monkeypatch, mode
):
    monkeypatch.chdir(tmp_path)
    before = sorted(trained.rglob("*"))
    (line,) = lpc.load(trained)(picture(sample).convert(mode))
    assert line.start == 0 < line.end and line.text and line.evidence[0]["time"] == 0
    assert sorted(trained.rglob("*")) == before and not list(tmp_path.iterdir())


def test_events_as_a_table_gives_them_equal_clean_ones():
    clean = [{"time": 65, "type": "goal", "actor": "Ada"}, {"time": 90, "type": "corner"}]
    typed = [
        {"Time": np.float64(90), "Type": "corner", "Actor": float("nan")},
        {},
        {"Time": "1:05", "Type": "goal", "Actor": " Ada"},
    ]
    narrator = lpc.load("narrator")
    assert narrator(typed) == narrator(clean) and narrator([]) == []
    assert [comment.by for comment in narrator(clean)] == ["narrator"] * 2


@pytest.mark.parametrize(
    ("gameplay", "message"),
    [
        (Image.new("RGB", (8, 8)), "commentates events"),
        ([Image.new("RGB", (8, 8))], r"a list of \(time, image\)"),
        ({"time": 1, "type": "goal"}, "not a dict"),
        ([{"time": 1, "type": "goal"}, 5], "event 2 is"),
        ([{"timestamp": 1, "type": "goal"}], 'event 1 has "timestamp"'),
        ([{"time": 10**9, "type": "goal"}], "over 48 hours"),
        ([{"time": 1, "type": "goal", "period": n} for n in (1, 2)], "several periods"),
    ],
)
def test_wrong_gameplay_is_named(gameplay, message):
    with pytest.raises(lpc.LpcError, match=message):
        lpc.load("narrator")(gameplay)


def test_what_cannot_be_loaded_says_why(tmp_path):
    for name, message in (
        ("narator", "mean 'narrator'"),
        ("frame-cnn", "must be trained"),
        (tmp_path, "not an lpc run"),
    ):
        with pytest.raises(lpc.UsageError, match=message):
            lpc.load(name)


def test_a_notebook_shows_a_users_text_as_text():
    html = lpc.load("narrator")([{"time": 1, "type": "goal", "actor": "<img src=x>"}])._repr_html_()
    assert "<table" in html and "&lt;img src=x&gt;" in html and "<img" not in html


def test_a_notebook_shows_a_tables_pictures(dataset):
    html = lpc.load_dataset(dataset, "frames")._repr_html_()
    assert html.count('<img src="data:image/jpeg') == 5 and "64 numbers" in html
