"""Whole ingest with the default encoder, start-up included, beside Ray's own pipeline."""

import sys
import tempfile

from benchmarks.footage import archive
from benchmarks.measure import ON_RAY, lpc, measure, print_table
from lpc.settings import IMAGE_TEXT_ENCODER

# Height, frames a second, and minutes of each of two videos.
CASES = ((720, 30, 3), (1080, 60, 1))
CONTENDERS = {
    "`lpc ingest`": (sys.executable, "-m", "lpc", "ingest"),
    "`lpc ingest` through Ray Data": (*ON_RAY, "ingest"),
    "Ray's pipeline": (sys.executable, "-m", "benchmarks.ray_pipeline", IMAGE_TEXT_ENCODER),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as out:  # downloads the model, and calibrates it
        lpc("ingest", archive("h264", 1), out)
    for height, fps, minutes in CASES:
        folder, results = archive("h264", minutes, 2, height, fps), {}
        for name, command in CONTENDERS.items():
            with tempfile.TemporaryDirectory() as out:
                results[name] = measure(*command, folder, out)
        ours = results["`lpc ingest`"].seconds
        rows: list[list[object]] = [
            [name, f"{took.seconds:.0f}", f"{took.seconds / ours:.2f}x", f"{took.peak_mb:,.0f}"]
            for name, took in results.items()
        ]
        title = f"{2 * minutes} min of {height}p{fps} H.264"
        print_table([title, "Seconds", "Time against lpc", "Peak MB"], rows)


if __name__ == "__main__":
    main()
