import json
import re
import shutil
from dataclasses import replace

import pytest

import lpc
from lpc.evaluation.retrieval_metrics import METRICS
from lpc.storage.dataset import Dataset


def test_the_model_beats_both_baselines_on_unseen_videos(trained, dataset, command, tmp_path):
    status, out, _ = command("evaluate", trained, dataset, "--json", "--out", tmp_path)
    scores = json.loads(out)
    assert status == 0 and tuple(scores["model"]) == METRICS
    assert set(scores["baselines"]) == {"random_line", "mean_line"}
    for baseline in scores["intervals"]["baselines"].values():
        low, high = baseline["percentile_rank"]
        assert scores["model"]["percentile_rank"] < low < 0.5 < high
    page = (tmp_path / "test.html").read_text()
    assert page.count("data:image/jpeg") == 24 and page.count("<li>") == 5 * 24
    assert "http" not in re.sub(r"base64,[^\"]+", "", page.replace("http-equiv", ""))


def test_videos_that_the_run_learned_from_never_count_as_test(trained, dataset, tmp_path):
    other = Dataset.open(shutil.copytree(dataset, tmp_path / "other"))
    for row in other.sources():
        other.record([replace(row, split="test", name="<script>")])
    result = lpc.evaluate(trained, other.root, out=tmp_path)
    assert result.as_json() == lpc.evaluate(trained, dataset).as_json()
    assert "&lt;script&gt;" in (tmp_path / "test.html").read_text()


def test_another_embedding_space_is_refused(trained, dataset, tmp_path):
    other = Dataset.open(shutil.copytree(dataset, tmp_path / "other"))
    other.encoders["text"]["revision"] = "another"
    other.save()
    for row in other.sources():
        other.record([replace(row, **other.spaces)])
    with pytest.raises(lpc.UsageError, match="cannot be compared"):
        lpc.evaluate(trained, other.root)
