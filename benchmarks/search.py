"""How often search finds what is there, and says so when nothing is.

`python -m benchmarks.search TRANSCRIPTS FRAMES` takes two datasets. The queries are model-written.
Those in queries.csv paraphrase a passage that was drawn at random, or have no answer.
"""

import csv
import sys
from pathlib import Path

import lpc
from benchmarks.measure import print_table

# A hit this near to the passage's middle line shows the passage.
WITHIN_SECONDS = 15
SPLITS = "validation", "test"
# What to ask for, and the start of the name of the biome's folder.
SIGHTS = {
    "validation": {
        "a snowy landscape": "snow",
        "an orange canyon": "badlands",
        "sand dunes": "desert",
        "a murky swamp": "swamp",
    },
    "test": {
        "snow on the ground": "snow",
        "red rock cliffs": "badlands",
        "a desert with cacti": "desert",
        "acacia trees in dry grass": "savanna",
    },
}


def queries(split: str, have_answers: bool = True) -> list[dict[str, str]]:
    with Path(__file__).with_name("queries.csv").open() as file:
        rows = csv.DictReader(file)
        return [row for row in rows if (row["split"], bool(row["file"])) == (split, have_answers)]


def rank_of(row: dict[str, str], dataset: str) -> float:
    right = (
        rank
        for rank, moment in enumerate(lpc.search(dataset, row["query"]).moments, 1)
        if moment.path.endswith(row["file"])
        and abs(moment.time - float(row["time"])) <= WITHIN_SECONDS
    )
    return next(right, float("inf"))


def unanswered(split: str, dataset: str, only: str | None = None) -> str:
    asked = [row["query"] for row in queries(split, have_answers=False)]
    empty = sum(not lpc.search(dataset, query, only=only).moments for query in asked)
    return f"{empty} of {len(asked)}"


def main(transcripts: str, frames: str) -> None:
    rows: list[list[object]] = []
    for split in SPLITS:
        ranks = [rank_of(row, transcripts) for row in queries(split)]
        found = (sum(rank <= top for rank in ranks) for top in (1, 5, 10))
        rows.append([split, len(ranks), *found, unanswered(split, transcripts)])
    print_table(["Lines", "Count", "First", "Top five", "Top ten", "Rightly nothing"], rows)
    rows = []
    for split in SPLITS:
        sights = SIGHTS[split].items()
        best = ((lpc.search(frames, query, only="screen").moments, name) for query, name in sights)
        right = sum(bool(hits) and name in hits[0].path.lower() for hits, name in best)
        rows.append([split, len(sights), right, unanswered(split, frames, "screen")])
    print_table(["Frames", "Count", "First", "Rightly nothing"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
