"""The commands that must start at once, and what they import."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.footage import captioned_archive, league_games
from benchmarks.measure import lpc, print_table

HEAVY = "ray", "torch"


def timed(*arguments: object) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - started


def row(label: str, *arguments: object) -> list[object]:
    traced = [sys.executable, "-X", "importtime", *map(str, arguments)]
    log = subprocess.run(traced, check=True, capture_output=True, text=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    seconds = median(timed(*arguments) for _ in range(3))
    return [label, f"{seconds:.2f}", ", ".join(name for name in HEAVY if name in imported)]


def main() -> None:
    videos, command = captioned_archive(15), ("-m", "lpc")
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        lpc("run", videos, out)
        run = out / "runs/frame-matcher"
        load = "import sys, lpc.models.loading as m; m.load_model(m.Run.at(sys.argv[1])).encoder"
        speak = "commentate", videos / "video-0.mp4", out / "said", "--run", run
        rows = [
            row("`lpc --help`", *command, "--help"),
            row("`lpc status`", *command, "status", out / "dataset"),
            row("The narrator on one game", *command, "commentate", league_games(1), out / "told"),
            row("`frame-matcher` on a 15 s video", *command, *speak),
            row("Only loading that model", "-c", load, run),
        ]
    print_table(["Command", "Seconds, median of 3", "Imports"], rows)


if __name__ == "__main__":
    main()
