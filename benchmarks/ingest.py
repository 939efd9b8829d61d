"""Whole ingest with the default encoder, start-up included, beside Ray's own pipeline and Daft.

`python -m benchmarks.ingest [720p] [1080p] [long] [cores]` runs only the named cases.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks import peers
from benchmarks.footage import archive, cache
from benchmarks.measure import LPC, ON_RAY, Measurement, measure, peers_python, print_table
from lpc.settings import IMAGE_TEXT_ENCODER

# Height, frames a second, and minutes of each of two videos.
CASES = {"720p": (720, 30, 1), "1080p": (1080, 60, 1), "long": (720, 30, 5)}
INGEST = *LPC, "ingest"


def ingested(command: tuple[object, ...], folder: Path) -> Measurement:
    with tempfile.TemporaryDirectory() as out:
        return measure(*command, folder, out)


def compare(title: str, contenders: dict[str, tuple[object, ...]], folder: Path) -> None:
    """Against the first of them."""
    results = {name: ingested(command, folder) for name, command in contenders.items()}
    ours = next(iter(results.values())).seconds
    rows: list[list[object]] = [
        [name, f"{took.seconds:.0f}", f"{took.seconds / ours:.2f}x", f"{took.peak_mb:,.0f}"]
        for name, took in results.items()
    ]
    print_table([title, "Seconds", "Time against the first", "Peak MB"], rows)


def main(*chosen: str) -> None:
    peer, graph = (peers_python(), "-P", peers.__file__), cache() / "encoder.onnx"
    if not graph.exists():
        measure(*peer, "export", IMAGE_TEXT_ENCODER, graph)
    ingested(INGEST, archive("h264", 1))  # downloads the model, and calibrates it
    contenders: dict[str, tuple[object, ...]] = {
        "`lpc ingest`": INGEST,
        "`lpc ingest` through Ray Data": (*ON_RAY, "ingest"),
        "Ray's pipeline": (sys.executable, "-m", "benchmarks.ray_pipeline", IMAGE_TEXT_ENCODER),
        "Daft and ONNX Runtime": (*peer, "daft-ingest", graph),
    }
    for case in chosen or [*CASES, "cores"]:
        if case == "cores":
            pinned = {f"Cores {cores}": ("taskset", "-c", cores, *INGEST) for cores in ("0,1", "0")}
            compare("6 min of 720p30", {**pinned}, archive("h264", 3, 2))
        else:
            height, fps, minutes = CASES[case]
            folder = archive("h264", minutes, 2, height, fps)
            compare(f"{2 * minutes} min of {height}p{fps}", contenders, folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
