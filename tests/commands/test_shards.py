import csv

import numpy as np
from moto.s3.responses import S3Response

import lpc
from lpc.encoders.text import TextEncoder
from lpc.ingestion.commit import placing
from lpc.storage.dataset import Dataset
from tests.archive import held, write_log
from tests.footage import write_srt
from tests.material import talk
from tests.support import touch, upload


def test_files_follow_the_bytes_and_each_source_finds_its_rows(ingest, tmp_path, monkeypatch):
    monkeypatch.setattr(placing, "SHARD_BYTES", 100 * placing.LEAST_STORED_BYTES)
    logs = [write_log(tmp_path / f"in/{n}.jsonl", n) for n in range(300)]
    ingest(tmp_path / "in", out := tmp_path / "out")
    write_log(logs[7], 1007)
    ingest(tmp_path / "in", out)
    assert len(list(out.rglob("*.parquet"))) == 3 * 4
    dataset, rows = Dataset.open(out), held(out)
    for n, log in enumerate(logs):
        subjects = dataset.read("events", rows[str(log)])["subject"].to_pylist()
        assert subjects == [f"match {1007 if n == 7 else n:06}"] * 8


def test_a_small_log_costs_few_s3_requests(ingest, tmp_path, bucket, monkeypatch):
    for n in range(200):
        write_log(tmp_path / f"{n}.jsonl", n)
    archive, requests = upload(tmp_path, f"{bucket}/counted"), []

    def counted(self, request, *rest, setup=S3Response.setup_class, **more):
        requests.append(request)
        return setup(self, request, *rest, **more)

    monkeypatch.setattr(S3Response, "setup_class", counted)
    assert len(ingest(archive, f"{bucket}/counted-out").sources) == 200
    assert 200 < len(set(map(id, requests))) <= 8 * 200
    requests.clear()
    assert ingest(archive, f"{bucket}/counted-out").skipped == 200
    assert len(set(map(id, requests))) < 60


def test_episodes_with_one_intro_keep_their_manifests_splits(ingest, tmp_path):
    splits = {f"{n}.srt": "test" if n < 6 else "train" for n in range(20)}
    for n, name in enumerate(splits):
        write_srt(tmp_path / "in" / name, (talk(30, 99) + talk(150, n)).lines)
    rows = "".join(f"{name},{split}\n" for name, split in splits.items())
    touch(tmp_path, "in/manifest.csv", text=f"subtitles,split\n{rows}")
    sources = ingest(tmp_path / "in", tmp_path / "out").sources
    assert {row.name: row.split for row in sources} == splits
    assert len({row.group for row in sources}) == 20


def test_a_copy_says_why_it_left_its_split_and_can_be_overruled(ingest, tmp_path, command):
    write_srt(tmp_path / "in/a.srt", talk(180, 1).lines)
    copy = write_srt(tmp_path / "in/b.srt", talk(180, 1).cut(10, 175).lines)
    touch(tmp_path, "in/manifest.csv", text="subtitles,split\na.srt,train\nb.srt,test")
    summary = str(ingest(tmp_path / "in", out := tmp_path / "out"))
    assert "1 source left the manifest's split" in summary and "its copy, a.srt: " in summary
    assert held(out)[str(copy)].split == "train"
    assert command("separate", out, copy)[0] == 0
    rows = ingest(tmp_path / "in", out).sources
    assert [(r.group, r.split, r.note) for r in rows] == [
        ("a.srt", "train", None),
        ("b.srt", "test", None),
    ]
    lpc.separate(out, copy, undo=True)
    assert held(out)[str(copy)].split == "train"


def test_cricket_keeps_its_manifests_splits(ingest, real_data, tmp_path, monkeypatch):
    """Its 180,000 lines get no real embeddings here, which would take ten minutes."""
    monkeypatch.setattr(TextEncoder, "__call__", lambda _, texts: np.ones((len(texts), 1), "f"))
    with (real_data / "cricket/manifest.csv").open() as file:
        splits = {row["events"]: row["split"] for row in csv.DictReader(file)}
    rows = ingest(real_data / "cricket", tmp_path).sources
    assert {row.name: row.split for row in rows} == splits and len(splits) == 769
    assert len({row.group for row in rows}) == 769 and not any(row.note for row in rows)
