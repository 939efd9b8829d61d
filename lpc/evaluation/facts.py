"""Fact precision and recall: the players and events that a text names, against the log."""

import numpy as np

from lpc.commentary.guard import AFTER_SECONDS
from lpc.evaluation.accounts import Account
from lpc.evaluation.bootstrap import Totals
from lpc.games.mentions import Claims
from lpc.language.names import is_cased


def fact_sums(account: Account, claims: Claims) -> tuple[dict[str, Totals], list[list[str]]]:
    """For each window, the two sides of each share, and its claims in order, each once."""
    match, windows = account.scored.match, account.scored.windows
    precision, recall = np.zeros((2, len(windows), 2))
    made: list[dict[str, None]] = [{} for _ in windows]
    cased, reported = is_cased(account.texts), set()
    for place, (start, end, text, _) in account.remarks:
        claimed = dict.fromkeys(mention.name for mention in claims.made_in(text, cased))
        if not claimed:
            continue
        near = match.events_between(start - claims.game.news_seconds, end + AFTER_SECONDS)
        true = {fact for event in near for fact in claims.true_of(event)}
        precision[place] += len(true & claimed.keys()), len(claimed)
        reported |= {id(event) for event in near if claims.headline(event) in claimed}
        made[place] |= claimed
    for place, window in enumerate(windows):
        major = [event for event in window.events if claims.headline(event)]
        recall[place] = sum(id(event) in reported for event in major), len(major)
    return {"fact_precision": precision, "fact_recall": recall}, list(map(list, made))
