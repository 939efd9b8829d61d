"""How long after a major event `lpc commentate --follow` prints its line.

    python -m benchmarks.live

Events are far enough apart that no other line is being spoken. Each figure runs from writing the
event, or from its first showing in the mock Live Client, to reading the line from lpc's output.
"""

import json
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any, TextIO

from tests.live import certificates, following, mock_client
from tests.logs import NAMES

EVENTS, APART_SECONDS = 12, 9


def report(name: str, cast: Any, happen: Callable[[int], str]) -> None:
    """`happen` causes an event, and gives a word of its line."""
    delays, chance = [], random.Random(0)
    for number in range(EVENTS):
        time.sleep(APART_SECONDS + chance.random())
        started = time.monotonic()
        cast.hear(happen(number))
        delays.append(time.monotonic() - started)
    print(f"{name}: median {median(delays):.2f} s, longest {max(delays):.2f} s", flush=True)


def writer_to(stream: TextIO) -> Callable[[int], str]:
    started = time.monotonic()

    def happen(number: int) -> str:
        event = {"time": time.monotonic() - started, "type": "goal", "actor": f"Player{number}"}
        print(json.dumps(event), file=stream, flush=True)
        return event["actor"]

    return happen


def main(folder: Path) -> None:
    with (folder / "game.jsonl").open("w") as log, following(log.name, folder / "out") as cast:
        report("a growing file", cast, writer_to(log))
    with following("-", folder / "out") as cast:
        report("standard input", cast, writer_to(cast.stdin))
    root, key = certificates(folder)
    flags = "--certificate", root, "--talkativeness", 0  # or analysis would fill the pauses
    with mock_client(key) as game, following(game.url, folder / "out", *flags) as cast:

        def kill(number: int) -> str:
            killer, victim = NAMES[number % 5], NAMES[5 + number % 5]
            game.happen("ChampionKill", KillerName=killer, VictimName=victim)
            return victim.split()[1]

        game.happen("GameStart")
        report("a Live Client over TLS", cast, kill)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
