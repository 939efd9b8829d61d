"""The CPU time of a job alone, and of each of two that share the cores."""

import resource
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.footage import captioned_archive, captioned_dataset
from benchmarks.measure import lpc, print_table

type Command = Callable[[Path], tuple[object, ...]]  # given where to write


def cpu_seconds(command: Command, jobs: int) -> float:
    """Of each, with its children."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with tempfile.TemporaryDirectory() as out, ThreadPoolExecutor(jobs) as pool:
        list(pool.map(lambda job: lpc(*command(Path(out, str(job)))), range(jobs)))
    return (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) / jobs


def main() -> None:
    dataset, video = captioned_dataset(120), captioned_archive(15) / "video-0.mp4"
    commands: dict[str, Command] = {
        "`train`": lambda out: (
            "train",
            dataset,
            out,
            "--model",
            "frame-cnn",
            "--max-steps",
            100,
            "--patience",
            0,
        ),
        "`commentate`": lambda out: ("commentate", video, out),
    }
    rows: list[list[object]] = []
    cpu_seconds(commands["`commentate`"], 1)  # calibrates its models
    for name, command in commands.items():
        alone, shared = cpu_seconds(command, 1), cpu_seconds(command, 2)
        rows.append([name, f"{alone:.0f}", f"{shared:.0f}", f"{shared / alone:.2f}x"])
    print_table(["CPU seconds", "Alone", "Beside another", "Ratio"], rows)


if __name__ == "__main__":
    main()
