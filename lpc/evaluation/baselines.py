"""Baselines that borrow the commentary of a training window: a random one, and the nearest."""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from lpc.evaluation.accounts import Account, ScoredMatch, shifted, source_random
from lpc.records import Line, SourceRow, Window

MOST_WINDOWS = 20_000


def _terms(window: Window) -> list[str]:
    fields = ((event.type, event.subject, event.actor, event.team) for event in window.events)
    return [term for terms in fields for term in terms if term] or ["nothing"]


class TrainingWindows:
    def __init__(self) -> None:
        self.lines: list[list[Line]] = []  # timed from the start of their window
        self.groups: list[str] = []
        self.terms: list[list[str]] = []
        self.vectoriser = TfidfVectorizer(analyzer=list, sublinear_tf=True)
        self.vectors = None

    def add(self, source: SourceRow, windows: list[Window]) -> None:
        for window in windows if len(self.lines) < MOST_WINDOWS else ():
            if window.lines:
                self.lines.append([shifted(line, -window.start) for line in window.lines])
                self.groups.append(source.group)
                self.terms.append(_terms(window))

    def accounts_for(self, source: SourceRow, scored: ScoredMatch) -> dict[str, Account]:
        """Never from the same match. Empty if there is no other to borrow from."""
        others = np.flatnonzero(np.array(self.groups, str) != source.group)
        if not len(others):
            return {}
        vectors = (
            self.vectoriser.fit_transform(self.terms) if self.vectors is None else self.vectors
        )
        self.vectors, windows = vectors, scored.windows
        similarity = self.vectoriser.transform(map(_terms, windows)) @ vectors[others].T
        chosen = {
            "random_window": source_random(source).choice(others, len(windows)),
            "nearest_window": np.take(others, similarity.toarray().argmax(1)),
        }

        def borrowed(places: list[int]) -> list[Line]:
            pairs = zip(windows, places, strict=True)
            return [shifted(line, window.start) for window, n in pairs for line in self.lines[n]]

        return {name: Account(scored, borrowed(list(places))) for name, places in chosen.items()}
