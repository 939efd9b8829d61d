"""Frame sampling at 1 FPS, beside decord and decord2.

Set LPC_DECORD2_PYTHON to an interpreter that has decord2 installed.
"""

import os
import sys
from pathlib import Path

from benchmarks.footage import archive
from benchmarks.measure import measure, print_table

CONTENDERS = {
    "lpc": (sys.executable, "lpc"),
    "lpc, exact grid": (sys.executable, "lpc_exact"),
    "decord `get_batch`": (sys.executable, "decord"),
    "decord2 `get_batch`": (os.environ.get("LPC_DECORD2_PYTHON"), "decord"),
}
CASES = [
    ("h264", 5, 6, ["lpc", "lpc, exact grid", "decord `get_batch`"]),
    ("vp9", 3, 2, ["lpc", "decord2 `get_batch`"]),
    ("av1", 3, 2, ["lpc", "decord2 `get_batch`"]),
]


def main() -> None:
    rows: list[list[object]] = []
    for codec, minutes, videos, names in CASES:
        folder, times = archive(codec, minutes, videos), []
        for name in names:
            python, function = CONTENDERS[name]
            if python:
                result = measure(python, Path(__file__).with_name("samplers.py"), function, folder)
                frames, seconds = result.output.split()
                times.append(float(seconds))
                label = f"{codec}, {minutes * videos} min"
                rows.append(
                    [label, name, frames, f"{times[-1]:.1f}", f"{times[-1] / times[0]:.2f}x"]
                )
    print_table(["720p30", "Sampler", "Frames", "Seconds", "Time against lpc"], rows)


if __name__ == "__main__":
    main()
