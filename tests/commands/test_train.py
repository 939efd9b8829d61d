import time
from contextlib import suppress

import psutil
import pytest
import ray
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import lpc
from lpc.execution import runtime
from lpc.execution.train import RESTARTED, reports_of
from lpc.models.frames.cnn import FrameCnnSettings
from lpc.settings import resolve
from lpc.storage.dataset import Dataset
from lpc.storage.run import Run
from lpc.training.job import Job
from tests.support import until


def test_a_run_holds_its_logs_and_no_pickle(trained):
    logs = EventAccumulator(str(trained / "tensorboard")).Reload()
    history = Run.at(trained).read().training.history
    expected = [epoch["validation_loss"] for epoch in history]
    assert [event.value for event in logs.Scalars("validation_loss")] == pytest.approx(expected)
    files = {path.name for path in trained.iterdir() if path.is_file()} - {".lock"}
    assert files == {"training.json", "run.json", "model.safetensors", "lines.parquet"}


def test_more_workers_than_the_cluster_has_are_refused_at_once(dataset, tmp_path):
    with pytest.raises(lpc.UsageError, match="lower --workers"):
        lpc.train(dataset, tmp_path, workers=5000, batch_size=5000)


def test_with_no_cluster_one_worker_trains_in_this_process_as_it_would_on_ray(
    dataset, trained, tmp_path, monkeypatch
):
    monkeypatch.setattr(runtime, "is_available", lambda: False)
    monkeypatch.setattr(runtime, "connected", None)
    seed = torch.get_rng_state()
    with torch.no_grad():
        result = lpc.train(dataset, tmp_path, preset="tiny", epochs=25, learning_rate=0.003)
    assert torch.equal(seed, torch.get_rng_state())
    expected = Run.at(trained).read().training.history
    assert result.history[:3] == [pytest.approx(epoch, rel=1e-3) for epoch in expected[:3]]
    logs = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert len(logs.Scalars("train_loss")) == len(result.history)


def long_job(dataset, folder, epochs):
    settings = resolve(
        FrameCnnSettings, "tiny", flags={"epochs": epochs, "patience": 0, "checkpoint_seconds": 0}
    )
    job = Job.on(Dataset.open(dataset), Run.at(folder), "frame-cnn", settings)
    assert job.claim_folder()
    return job


def test_a_task_that_is_stopped_writes_no_more_and_frees_its_cores(dataset, ray_cluster, tmp_path):
    job = long_job(dataset, tmp_path, 10**6)
    reports = reports_of(job, ray_cluster, as_task=True)
    next(reports)
    reports.close()
    job.run.checkpoint.delete()
    until(lambda: ray.available_resources().get("CPU") == ray_cluster.cpus)
    time.sleep(1)
    assert not job.run.checkpoint.exists()


def test_a_task_that_is_killed_goes_on_from_its_checkpoint(dataset, ray_cluster, tmp_path, capsys):
    job = long_job(dataset, tmp_path, 150)
    reports = reports_of(job, ray_cluster, as_task=True)
    reached = next(reports).share
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if " ".join(process.cmdline()).startswith("ray::_fit"):
                process.kill()
    assert all(report.share >= reached for report in reports)
    assert len(job.run.read().training.history) == 150 and RESTARTED in capsys.readouterr().err
