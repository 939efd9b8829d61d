"""Writes a training's losses for TensorBoard."""

import tempfile
from pathlib import Path

from lpc.files.location import Location


class HistoryLog:
    def __init__(self, run: Location) -> None:
        self.file, self.epochs = run / "tensorboard" / "events.out.tfevents.lpc", 0

    def update(self, history: list[dict[str, float]]) -> None:
        """Rewrites one file whole: that works on S3, and a resumed training repeats no point."""
        if len(history) == self.epochs:
            return
        from tensorboardX import SummaryWriter

        with tempfile.TemporaryDirectory() as scratch:
            with SummaryWriter(scratch) as writer:
                for epoch, losses in enumerate(history, 1):
                    for name, value in losses.items():
                        writer.add_scalar(name, value, epoch)
            (events,) = Path(scratch).iterdir()
            self.file.write_bytes(events.read_bytes())
        self.epochs = len(history)
