import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

import lpc
from benchmarks.planted import planted_dataset
from lpc.models.loading import load_model
from lpc.storage.dataset import Dataset
from lpc.storage.run import Run
from lpc.storage.tables import embeddings
from tests.support import table

QUICK = {"preset": "tiny", "k": 4, "epochs": 15, "learning_rate": 0.003}


def test_a_sample_of_the_training_split_is_fitted_and_every_frame_assigned(
    ray_cluster, tmp_path, command
):
    dataset, out = planted_dataset(tmp_path / "dataset", 3).root, tmp_path / "out"
    status, printed, _ = command("cluster", dataset, out, "--sample-size", 100, "--max-k", 5)
    found = json.loads((out / "clusters.json").read_text())
    assert status == 0 and printed.startswith("K = 3")
    assert (found["fitted_on"], found["sampled_from"], len(found["curve"])) == (100, 480, 5)
    assert all(m["size"] == 200 and m["name"] != f"{4:016x}" for m in found["medoids"])
    rows = table(out, "assignments")
    assert len(rows) == 600 and len({(row["time"] % 3, row["cluster"]) for row in rows}) == 3
    assert "Line of cluster 2" in (out / "report.html").read_text()


def test_a_small_dataset_starts_no_ray_and_gets_the_same_clusters(ray_cluster, tmp_path):
    dataset = planted_dataset(tmp_path / "dataset", 3).root.uri
    code = "import sys, lpc; lpc.cluster(*sys.argv[1:], max_k=4); assert 'ray' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, dataset, tmp_path / "alone"], check=True)
    assert lpc.cluster(dataset, tmp_path / "tuned", max_k=4).summary["k"] == 3
    assert table(tmp_path / "alone", "assignments") == table(tmp_path / "tuned", "assignments")


def test_the_clustered_model_is_a_run_like_any_other(dataset, sample, tmp_path):
    trained = lpc.train(dataset, tmp_path / "run", model="frame-cnn-clustered", **QUICK)
    data = Dataset.open(dataset)
    assert trained.examples == sum(row.pairs for row in data.sources() if row.split == "train")
    assert (
        lpc.train(dataset, tmp_path / "run", model="frame-cnn-clustered", **QUICK).seconds is None
    )
    with pytest.raises(lpc.UsageError, match="k is 4 there"):
        lpc.train(dataset, tmp_path / "run", model="frame-cnn-clustered", **QUICK | {"k": 2})

    run = shutil.move(tmp_path / "run", tmp_path / "moved")
    assert lpc.evaluate(run, dataset).as_json()["model"]["percentile_rank"] < 0.4
    assert lpc.commentate(sample / "walk-01.mp4", tmp_path / "out", run=run).lines["walk-01"] > 3
    # New video is routed as the dataset's frames are: by the image, with no sentence to go on.
    model, frames = load_model(Run.at(run)), data.read("frames", data.sources()[0])
    jpegs = frames["image"].to_pylist()
    assert np.allclose(model.predict(jpegs), model.predict(jpegs, embeddings(frames)))


def test_table_1_under_both_splits(dataset, tmp_path):
    tables = lpc.reproduce(dataset, tmp_path, preset="tiny", k=3).tables
    pairs = sum(row["pairs"] for row in table(dataset, "sources"))
    assert tables["by frame"][0].examples == round(pairs * 3600 / 4840)
    assert len(table(tmp_path / "by-frame/dataset", "frames")) == pairs
    for whole, *clusters, routed, chance, _ in tables.values():
        sizes = [row.examples for row in clusters]
        assert (
            sizes == sorted(sizes, reverse=True) and sum(sizes) == routed.examples == whole.examples
        )
        assert chance.scores["percentile_rank"].value == pytest.approx(0.5, abs=0.1)
    assert (tmp_path / "table.md").read_text().count("| by video |") == 7
