"""Baselines that borrow the commentary of a training window: a random one, and the nearest."""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from lpc.records import Entity, SourceRow, Window, digest
from lpc.storage.dataset import Dataset
from lpc.storage.matches import read_match

MOST_WINDOWS = 20_000


def _terms(window: Window) -> list[str]:
    fields = ((event.type, event.subject, event.actor, event.team) for event in window.events)
    return [term for terms in fields for term in terms if term] or ["nothing"]


class TrainingWindows:
    def __init__(self, dataset: Dataset) -> None:
        train = [r for r in dataset.sources() if r.events and r.pairs and r.split == "train"]
        self.people: set[Entity] = set()
        self.texts: list[str] = []
        groups, terms = [], []
        for source in sorted(train, key=lambda row: digest(row.name, row.period)):  # a fair sample
            if len(self.texts) >= MOST_WINDOWS:
                break
            match, windows = read_match(dataset, source)
            self.people.update(match.players)
            for window in filter(lambda window: window.lines, windows):
                self.texts.append(window.text)
                groups.append(source.group)
                terms.append(_terms(window))
        self.groups = np.array(groups, str)
        self.vectoriser = TfidfVectorizer(analyzer=list, sublinear_tf=True)
        self.vectors = self.vectoriser.fit_transform(terms) if terms else None

    def texts_for(self, source: SourceRow, windows: list[Window]) -> dict[str, list[str]]:
        """Never from the same match. Empty if there is no other to borrow from."""
        others = np.flatnonzero(self.groups != source.group)
        if self.vectors is None or not len(others):
            return {}
        similarity = self.vectoriser.transform(map(_terms, windows)) @ self.vectors[others].T
        chosen = {
            "random_window": source_random(source).choice(others, len(windows)),
            "nearest_window": np.take(others, similarity.toarray().argmax(1)),
        }
        return {name: [self.texts[place] for place in places] for name, places in chosen.items()}


def source_random(source: SourceRow) -> np.random.Generator:
    """The same draws wherever the archive is kept."""
    return np.random.default_rng([*source.name.encode(), source.period or 0])
