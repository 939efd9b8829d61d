"""The football set with a fixed split: 17 matches to train, 3 to validate and 5 to test."""

import csv
import json
import os
import sys
from pathlib import Path


def football_manifest(folder: Path) -> Path:
    """The default split would leave only two matches to test."""
    root = Path(os.environ["LPC_REAL_DATA"], "football").resolve()
    with (root / "manifest.csv").open() as file:
        rows = list(csv.DictReader(file))
    matches = sorted({row["events"] for row in rows})
    manifest = folder / "football.jsonl"
    with manifest.open("w") as file:
        for row in rows:
            place = matches.index(row["events"])
            split = "test" if place % 5 == 4 else "validation" if place % 8 == 0 else "train"
            paths = {key: str(root / row[key]) for key in ("events", "details", "subtitles")}
            print(json.dumps({**row, **paths, "split": split}), file=file)
    return manifest


if __name__ == "__main__":
    print(football_manifest(Path(sys.argv[1])))
