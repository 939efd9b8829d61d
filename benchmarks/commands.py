"""Every command through every door, on a small and a large input, beside its floor.

`python -m benchmarks.commands [small] [large] [cli] [api] [job]` runs only the named ones.
"""

import json
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.doors import DOORS
from benchmarks.floors import floor
from benchmarks.footage import captioned_archive, league_games
from benchmarks.measure import print_table
from lpc.models.frames.cnn import FrameCnnSettings

# The seconds of each of eight videos, and League games.
SIZES = {"small": (15, 1), "large": (120, 100)}
TINY = FrameCnnSettings.presets["tiny"]


class Step(NamedTuple):
    label: str
    words: tuple[object, ...]
    floor: tuple[Any, ...]
    settings: dict[str, object]


def steps(size: str, out: Path) -> Iterator[Step]:
    """In an order in which each finds what it needs."""
    videos, logs = captioned_archive(SIZES[size][0]), league_games(SIZES[size][1])
    dataset, run, said = out / "dataset", out / "run", out / "said"

    def step(*words: object, floor: tuple[Any, ...] = (), **settings: object) -> Step:
        label = f"`{words[0]}`" + ", logs" * (words[1] == logs)
        return Step(label, words, floor or ("reading", dataset), settings)

    def tiny(times: int) -> tuple[Any, ...]:
        return "training", dataset, json.dumps(TINY), times

    yield step("ingest", logs, out / "games", floor=("parsing", logs))
    yield step("commentate", logs, out / "told", floor=("parsing", logs))
    yield step("ingest", videos, dataset, floor=("embedding", videos))
    yield step("status", dataset, floor=("reading", dataset / "sources"))
    yield step("search", dataset, "digging for diamonds", floor=("reading", dataset / "lines"))
    yield step("cluster", dataset, out / "clusters")
    yield step("train", dataset, run)
    yield step("evaluate", run, dataset)
    yield step("commentate", videos, said, floor=("embedding", videos), run=run)
    video = videos / "video-0.mp4"
    yield step(
        "voice", video, video.with_suffix(".srt"), out / "voiced.mp4", floor=("reading", videos)
    )
    yield step("review", videos, out / "pages", floor=("reading", videos), run=said)
    tuning = {"model": "frame-cnn", "preset": "tiny", "trials": 2}
    yield step("tune", dataset, out / "search", floor=tiny(2), **tuning)
    if size == "small":  # these only chain the commands above
        yield step("reproduce", dataset, out / "table", floor=tiny(4), preset="tiny")
        yield step("run", videos, out / "all", floor=("embedding", videos))
    yield step("remove", dataset, video, floor=("reading", dataset / "sources"))


def main(*chosen: str) -> None:
    doors = [door for door in chosen if door in DOORS] or list(DOORS)
    for size in [size for size in SIZES if size in chosen] or SIZES:
        rows: defaultdict[str, list[object]] = defaultdict(list)
        for door in doors:
            with tempfile.TemporaryDirectory() as out, DOORS[door]() as call:
                for label, words, bare, settings in steps(size, Path(out)):
                    result = call(*words, **settings)
                    if not rows[label]:
                        rows[label] += label, f"{floor(*bare):.2f} ({bare[0]})"
                    rows[label].append(f"{result.seconds:.1f} s, {result.peak_mb:,.0f} MB")
                    print(size, *rows[label], file=sys.stderr)
        print_table([f"On the {size} input", "Floor, seconds", *doors], list(rows.values()))


if __name__ == "__main__":
    main(*sys.argv[1:])
