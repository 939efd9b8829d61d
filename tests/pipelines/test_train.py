import pytest
import safetensors.torch
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import lpc
from lpc.models.frames.cnn import FrameCnnSettings
from lpc.settings import resolve
from lpc.storage.dataset import Dataset
from lpc.storage.run import Run
from lpc.training.job import Job


def test_two_workers_match_one_at_the_same_batch_size(dataset, tmp_path):
    settings = {"dropout": 0, "batch_size": 15, "mixed_precision": False}
    assert lpc.train(dataset, tmp_path / "two", preset="tiny", workers=2, **settings).workers == 2
    chosen = resolve(FrameCnnSettings, "tiny", flags=settings)
    Job.on(Dataset.open(dataset), Run.at(tmp_path / "one"), "frame-cnn", chosen).fit(
        torch.device("cpu")
    )
    one, two = (
        safetensors.torch.load_file(tmp_path / n / "model.safetensors") for n in ("one", "two")
    )
    torch.testing.assert_close(one, two, atol=2e-4, rtol=0)


def test_a_run_holds_its_logs_and_no_pickle(trained):
    logs = EventAccumulator(str(trained / "tensorboard")).Reload()
    history = Run.at(trained).read()[2]["history"]
    expected = [epoch["validation_loss"] for epoch in history]
    assert [event.value for event in logs.Scalars("validation_loss")] == pytest.approx(expected)
    files = {path.name for path in trained.iterdir() if path.is_file()}
    assert files == {"training.json", "run.json", "model.safetensors", "lines.parquet"}


def test_more_workers_than_the_cluster_has_are_refused_at_once(dataset, tmp_path):
    with pytest.raises(lpc.UsageError, match="lower --workers"):
        lpc.train(dataset, tmp_path, workers=5000, batch_size=5000)
