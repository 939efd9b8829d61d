"""What an evaluation learns from people's lines in other matches. No model has a part in it."""

from collections.abc import Iterator

from lpc.evaluation import truth
from lpc.evaluation.baselines import TrainingWindows
from lpc.evaluation.naturalness import line_key
from lpc.games.glossary import glossary_in, learn_glossary
from lpc.games.remarks import remarks_in
from lpc.records import Match, SourceRow, Window
from lpc.storage.dataset import Dataset
from lpc.storage.matches import in_fair_order, read_match

MOST_LINES = 250_000


class Reference:
    def __init__(self, dataset: Dataset, scored: list[SourceRow]) -> None:
        """It learns from the training split, or failing that from all the matches."""
        paired = [row for row in dataset.finished() if row.events and row.pairs]
        train = [row for row in paired if row.split == "train"]
        groups = {row.group for row in scored}
        self.windows, self.lines = TrainingWindows(), set[int]()
        examples: list[truth.Labelled] = []

        def matches() -> Iterator[tuple[Match, list[Window]]]:
            for source in in_fair_order(train or paired):
                if len(self.lines) >= MOST_LINES:
                    return
                match, windows = read_match(dataset, source)
                remarks = remarks_in(match, windows)
                self.windows.add(source, windows)
                if source.group not in groups:
                    self.lines.update(line_key(remark.text) for remark in remarks)
                if len(examples) < truth.MOST_REMARKS:
                    examples.extend(truth.labelled(match, remarks, source.group))
                yield match, windows

        self.glossary = glossary_in(learn_glossary(matches()))
        # A reader never scores a match that it learned from. If it would, there are two, and each
        # scores the half of the matches that the other learned from.
        learned = sorted({example.group for example in examples})
        self.first_half = set() if groups.isdisjoint(learned) else set(learned[::2])
        parts = [[e for e in examples if e.group not in self.first_half]]
        if self.first_half:
            parts.append([e for e in examples if e.group in self.first_half])
        shared = set.intersection(*(set(truth.outcomes_to_score(part)) for part in parts))
        self.outcomes = sorted(shared) if len(shared) > 1 else []
        self.readers = [truth.Reader(part, self.outcomes) for part in parts if self.outcomes]

    def reader_for(self, source: SourceRow) -> truth.Reader | None:
        """None where there are too few lines to learn from."""
        if not self.readers:
            return None
        return self.readers[0 if source.group in self.first_half else -1]
