"""Whole ingest, start-up included, beside Ray's own pipeline, decord, Daft, and its bare work.

`python -m benchmarks.ingest [720p] [1080p] [large]` runs only the named cases.
"""

import sys
import tempfile

from benchmarks import peers
from benchmarks.floors import floor
from benchmarks.footage import archive
from benchmarks.measure import ON_RAY, RESNET, lpc, measure, peers_python, print_table
from lpc.execution.choice import is_small
from lpc.sources.discovery import discover

# Height, frames a second, minutes each, videos. The last is large enough to start a cluster.
CASES = {"720p": (720, 30, 5, 2), "1080p": (1080, 60, 2, 2), "large": (720, 30, 25, 2)}


def main(*chosen: str) -> None:
    peer = peers_python(), "-P", peers.__file__
    resnet = "--image-encoder", RESNET
    contenders = {
        "`lpc ingest`": (sys.executable, "-m", "lpc", "ingest", *resnet),
        "`lpc ingest` through Ray Data": (*ON_RAY, "ingest", *resnet),
        "Ray's pipeline": (sys.executable, "-m", "benchmarks.ray_pipeline", RESNET),
        "decord2": (*peer, "decord-ingest"),
        "Daft": (*peer, "daft-ingest"),
    }
    with tempfile.TemporaryDirectory() as out:  # downloads the model, and fills the int8 cache
        lpc("ingest", archive("h264", 1), out, *resnet)
    for height, fps, minutes, videos in map(CASES.__getitem__, chosen or CASES):
        folder, results = archive("h264", minutes, videos, height, fps), {}
        is_large = not is_small(discover(folder).sources)
        for name, command in contenders.items():
            if is_large and command[: len(ON_RAY)] == ON_RAY:  # the default goes that way too
                continue
            with tempfile.TemporaryDirectory() as out:
                results[name] = measure(*command, folder, out)
        ours, bare = results["`lpc ingest`"].seconds, floor("embedding", folder)
        rows: list[list[object]] = [
            [
                name,
                f"{result.seconds:.0f}",
                f"{result.seconds / ours:.2f}x",
                f"{result.peak_mb:,.0f}",
            ]
            for name, result in results.items()
        ]
        rows.append(["lpc's decoder and encoder, bare", f"{bare:.0f}", f"{bare / ours:.2f}x", ""])
        title = f"{minutes * videos} min of {height}p{fps} H.264"
        print_table([title, "Seconds", "Time against lpc", "Peak MB"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
