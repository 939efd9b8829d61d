"""Casts the professional League games, and reports their pace, their variety and their truth.

python -m benchmarks.casts "$LPC_REAL_DATA/league" [--data-dragon]
"""

import random
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import lpc
from benchmarks.audit import audit
from benchmarks.audit.game import Game
from benchmarks.audit.reading import NUMBER, sentences

Line = dict[str, Any]


class Measured(NamedTuple):
    seconds: float  # to read the log and cast it
    speech: float  # as a share of the game
    silence: float  # the longest
    commonest: float  # the share of lines in which one wording stands
    facts: int
    wrong: list[str]
    spoiled: int  # lines that were given a wrong name or number, as a control
    caught: int


def logs_in(folder: Path) -> list[Path]:
    return sorted([*folder.glob("pro-v4/*.json"), *folder.glob("pro-v5/*_timeline.json")])


def wordings(game: Game, line: Line) -> set[str]:
    """Its sentences, without their names, places and numbers."""
    claims = sentences(game, line["text"], [0])
    return {NUMBER.sub("#", re.sub(r"<\w>", "_", claim.masked)) for claim in claims}


def spoiled(game: Game, lines: list[Line], chance: random.Random) -> Iterator[Line]:
    """Each line with one player swapped for a rival, or one number made larger."""
    handles = {n: name for name, n in reversed(game.players.items())}
    for line in lines:
        swaps = [
            (found, str(int(found[0].replace(",", "")) + (200 if "00" in found[0] else 1)))
            for found in re.finditer(r"(?<![\w:])\d[\d,]*\d\b|(?<![\w:])\d\b", line["text"])
        ]
        for n, name in handles.items():
            other = handles[chance.choice([k for k in handles if k != n])]
            named = re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", line["text"])
            swaps += [(found, other) for found in named]
        if swaps:
            found, text = chance.choice(swaps)
            yield line | {
                "text": line["text"][: found.start()] + text + line["text"][found.end() :]
            }


def measure(log: Path, data_dragon: Path, is_named: bool) -> Measured:
    narrator = lpc.load("narrator", data_dragon=data_dragon if is_named else None)
    started = time.perf_counter()
    lines = list(map(asdict, narrator(log)))
    seconds, game = time.perf_counter() - started, Game(log, data_dragon)
    end = max(event["clock"] for line in lines for event in line["evidence"])
    spans = [(0, 0), *((line["start"], line["end"]) for line in lines)]
    uses = Counter(wording for line in lines for wording in wordings(game, line))
    findings = [finding for line in lines for finding in audit(game, line)]
    control = list(spoiled(game, lines[::10], random.Random(log.name)))
    return Measured(
        seconds,
        sum(min(stop, end) - min(start, end) for start, stop in spans) / end,
        max(after[0] - before[1] for before, after in pairwise(spans)),
        max(uses.values()) / len(lines),
        sum(finding.facts for finding in findings),
        [f"{log.name}: {finding.sentence}" for finding in findings if not finding.is_right],
        len(control),
        sum(not all(finding.is_right for finding in audit(game, line)) for line in control),
    )


def main(folder: str, *flags: str) -> None:
    logs, names = logs_in(Path(folder)), Path(folder, "data-dragon")
    games = [measure(log, names, "--data-dragon" in flags) for log in logs]
    for name in ("seconds", "speech", "silence", "commonest"):
        values = [getattr(game, name) for game in games]
        print(f"{name}: median {median(values):.3f}, from {min(values):.3f} to {max(values):.3f}")
    wrong = [sentence for game in games for sentence in game.wrong]
    print(*wrong, sep="\n")
    print(f"{sum(game.facts for game in games):,} names and numbers in {len(games)} games")
    print(f"{len(wrong)} sentences are wrong, or could not be read")
    caught, total = (sum(getattr(game, key) for game in games) for key in ("caught", "spoiled"))
    print(f"control: {caught:,} of {total:,} spoiled lines were caught")


if __name__ == "__main__":
    main(*sys.argv[1:])
