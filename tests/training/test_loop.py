import pytest
import torch

from lpc.errors import LpcError, UsageError
from lpc.models.frames.cnn import FrameCnnSettings
from lpc.settings import resolve
from lpc.storage.dataset import Dataset
from lpc.storage.run import Run
from lpc.training import loop
from lpc.training.job import Job

CPU = torch.device("cpu")


def job(dataset, folder, **settings):
    chosen = resolve(FrameCnnSettings, "tiny", flags={"checkpoint_seconds": 0, **settings})
    return Job.on(Dataset.open(dataset), Run.at(folder), "frame-cnn", chosen)


def finished(job):
    assert job.claim_folder()
    job.fit(CPU)
    return job


def test_a_training_killed_in_mid_epoch_resumes_to_the_same_weights(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "REPORT_SECONDS", 0)
    whole = finished(job(dataset, tmp_path / "whole"))

    def die(report):
        if report.share > 0.55:
            raise KeyboardInterrupt

    broken = job(dataset, tmp_path / "broken")
    broken.claim_folder()
    with pytest.raises(KeyboardInterrupt):
        broken.fit(CPU, die)
    with pytest.raises(UsageError, match=r"dropout is 0\.1 there and 0\.5 here"):
        job(dataset, tmp_path / "broken", dropout=0.5).claim_folder()
    shares, checkpoints = [], []
    assert broken.claim_folder()
    broken.fit(CPU, lambda r: (shares.append(r.share), checkpoints.append(r.has_new_checkpoint)))

    assert shares[0] > 0.55 and all(checkpoints)
    assert broken.run.weights.read_bytes() == whole.run.weights.read_bytes()
    assert broken.run.read().training == whole.run.read().training
    assert not broken.claim_folder()


def test_early_stopping_keeps_the_best_epoch(dataset, tmp_path):
    settings = {"learning_rate": 0.02, "checkpoint_seconds": 999}
    stopped = finished(job(dataset, tmp_path / "a", epochs=200, patience=2, **settings))
    result = stopped.run.read().training
    losses = [epoch["validation_loss"] for epoch in result.history]
    assert result.kept_epoch == losses.index(min(losses)) + 1 == len(losses) - 2
    short = finished(job(dataset, tmp_path / "b", epochs=len(losses) - 2, patience=0, **settings))
    assert short.run.weights.read_bytes() == stopped.run.weights.read_bytes()


def test_divergence_is_an_error_and_leaves_no_model(dataset, tmp_path):
    with pytest.raises(LpcError, match="diverged"):
        finished(job(dataset, tmp_path, learning_rate=1e30, loss="mse"))
    assert not Run.at(tmp_path).is_finished()
