"""Writes a training's losses for TensorBoard."""

import tempfile
from pathlib import Path

from lpc.files.location import Location


def write_history(folder: Location, history: list[dict[str, float]]) -> None:
    """Rewrites one file whole: that works on S3, and a resumed training repeats no point."""
    from tensorboardX import SummaryWriter

    with tempfile.TemporaryDirectory() as scratch:
        with SummaryWriter(scratch) as writer:
            for epoch, losses in enumerate(history, 1):
                for name, value in losses.items():
                    writer.add_scalar(name, value, epoch)
        (events,) = Path(scratch).iterdir()
        (folder / "events.out.tfevents.lpc").write_bytes(events.read_bytes())
