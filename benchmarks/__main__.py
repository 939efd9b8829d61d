"""`python -m benchmarks [NAME...]`: every command through every door, then each against its peers.

A trained football model in LPC_EVENT_RUN is used for generation. Otherwise a small one is trained.
"""

import os
import subprocess
import sys

from benchmarks.footage import cache
from benchmarks.football import football_manifest
from benchmarks.measure import lpc

NAMES = (
    "commands",
    "startup",
    "ingest",
    "sampling",
    "writer_speed",
    "server",
    "training_start",
    "frame_training",
    "lora_training",
    "sharing",
    "event_training",
    "generation",
)


def arguments_of(name: str) -> list[object]:
    if name not in ("event_training", "generation"):
        return []
    dataset, run = cache() / "football", os.environ.get("LPC_EVENT_RUN")
    lpc("ingest", football_manifest(cache()), dataset)
    if name == "generation" and not run:
        run = str(cache() / "football-run")
        lpc("train", dataset, run, "--model", "event-hierarchical", "--preset", "small")
    return [run, dataset] if name == "generation" else [dataset]


for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}", flush=True)
    subprocess.run(
        [sys.executable, "-m", f"benchmarks.{name}", *map(str, arguments_of(name))], check=True
    )
