import shutil
import sys
import time
from dataclasses import replace

import psutil
import pytest

import lpc
from lpc.execution.capacity import Capacity
from lpc.execution.tune import plan_resources
from lpc.files.location import Location
from lpc.models import MODELS, model_class
from lpc.models.frames.cnn import FrameCnnSettings
from lpc.models.loading import trainable_class
from lpc.settings import TuneSettings, read_config, resolve
from lpc.storage.dataset import Dataset
from lpc.storage.lock import exclusively
from lpc.storage.run import Run
from lpc.training.trials import Ledger, search_space
from tests.support import end_tree


def test_a_killed_search_resumes_without_repeating_a_finished_trial(dataset, tmp_path, monkeypatch):
    out, ledger = tmp_path / "out", Ledger(Location.of(tmp_path / "out"))
    arguments = ["tune", dataset, out, "--preset", "tiny", "--trials", "4"]
    process = psutil.Popen([sys.executable, "-m", "lpc", *arguments])
    try:
        deadline = time.monotonic() + 300
        while not any(trial.status == "finished" for trial in ledger.trials()):
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.2)
    finally:
        end_tree(process)
    before = ledger.trials()
    done = [trial for trial in before if trial.status == "finished"]
    written = [ledger.run_of(trial).weights.info().mtime_ns for trial in done]
    assert len(done) < 4

    def copy_under_lock(self, other):
        with pytest.raises(lpc.LpcError, match="another"), exclusively(ledger.root):
            pass
        copy_to(self, other)

    copy_to = Run.copy_to
    monkeypatch.setattr(Run, "copy_to", copy_under_lock)
    result = lpc.tune(dataset, out, preset="tiny", trials=4)
    after = ledger.trials()
    assert [trial.number for trial in after] == [1, 2, 3, 4]
    assert len({str(trial.point) for trial in after}) == 4
    assert [trial.point for trial in after[: len(before)]] == [trial.point for trial in before]
    assert all(trial in after for trial in done) and "started" not in {t.status for t in after}
    assert [ledger.run_of(trial).weights.info().mtime_ns for trial in done] == written

    assert result.trials[0].loss == min(t.loss for t in after if t.status == "finished")
    plan, config = Run.at(out / "best").read().plan, out / "best/config.toml"
    kind = model_class(read_config(config)["model"]).Settings
    assert resolve(kind, config=config).essentials() == plan.settings
    assert plan.settings["learning_rate"] == result.trials[0].point["learning_rate"]
    assert lpc.evaluate(out / "best", dataset).evaluation.model
    assert "image/svg+xml" in (out / "leaderboard.html").read_text()
    with pytest.raises(lpc.UsageError, match="holds another search"):
        lpc.tune(dataset, out, preset="tiny", epochs=9)


def test_the_trial_after_one_that_was_stopped_is_not_lost(dataset, tmp_path):
    """A rate of almost nothing falls behind the first trials, and must be stopped in mid-run."""
    (tmp_path / "space.toml").write_text("[space]\nlearning_rate = [1e-9, 0.003]\n")
    fixed = {
        key: FrameCnnSettings.presets["tiny"][key]
        for key in ("input_size", "channels", "dense_size")
    }
    fixed |= {"dropout": 0, "weight_decay": 0, "batch_size": 16, "epochs": 30, "patience": 0}
    search = {"model": "frame-cnn", "trials": 5, "concurrent": 1, "config": tmp_path / "space.toml"}
    trials = lpc.tune(dataset, tmp_path / "out", **search, **fixed).trials
    statuses = [trial.status for trial in sorted(trials, key=lambda trial: trial.number)]
    assert len(statuses) == 5 and set(statuses) == {"finished", "stopped"}
    assert "stopped" in statuses[:-1]


def test_a_diverging_trial_is_recorded_and_the_search_goes_on(dataset, tmp_path):
    dataset = shutil.copytree(dataset, tmp_path / "dataset")
    (tmp_path / "space.toml").write_text("[space]\nlearning_rate = [1e30, 0.001]\n")
    settings = {"model": "frame-cnn-clustered", "preset": "tiny", "loss": "mse", "trials": 3}
    trials = lpc.tune(dataset, tmp_path / "out", config=tmp_path / "space.toml", **settings).trials
    outcomes = {(t.point["learning_rate"], t.status, "diverged" in (t.error or "")) for t in trials}
    assert outcomes == {(1e30, "failed", True), (0.001, "finished", False)}
    assert Run.at(tmp_path / "out/best").read().spec["k"] == trials[0].point["k"]

    changed = Dataset.open(dataset)
    changed.encoders["text"]["revision"] = "another"
    changed.save()
    for row in changed.sources():
        changed.record([replace(row, **changed.spaces)])
    with pytest.raises(lpc.UsageError, match="holds another search"):
        lpc.tune(dataset, tmp_path / "out", config=tmp_path / "space.toml", **settings)


@pytest.mark.parametrize(
    ("cpus", "gpus", "workers", "concurrent", "expected"),
    [
        (2, 0, 1, None, (2, 1, 0)),
        (2, 0, 2, None, (1, 2, 0)),
        (64, 0, 1, None, (8, 8, 0)),
        (32, 4, 2, None, (2, 16, 2)),
        (2, 0, 1, 3, "--concurrent 2 would fit"),
        (32, 1, 2, None, "--workers 1 would fit"),
    ],
)
def test_a_plan_fits_the_cluster_or_is_refused(cpus, gpus, workers, concurrent, expected):
    arguments = Capacity(cpus, gpus, cpus, True), TuneSettings(concurrent=concurrent), workers
    if isinstance(expected, str):
        with pytest.raises(lpc.UsageError, match=expected):
            plan_resources(*arguments)
    else:
        at_once, share = plan_resources(*arguments)
        assert (at_once, share.cpus, share.gpus) == expected


@pytest.mark.parametrize("name", [name for name in MODELS if trainable_class(name)])
def test_every_model_brings_a_space_that_fixed_settings_leave(name):
    assert "learning_rate" in search_space(name, {}, {})
    assert "dropout" not in search_space(name, {"dropout": 0}, {})


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ({"dropuot": [0]}, "did you mean 'dropout'"),
        ({"dropout": [2]}, "dropout = 2"),
        ({"dropout": 0.1}, "must be a list"),
        ({"loss": ["mse"]}, "could not be compared"),
        ({"model": ["event-flat"]}, "their losses differ"),
        ({"dropout": {"low": 0.5, "high": 0.1}}, "must run upwards"),
        ({"dropout": {"low": 0.0, "high": 0.1, "log": True}}, "from above 0"),
    ],
)
def test_a_wrong_space_is_refused(override, message):
    with pytest.raises(lpc.UsageError, match=message):
        search_space("frame-cnn", {}, override)
