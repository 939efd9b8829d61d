"""Evaluates commentary on matches from its lines alone, beside baselines and people's lines."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from lpc.commentary.narrator import Narrator
from lpc.commentary.stream import stream_comments
from lpc.commentary.timeline import Timeline
from lpc.evaluation import text_metrics
from lpc.evaluation.baselines import TrainingWindows, source_random
from lpc.evaluation.bootstrap import Totals, cluster_totals, estimates, resampling_units
from lpc.evaluation.scores import Estimate, Evaluation
from lpc.games.mentions import EVENT, Claims, index_people
from lpc.games.windows import cut_windows
from lpc.language.names import is_cased
from lpc.progress import Update
from lpc.records import Comment, Match, SourceRow, Window
from lpc.settings import CommentateSettings
from lpc.sources.timelines import stored_timeline
from lpc.storage.dataset import Dataset

EXAMPLES = 12
HUMAN, SHUFFLED = "human", "shuffled_inputs"

# Given a match: the comments of the system to score, as "model", and of any others to show by it.
Systems = Callable[[Timeline], dict[str, list[Comment]]]
# The negative log-likelihood of each window's commentary, given the events of the second list's.
Likelihood = Callable[[Match, list[Window], list[Window]], list[float]]


def evaluate_lines(
    dataset: Dataset,
    sources: list[SourceRow],
    systems: Systems,
    update: Update,
    negative_log_likelihood: Likelihood | None = None,
) -> Evaluation:
    with_reference = any(source.pairs for source in sources)
    sources = [source for source in sources if source.pairs or not with_reference]
    training = TrainingWindows(dataset)
    strangers = index_people(training.people)
    shown = set(np.linspace(0, sum(s.pairs or 1 for s in sources) - 1, EXAMPLES).round().tolist())
    # (system, metric) -> each window's number, and its sums
    sums: defaultdict[tuple[str, str], list[tuple[int, Sequence[float]]]] = defaultdict(list)
    groups: list[str] = []
    examples = []
    for done, source in enumerate(sources, 1):
        timeline = stored_timeline(dataset, source)
        match = timeline.log
        every = cut_windows(match, list(timeline.lines), dataset.settings["window"])
        places = [n for n, window in enumerate(every) if window.lines or not with_reference]
        windows = [every[place] for place in places]
        comments = systems(timeline)
        if "narrator" not in comments:
            comments["narrator"] = list(stream_comments(Narrator(), timeline, CommentateSettings()))
        said = {name: _by_window(lines, match, every, places) for name, lines in comments.items()}
        written = {
            name: [" ".join(comment.text for comment in lines) for lines in by_window]
            for name, by_window in said.items()
        }
        # Each window gets another's text from the same match, so knowing the players is no help.
        order = source_random(source).permutation(len(windows))
        swapped = np.roll(order, 1)[np.argsort(order)]
        texts: dict[str, list[Any]] = {
            **{name: lines for name, lines in written.items() if name != "narrator"},
            **(training.texts_for(source, windows) if with_reference else {}),
            "narrator": written["narrator"],
            SHUFFLED: [written["model"][place] for place in swapped],
            **({HUMAN: [window.text for window in windows]} if with_reference else {}),
        }
        numbers = range(len(groups), len(groups) + len(windows))
        claims = Claims(match, strangers)
        for system, passages in _passages(texts, windows, claims).items():
            for name, metric in text_metrics.METRICS.items():
                if not metric.needs_reference or (with_reference and system != HUMAN):
                    sums[system, name] += zip(numbers, map(metric.sums, passages), strict=True)
        if "unguarded" in said:  # only the guard calls on the narrator
            shares = [
                (sum(c.by == Narrator.by for c in lines), len(lines)) for lines in said["model"]
            ]
            sums["model", "narrator_share"] += zip(numbers, shares, strict=True)
        if negative_log_likelihood:
            lengths = [len(window.text.split()) for window in windows]
            for system, inputs in (("model", windows), (SHUFFLED, [windows[p] for p in swapped])):
                both = zip(negative_log_likelihood(match, windows, inputs), lengths, strict=True)
                sums[system, "perplexity"] += zip(numbers, both, strict=True)
        examples += [
            _example(
                source, match, claims, windows[row], {s: lines[row] for s, lines in texts.items()}
            )
            for row, number in enumerate(numbers)
            if number in shown
        ]
        groups += [source.group] * len(windows)
        update(done / len(sources), f"{len(groups):,} windows")

    units, method = resampling_units(groups, range(len(groups)), "matches", "windows")
    rows: defaultdict[str, dict[str, Estimate]] = defaultdict(dict)
    for (system, name), per_window in sums.items():
        counted, values = zip(*per_window, strict=True)
        totals = cluster_totals(np.array(values, float), units[list(counted)])[:, :-1]
        found = estimates(totals, [name], partial(_score, name))
        rows[system] |= {key: e for key, e in found.items() if not math.isnan(e.value)}
    counts = {"matches": len(set(groups)), "windows": len(groups)}
    return Evaluation(rows.pop("model"), dict(rows), counts, method, "events.html", examples)


def _by_window(
    comments: list[Comment], match: Match, windows: list[Window], places: list[int]
) -> list[list[Comment]]:
    """For the windows at `places`. A comment counts where its subject is, if that is known."""
    starts = [window.start for window in windows]
    grouped: list[list[Comment]] = [[] for _ in windows]
    for comment in comments:
        clock = match.timing.clock(comment.start) if comment.clock is None else comment.clock
        if clock is not None:
            grouped[max(0, bisect_right(starts, clock) - 1)].append(comment)
    return [grouped[place] for place in places]


def _score(name: str, totals: Totals) -> list[float]:
    score = (
        text_metrics.METRICS[name].score(totals)
        if name in text_metrics.METRICS
        else text_metrics.ratio(totals)
    )
    return [math.exp(score) if name == "perplexity" else score]


def _passages(
    texts: dict[str, list[str]], windows: list[Window], claims: Claims
) -> dict[str, list[text_metrics.Passage]]:
    def claimed(spoken: list[str]) -> list[list[str]]:
        cased = is_cased(spoken)
        return [list(dict.fromkeys(m.name for m in claims.made_in(one, cased))) for one in spoken]

    references = [window.text for window in windows]
    true = [{fact for e in window.events for fact in claims.true_of(e)} for window in windows]
    major = [
        [EVENT + kind for event in window.events for kind in claims.game.facts(event)[:1]]
        for window in windows
    ]
    fixed = true, major, references, claimed(references)
    return {
        system: list(map(text_metrics.Passage, spoken, claimed(spoken), *fixed, strict=True))
        for system, spoken in texts.items()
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
