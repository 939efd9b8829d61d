"""Peak memory of ingest, over all its processes, on a short video and on one ten times as long."""

import tempfile

from benchmarks.footage import archive
from benchmarks.measure import ON_RAY, RESNET, measure, print_table


def main() -> None:
    results = {}
    for minutes in (12, 120):
        with tempfile.TemporaryDirectory() as dataset:
            results[minutes] = measure(
                *ON_RAY, "ingest", archive("h264", minutes), dataset, "--image-encoder", RESNET
            )
    rows: list[list[object]] = [
        [
            minutes,
            f"{run.seconds:.0f}",
            f"{run.peak_mb:.0f}",
            f"{run.peak_mb / results[12].peak_mb:.2f}x",
        ]
        for minutes, run in results.items()
    ]
    print_table(["Minutes of 720p30 H.264", "Seconds", "Peak MB", "Against the short one"], rows)


if __name__ == "__main__":
    main()
