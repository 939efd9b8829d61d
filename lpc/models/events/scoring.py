"""Evaluates any event model from its text alone, beside the baselines and the commentators."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

import numpy as np

from lpc.analysis import text
from lpc.analysis.bootstrap import Totals, cluster_totals, estimates, resampling_units
from lpc.analysis.names import is_cased
from lpc.games.mentions import EVENT, Claims
from lpc.models.events import narrator
from lpc.models.events.borrowing import Lender, source_random
from lpc.models.events.written import Written
from lpc.progress import Update
from lpc.records import Estimate, Evaluation, Match, SourceRow, Window
from lpc.storage.dataset import Dataset
from lpc.storage.matches import read_match

EXAMPLES = 12
HUMAN, SHUFFLED = "human", "shuffled_inputs"

Writer = Callable[[Match, list[Window]], Written]
# The negative log-likelihood of each window's commentary, given the events of the second list's.
Surprise = Callable[[Match, list[Window], list[Window]], list[float]]


def evaluate(
    dataset: Dataset,
    sources: list[SourceRow],
    write: Writer | None,  # None for the narrator, which is also a baseline
    update: Update,
    surprise: Surprise | None = None,
) -> Evaluation:
    with_reference = any(source.pairs for source in sources)
    sources = [source for source in sources if source.pairs or not with_reference]
    lender = Lender(dataset)
    shown = set(np.linspace(0, sum(s.pairs or 1 for s in sources) - 1, EXAMPLES).round().tolist())
    # (system, metric) -> each window's number, and its sums
    sums: defaultdict[tuple[str, str], list[tuple[int, Sequence[float]]]] = defaultdict(list)
    groups: list[str] = []
    examples = []
    for done, source in enumerate(sources, 1):
        match, every = read_match(dataset, source)
        places = [n for n, window in enumerate(every) if window.lines or not with_reference]
        windows = [every[place] for place in places]
        told = narrator.window_texts(match, every)
        ours, unguarded, drafted, shares, narrated = (
            [own[place] for place in places] if own else []
            for own in (*(write(match, every) if write else Written(told)), told)
        )
        # Within the match, so that knowing its players is no help, and never a window's own.
        order = source_random(source).permutation(len(windows))
        swapped = np.roll(order, 1)[np.argsort(order)]
        texts: dict[str, list[Any]] = {
            "model": ours,
            **({"unguarded": unguarded, "first_draft": drafted} if unguarded else {}),
            **(lender.texts_for(source, windows) if with_reference else {}),
            "narrator": narrated,
            SHUFFLED: [ours[place] for place in swapped],
            **({HUMAN: [window.text for window in windows]} if with_reference else {}),
        }
        numbers = range(len(groups), len(groups) + len(windows))
        claims = Claims(match, lender.people)
        for system, passages in _passages(texts, windows, claims).items():
            for name, metric in text.METRICS.items():
                if not metric.needs_reference or (with_reference and system != HUMAN):
                    sums[system, name] += zip(numbers, map(metric.sums, passages), strict=True)
        if shares:
            sums["model", "narrator_share"] += zip(numbers, cast(Any, shares), strict=True)
        if surprise:
            lengths = [len(window.text.split()) for window in windows]
            for system, inputs in (("model", windows), (SHUFFLED, [windows[p] for p in swapped])):
                both = zip(surprise(match, windows, inputs), lengths, strict=True)
                sums[system, "perplexity"] += zip(numbers, both, strict=True)
        examples += [
            _example(source, match, claims, windows[row], {s: own[row] for s, own in texts.items()})
            for row, number in enumerate(numbers)
            if number in shown
        ]
        groups += [source.group] * len(windows)
        update(done / len(sources), f"{len(groups):,} windows")

    units, method = resampling_units(groups, range(len(groups)), "matches", "windows")
    rows: defaultdict[str, dict[str, Estimate]] = defaultdict(dict)
    for (system, name), own in sums.items():
        counted, values = zip(*own, strict=True)
        totals = cluster_totals(np.array(values, float), units[list(counted)])[:, :-1]
        found = estimates(totals, [name], partial(_score, name))
        rows[system] |= {key: e for key, e in found.items() if not math.isnan(e.value)}
    counts = {"matches": len(set(groups)), "windows": len(groups)}
    return Evaluation(rows.pop("model"), dict(rows), counts, method, "events.html", examples)


def _score(name: str, totals: Totals) -> list[float]:
    score = text.METRICS[name].score(totals) if name in text.METRICS else text.ratio(totals)
    return [math.exp(score) if name == "perplexity" else score]


def _passages(
    texts: dict[str, list[str]], windows: list[Window], claims: Claims
) -> dict[str, list[text.Passage]]:
    def claimed(own: list[str]) -> list[list[str]]:
        cased = is_cased(own)
        return [list(dict.fromkeys(m.name for m in claims.made_in(one, cased))) for one in own]

    references = [window.text for window in windows]
    true = [{fact for e in window.events for fact in claims.true_of(e)} for window in windows]
    major = [
        [EVENT + kind for event in window.events for kind in claims.game.facts(event)[:1]]
        for window in windows
    ]
    fixed = true, major, references, claimed(references)
    return {
        system: list(map(text.Passage, own, claimed(own), *fixed, strict=True))
        for system, own in texts.items()
    }


def _example(
    source: SourceRow, match: Match, claims: Claims, window: Window, texts: dict[str, str]
) -> dict[str, Any]:
    return {
        "source": source.name,
        "time": max(0, match.timing.recorded(window.start)),
        "events": [event for event in window.events if claims.game.facts(event)],
        "texts": {name: texts[name] for name in ("model", "narrator", HUMAN) if name in texts},
    }
