"""The time from `lpc train` to its first step, and what a Tune trial costs beyond its training."""

import tempfile
from pathlib import Path

from benchmarks.footage import captioned_dataset
from benchmarks.measure import LPC, ON_RAY, measure, print_table

# Its one step takes milliseconds, so a whole command is all overhead.
ONE_STEP = "--model", "frame-cnn", "--preset", "tiny", "--max-steps", 1
FEW, MANY = 2, 22


def main() -> None:
    dataset = captioned_dataset(15)

    def seconds(program: tuple[str, ...], command: str, *flags: object) -> float:
        with tempfile.TemporaryDirectory() as out:
            return measure(*program, command, dataset, Path(out, "run"), *ONE_STEP, *flags).seconds

    timed = {"`lpc train`": seconds(LPC, "train"), "On Ray Train": seconds(ON_RAY, "train")}
    few, many = (seconds(LPC, "tune", "--concurrent", 1, "--trials", n) for n in (FEW, MANY))
    timed |= {f"`lpc tune`, {FEW} trials": few, "Each further trial": (many - few) / (MANY - FEW)}
    print_table(["One step", "Seconds"], [[name, f"{took:.1f}"] for name, took in timed.items()])


if __name__ == "__main__":
    main()
