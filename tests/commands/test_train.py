import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import lpc
from lpc.storage.run import Run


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
