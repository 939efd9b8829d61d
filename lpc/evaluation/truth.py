"""Truth: whether a reader that learned only from people's lines can tell what happened."""

import math
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from lpc.evaluation.accounts import Account
from lpc.evaluation.bootstrap import Totals
from lpc.games import game_named
from lpc.games.lexicon import words_of
from lpc.games.remarks import Remark, notable_events, outcome_of
from lpc.records import Match

MOST_REMARKS = 50_000
# An outcome is scored if it is major or has this share of the remarks, and has enough to learn.
LEAST_SHARE, LEAST_REMARKS = 0.05, 20


class Labelled(NamedTuple):
    text: str
    outcome: str
    is_major: bool
    group: str


def labelled(match: Match, remarks: list[Remark], group: str) -> list[Labelled]:
    facts = game_named(match.game).facts
    return [
        Labelled(text, outcome_of(match, event), bool(facts(event)), group)
        for *_, text, event in remarks
        if event
    ]


def outcomes_to_score(examples: list[Labelled]) -> list[str]:
    counts = Counter(example.outcome for example in examples)
    major = {example.outcome for example in examples if example.is_major}
    return sorted(
        outcome
        for outcome, count in counts.items()
        if count >= LEAST_REMARKS and (outcome in major or count >= LEAST_SHARE * len(examples))
    )


def word_pairs() -> Any:
    """TF-IDF of words and of pairs of words."""
    return TfidfVectorizer(tokenizer=words_of, token_pattern=None, ngram_range=(1, 2), min_df=2)


class Reader:
    """Logistic regression from a remark to the outcome of its event."""

    def __init__(self, examples: list[Labelled], outcomes: list[str]) -> None:
        self.outcomes = {outcome: column for column, outcome in enumerate(outcomes)}
        known = [example for example in examples if example.outcome in self.outcomes]
        self.classifier = make_pipeline(
            word_pairs(), LogisticRegression(class_weight="balanced", max_iter=300)
        ).fit([example.text for example in known], [example.outcome for example in known])

    def sums(self, account: Account) -> Totals:
        """For each window and outcome: remarks read rightly, remarks, and events."""
        match, windows = account.scored.match, account.scored.windows
        sums = np.zeros((len(windows), 3, len(self.outcomes)))
        told = [(n, r.text, outcome_of(match, r.event)) for n, r in account.written if r.event]
        told = [remark for remark in told if remark[2] in self.outcomes]
        guesses = self.classifier.predict([text for _, text, _ in told]) if told else []
        for (place, _, outcome), guess in zip(told, guesses, strict=True):
            sums[place, :2, self.outcomes[outcome]] += guess == outcome, 1
        for event in notable_events(match):
            window, outcome = account.scored.place_of(event.clock), outcome_of(match, event)
            if window is not None and outcome in self.outcomes:
                sums[window, 2, self.outcomes[outcome]] += 1
        return sums.reshape(len(windows), -1)


def balanced_accuracy(totals: Totals) -> float:
    """An outcome that happened and was never spoken of scores 0, so silence is no way out."""
    right, remarks, events = totals.reshape(3, -1)
    happened = (events + remarks) > 0
    return float(np.mean((right / np.maximum(remarks, 1))[happened])) if any(happened) else math.nan
