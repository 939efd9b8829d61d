"""A trained event model's beam search, for a match's windows together and for one at a time.

`python -m benchmarks.generation RUN DATASET` takes the first logs of the test split.
"""

import sys
import time

from benchmarks.measure import print_table
from lpc.models.defaults import scorable_sources
from lpc.models.loading import load_model
from lpc.settings import CommentateSettings
from lpc.storage.dataset import Dataset
from lpc.storage.matches import read_match
from lpc.storage.run import Run

LOGS = 2


def main(run: str, path: str) -> None:
    model, dataset = load_model(Run.at(run)), Dataset.open(path)
    test = [row for row in scorable_sources(type(model), dataset) if row.split == "test"][:LOGS]
    matches = [read_match(dataset, row) for row in test]
    settings = CommentateSettings(candidates=1)  # the other drafts are sampled
    model.draft(matches[0][0], matches[0][1][:2], settings)  # warms up
    seconds, texts = {}, {}
    for name, at_once in (("lpc", model.windows_at_once), ("One window at a time", 1)):
        model.windows_at_once, started = at_once, time.perf_counter()
        texts[name] = [drafts for match in matches for drafts in model.draft(*match, settings)]
        seconds[name] = time.perf_counter() - started
    rows: list[list[object]] = [
        [
            name,
            f"{s:.1f}",
            f"{s / seconds['lpc']:.2f}x",
            sum(map(list.__eq__, texts[name], texts["lpc"], strict=True)),
        ]
        for name, s in seconds.items()
    ]
    print_table([f"{len(texts['lpc'])} windows", "Seconds", "Time against lpc", "Same text"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
