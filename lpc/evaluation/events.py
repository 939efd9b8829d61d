"""Evaluates commentary on matches from its lines alone, beside baselines and people's lines."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np

from lpc.commentary.narrator import Narrator
from lpc.commentary.stream import stream_comments
from lpc.commentary.timeline import Timeline
from lpc.evaluation import judge, naturalness, text_metrics, truth
from lpc.evaluation.accounts import Account, ScoredMatch, derangement
from lpc.evaluation.bootstrap import Totals, resampling_units
from lpc.evaluation.facts import fact_sums
from lpc.evaluation.judge import Judge
from lpc.evaluation.reference import Reference
from lpc.evaluation.scores import HUMAN, JUDGE_CHECK, Commentate, Evaluation, control_of
from lpc.evaluation.tally import Tally
from lpc.evaluation.timing import timing_sums
from lpc.games import game_named
from lpc.games.lexicon import Phrases
from lpc.games.mentions import Claims
from lpc.games.windows import cut_windows
from lpc.progress import Update
from lpc.records import Match, SourceRow, Window
from lpc.settings import CommentateSettings
from lpc.sources.timelines import stored_timeline
from lpc.storage.dataset import Dataset

EXAMPLES = 12
# The negative log-likelihood of each window's commentary, given the events of the second list's.
Likelihood = Callable[[Match, list[Window], list[Window]], list[float]]

# Each metric from its sums, in the report's order. Those with no function are plain shares.
SCORES: dict[str, Callable[[Totals], float] | None] = {
    "truth": truth.balanced_accuracy,
    "detection_auc": naturalness.area_under_curve,
    "variety": None,
    "repeated_lines": None,
    "copied_lines": None,
    "timing_f1": None,
    "judge_win_rate": None,
    JUDGE_CHECK: None,
    "narrator_share": None,
    "fact_precision": None,
    "fact_recall": None,
    **{name: metric.score for name, metric in text_metrics.METRICS.items()},
    "perplexity": lambda totals: math.exp(text_metrics.ratio(totals)),
}


@dataclass(frozen=True)
class Options:
    ablations: Mapping[str, Commentate] = field(default_factory=dict)  # shown, with no control
    likelihood: Likelihood | None = None  # of the first system
    words: Phrases = field(default_factory=dict)
    judge: Judge | None = None
    judge_pairs: int = 0
    narrators: Collection[str] = ()  # the systems that are the narrator alone, in every match


def evaluate_lines(
    dataset: Dataset,
    sources: list[SourceRow],
    systems: Mapping[str, Commentate],
    update: Update,
    options: Options | None = None,
) -> Evaluation:
    paired = [source for source in sources if source.pairs]
    sources = paired or sources
    scoring = _Scoring(dataset, sources, systems, options or Options(), bool(paired))
    for done, source in enumerate(sources, 1):
        scoring.add(source, stored_timeline(dataset, source))
        update(done / len(sources), f"{len(scoring.groups):,} windows")
    return scoring.finish()


class _Scoring:
    def __init__(
        self,
        dataset: Dataset,
        sources: list[SourceRow],
        systems: Mapping[str, Commentate],
        options: Options,
        has_people: bool,
    ) -> None:
        self.systems, self.options, self.has_people = systems, options, has_people
        self.controls = {name: control_of(name, len(systems)) for name in systems}
        self.window_seconds = dataset.settings["window"]
        self.reference = Reference(dataset, sources)
        self.glossary = self.reference.glossary.with_phrases(options.words)
        self.pairs_a_match = math.ceil(options.judge_pairs / len(sources))
        self.examples_a_match = math.ceil(EXAMPLES / len(sources))
        self.tally = Tally({name: score or text_metrics.ratio for name, score in SCORES.items()})
        self.groups: list[str] = []  # of each window so far
        self.written: dict[str, naturalness.Numbered] = {}
        self.examples: list[dict[str, Any]] = []

    def add(self, source: SourceRow, timeline: Timeline) -> None:
        every = cut_windows(timeline.log, list(timeline.lines), self.window_seconds)
        windows = [w for w in every if w.lines is not None or not self.has_people]
        scored, swaps = ScoredMatch(timeline.log, windows), derangement(source, len(windows))
        accounts = self._accounts(source, timeline, scored, swaps)
        first = len(self.groups)
        for name, metrics in self._sums(source, accounts).items():
            for metric, sums in metrics.items():
                self.tally.add(name, metric, range(first, first + len(windows)), sums)
            texts = ((first + place, remark.text) for place, remark in accounts[name].written)
            self.written.setdefault(name, []).extend(texts)
        if self.options.likelihood:
            self._add_perplexity(self.options.likelihood, scored, swaps)
        if self.options.judge and self.has_people:
            self._add_judgements(self.options.judge, accounts)
        self._add_examples(source, accounts)
        self.groups += [source.group] * len(windows)

    def _accounts(
        self, source: SourceRow, timeline: Timeline, scored: ScoredMatch, swaps: list[int]
    ) -> dict[str, Account]:
        accounts: dict[str, Account] = {}
        for name, commentate in self.systems.items():
            account = scored.account_of(
                commentate(source, timeline), name in self.options.narrators
            )
            accounts |= {name: account, self.controls[name]: account.shuffled(swaps)}
        for name, commentate in self.options.ablations.items():
            accounts[name] = scored.account_of(commentate(source, timeline))
        if self.has_people:
            accounts[HUMAN] = Account(scored, [n for w in scored.windows for n in w.lines or []])
            accounts |= self.reference.windows.accounts_for(source, scored)
        if "narrator" not in accounts:
            narration = stream_comments(Narrator(), timeline, CommentateSettings())
            accounts["narrator"] = scored.account_of(narration, is_narrator=True)
        return accounts

    def _sums(
        self, source: SourceRow, accounts: dict[str, Account]
    ) -> dict[str, dict[str, Totals]]:
        """By system and metric, with a row for each window."""
        human, reader = accounts.get(HUMAN), self.reference.reader_for(source)
        claims = Claims(next(iter(accounts.values())).scored.match, self.glossary)
        facts = {name: fact_sums(account, claims) for name, account in accounts.items()}
        found = {}
        for name, account in accounts.items():
            sums, made = facts[name]
            sums |= naturalness.variety_sums(account, self.reference.lines)
            reference = (human.texts, facts[HUMAN][1]) if human and name != HUMAN else None
            sums |= text_metrics.window_sums(account.texts, made, reference)
            if human:
                sums["timing_f1"] = timing_sums(account, human)
            if human and reader:
                sums["truth"] = reader.sums(account)
            if name in self.systems:
                shares = [
                    (sum(line in account.narrated for line in lines), len(lines))
                    for lines in account.by_window
                ]
                sums["narrator_share"] = np.array(shares, float)
            found[name] = sums
        return found

    def _add_perplexity(
        self, likelihood: Likelihood, scored: ScoredMatch, swaps: list[int]
    ) -> None:
        places = [place for place, window in enumerate(scored.windows) if window.lines]
        windows = [scored.windows[place] for place in places]
        lengths = [len(window.text.split()) for window in windows]
        others = [scored.windows[swaps[place]] for place in places]
        name, control = next(iter(self.controls.items()))
        for system, inputs in ((name, windows), (control, others)):
            sums = np.column_stack([likelihood(scored.match, windows, inputs), lengths])
            self.tally.add(system, "perplexity", [len(self.groups) + n for n in places], sums)

    def _add_judgements(self, chooser: Judge, accounts: dict[str, Account]) -> None:
        human, most = accounts[HUMAN], self.pairs_a_match
        contests = {
            (name, "judge_win_rate"): judge.against_people(accounts[name], human, most)
            for name in (*self.systems, *self.controls.values(), HUMAN)
        }
        contests[HUMAN, JUDGE_CHECK] = judge.against_another_moment(human, most)
        for (name, metric), held in contests.items():
            windows = [len(self.groups) + contest.window for contest in held]
            self.tally.add(name, metric, windows, judge.win_sums(chooser, held))

    def _add_examples(self, source: SourceRow, accounts: dict[str, Account]) -> None:
        shown = [
            name for name in dict.fromkeys((*self.systems, "narrator", HUMAN)) if name in accounts
        ]
        match, windows = (scored := accounts[shown[0]].scored).match, scored.windows
        facts = game_named(match.game).facts
        places = np.linspace(0, len(windows), self.examples_a_match + 2)[1:-1].astype(int)
        for place in dict.fromkeys(places):
            events = windows[place].events
            self.examples.append(
                {
                    "source": source.name,
                    "time": max(0, match.timing.recorded(windows[place].start)),
                    "events": events if len(events) <= 4 else list(filter(facts, events)),
                    "texts": {name: accounts[name].texts[place] for name in shown},
                }
            )

    def finish(self) -> Evaluation:
        human = self.written.get(HUMAN, [])
        # People are told from themselves: a random half of their lines from the rest.
        heads = np.random.default_rng(0).random(len(human)) < 0.5
        halves = list(compress(human, ~heads)), list(compress(human, heads))
        for name, lines in self.written.items():
            if sums := naturalness.detection_sums(*(halves if name == HUMAN else (lines, human))):
                self.tally.add(name, "detection_auc", *sums)
        units, method = resampling_units(self.groups, range(len(self.groups)), "matches", "windows")
        if self.has_people and self.reference.outcomes:
            method += f" Truth is over these outcomes: {', '.join(self.reference.outcomes)}."
        elif self.has_people:
            method += " Truth is not scored, since other matches have too few lines to learn from."
        return self.tally.evaluation(
            units,
            self.controls,
            counts={"matches": len(set(self.groups)), "windows": len(self.groups)},
            method=method,
            template="events.html",
            examples=self.examples[:: math.ceil(len(self.examples) / EXAMPLES)],
        )
