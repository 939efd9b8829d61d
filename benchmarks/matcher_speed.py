"""`commentate` with `frame-matcher`, beside an earlier lpc: `python -m ... CHECKOUT`.

The earlier one trains the run, on real screenshots, and both use it on the same video.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.footage import archive, cache
from benchmarks.measure import LPC, measure, print_table
from lpc.settings import IMAGE_TEXT_ENCODER

EPISODES, MINUTES = "frames/captioned/server-s*/*", 3


def main(checkout: str) -> None:
    earlier = "env", "-C", checkout, f"PYTHONPATH={checkout}", *LPC
    dataset, run = cache() / "earlier-dataset", cache() / "earlier-run"
    episodes = Path(os.environ["LPC_REAL_DATA"], EPISODES)
    measure(*earlier, "ingest", episodes, dataset, "--image-encoder", IMAGE_TEXT_ENCODER)
    measure(*earlier, "train", dataset, run, "--model", "frame-matcher")
    rows: list[list[object]] = []
    for name, program in (("This lpc", LPC), ("The earlier one", earlier)):
        with tempfile.TemporaryDirectory() as out:
            took = measure(*program, "commentate", archive("h264", MINUTES), out, "--run", run)
            said = next(Path(out).glob("*.jsonl")).read_text().splitlines()
        lines = [
            f"{line['start']:.0f}-{line['end']:.0f} s: {line['text']}"
            for line in map(json.loads, said)
        ]
        print(name, *lines, sep="\n  ", file=sys.stderr)
        rows.append([name, f"{took.seconds:.0f}", f"{took.peak_mb:,.0f}", len(lines)])
    print_table([f"{MINUTES} min of 720p30", "Seconds", "Peak MB", "Lines"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
