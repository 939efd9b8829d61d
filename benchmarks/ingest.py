"""Whole ingest, start-up included, beside `read_videos` + eager ResNet-50 + `write_parquet`."""

import sys
import tempfile
from pathlib import Path

import pyarrow.dataset

from benchmarks.footage import archive
from benchmarks.measure import lpc, measure, print_table

MINUTES, VIDEOS = 5, 6


def main() -> None:
    folder = archive("h264", MINUTES, VIDEOS)
    with tempfile.TemporaryDirectory() as scratch:
        # Downloads the model, which both sides use, and fills the int8 cache.
        lpc("ingest", archive("h264", 1), Path(scratch, "warm-up"))
        ours, theirs = Path(scratch, "lpc"), Path(scratch, "ray")
        timed = {
            "`lpc ingest`": (lpc("ingest", folder, ours).seconds, ours / "frames"),
            "Ray's pipeline": (
                measure(sys.executable, "-m", "benchmarks.ray_pipeline", folder, theirs).seconds,
                theirs,
            ),
        }
        rows: list[list[object]] = [
            [
                name,
                pyarrow.dataset.dataset(table).count_rows(),
                f"{seconds:.0f}",
                f"{seconds / timed['`lpc ingest`'][0]:.2f}x",
            ]
            for name, (seconds, table) in timed.items()
        ]
    title = f"{MINUTES * VIDEOS} min of 720p30 H.264"
    print_table([title, "Frames", "Seconds", "Time against lpc"], rows)


if __name__ == "__main__":
    main()
