"""Datasets and runs as the last release of format 1 wrote them. That code comes from git."""

import json
import os
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
from PIL import Image

import lpc
from lpc.settings import IMAGE_TEXT_ENCODER
from lpc.storage.dataset import Dataset
from lpc.storage.run import Run
from lpc.storage.tables import CONTENT
from tests.archive import Killed, held, identities, killed_after, write_log
from tests.support import table, touch

COMMIT = "5dba2ee"
KINDS = [
    "frame-cnn",
    "frame-cnn-clustered",
    "frame-matcher",
    "frame-writer",
    "event-flat",
    "event-hierarchical",
    "event-writer",
    "narrator",
]


@pytest.fixture(scope="module")
def written(sample, tmp_path_factory):
    code, folder, here = *map(tmp_path_factory.mktemp, ("code", "format-1")), Path(__file__).parent
    packed = subprocess.run(
        ["git", "archive", COMMIT, "lpc"], cwd=here.parents[1], capture_output=True
    )
    if packed.returncode:
        pytest.skip(f"this clone lacks commit {COMMIT}")
    subprocess.run(["tar", "x"], cwd=code, input=packed.stdout, check=True)
    opener = code / "lpc/sources/video/container.py"  # today's PyAV has no such argument
    opener.write_text(opener.read_text().replace('metadata_errors="replace",', ""))
    (folder / "archive").mkdir()
    for file in [*sample.glob("walk-0[1-4].*"), *sample.parent.glob("simulated-*/*-0[1-4].*")]:
        shutil.copy(file, folder / "archive")
    touch(folder, "archive/junk.mp4")
    environment = {**os.environ, "PYTHONPATH": str(code)}
    script = [sys.executable, here / "write_format_1.py", folder]
    subprocess.run(script, cwd=code, env=environment, check=True)
    assert json.loads((folder / "dataset/dataset.json").read_text())["format_version"] == 1
    return folder


@pytest.fixture
def copy(written, tmp_path):
    return shutil.copytree(written / "dataset", tmp_path / "dataset")


def content(dataset):
    return {name: table(dataset, name) for name in CONTENT}


def test_it_opens_whole_and_unchanged(written, copy):
    dataset, rows = Dataset.open(copy), content(copy)
    for name in CONTENT:
        read = [
            dataset.read(name, row)
            for row in dataset.finished()
            if dataset.file(name, row.shard).exists()
        ]
        assert sum(map(len, read)) == len(rows[name]) > 0
    assert lpc.status(copy).stale == {} and lpc.search(copy, "a tree").moments
    assert Dataset.open(copy).needs_upgrade


def comparable(scores, kind):
    """Format 1 placed an aired line by its event, and lpc now does by its time. So an event model
    is compared on its first draft, which neither pacing nor the guard has touched."""
    if draft := scores["baselines"].get("first_draft"):
        # T5 may write its lines out of time order, in which they are now scored.
        by_order = () if kind == "event-writer" else ("bleu", "chrf", "rouge_l")
        found = {name: draft[name] for name in ("word_accuracy", *by_order)}
        return found | {"perplexity": scores["model"]["perplexity"]}
    if kind == "frame-writer":  # it words its lines anew, from the same weights and bank
        return scores["baselines"]["matched_line"]
    if kind == "narrator":  # its analysis recalls earlier play, which fact precision counts against
        return scores["model"]["fact_recall"]
    if "fact_recall" in scores["model"]:
        return {name: scores["model"][name] for name in ("fact_precision", "fact_recall")}
    return scores["model"]


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_run_gives_the_same_scores_and_is_not_trained_again(
    written, ingest, copy, kind
):
    expected = json.loads((written / "scores.json").read_text())[kind]
    ingest(written / "archive", copy, image_encoder=IMAGE_TEXT_ENCODER)
    for dataset in (copy, written / "dataset")[: 1 if "writer" in kind else 2]:
        scores = lpc.evaluate(written / kind, dataset).as_json()
        assert scores["counts"] == expected["counts"]
        assert comparable(scores, kind) == pytest.approx(comparable(expected, kind), abs=1e-4)
    settings = {"narrator": {}, "frame-cnn-clustered": {"preset": "tiny", "k": 2}}.get(
        kind, {"preset": "tiny"}
    )
    if kind == "frame-writer":  # whose defaults are now those of its adapter
        settings = Run.at(written / kind).read().plan.settings
        (line,) = lpc.load(written / kind)(Image.new("RGB", (64, 36), "green"))
        assert any("line" in item for item in line.evidence)
    assert lpc.train(copy, written / kind, model=kind, **settings).seconds is None


def test_an_upgrade_reads_nothing_again_and_survives_a_kill_at_any_point(written, ingest, tmp_path):
    before = (
        content(written / "dataset"),
        {(r.source_id, r.group, r.split) for r in held(written / "dataset").values()},
    )
    for changes in count():
        copy = shutil.copytree(written / "dataset", tmp_path / str(changes))
        try:
            with killed_after(changes):
                ingest(written / "archive", copy, image_encoder=IMAGE_TEXT_ENCODER)
            break
        except Killed:
            assert content(copy) == before[0] and len(held(copy)) == 8
            assert len(table(copy, "sources")) in (8, 9)
        ingest(written / "archive", copy, image_encoder=IMAGE_TEXT_ENCODER)
        assert ingest.read == [str(written / "archive/junk.mp4")]
        assert content(copy) == before[0] and before[1] < identities(copy)
        assert all(row.content for row in held(copy).values())
    assert changes > 10 and not Dataset.open(copy).needs_upgrade


def test_an_archive_that_moved_before_the_upgrade_is_not_doubled(written, ingest, copy, tmp_path):
    before, moved = content(copy), (written / "archive").rename(tmp_path / "moved")
    try:
        ingest(moved, copy, image_encoder=IMAGE_TEXT_ENCODER)
        assert content(copy) == before and {Path(path).parent for path in held(copy)} == {moved}
    finally:
        moved.rename(written / "archive")


def test_it_takes_new_sources_and_gives_up_old_ones(written, ingest, copy, tmp_path):
    ingest(write_log(tmp_path / "new.jsonl", 1), copy, image_encoder=IMAGE_TEXT_ENCODER)
    lpc.remove(copy, written / "archive")
    assert len(table(copy, "sources")) == len(table(copy, "matches")) == 1


def test_its_run_knows_its_training_matches_in_a_new_dataset(written, ingest, tmp_path):
    archive = shutil.copytree(
        written / "archive", tmp_path / "in", ignore=shutil.ignore_patterns("walk*", "junk*")
    )
    rows = "".join(f"{log.name},test\n" for log in archive.glob("*.json"))
    touch(archive, "manifest.csv", text=f"events,split\n{rows}")
    ingest(archive, tmp_path / "new")
    expected = json.loads((written / "scores.json").read_text())["event-flat"]
    assert (
        lpc.evaluate(written / "event-flat", tmp_path / "new").as_json()["counts"]
        == expected["counts"]
    )


def test_its_output_folders_go_on_and_their_reports_are_kept(written, ray_cluster, tmp_path):
    search, clusters, said = (
        shutil.copytree(written / n, tmp_path / n) for n in ("search", "clusters", "commentary")
    )
    dataset = written / "dataset"
    assert len(lpc.tune(dataset, search, model="frame-cnn", preset="tiny", trials=1).trials) == 1
    lpc.cluster(dataset, clusters, k=2)
    assert len(list(tmp_path.glob("**/earlier/*"))) == 3
    assert lpc.commentate(written / "archive/simulated-01.json", said).lines
