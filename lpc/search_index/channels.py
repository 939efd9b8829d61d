"""The ways to find a moment. Each gives only what it takes for an answer, best first.

Scores are on one scale. A line or a frame runs from 0.5, which is just clear of what an unrelated
one reaches by chance, towards 0.9. An event that has every word is a fact, and is above that.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from typing import ClassVar, NamedTuple

import numpy as np

from lpc.encoders.embedder import Embedder
from lpc.encoders.queries import query_encoder
from lpc.search_index import words
from lpc.search_index.entries import TIERS
from lpc.search_index.segment import Ids, Segment
from lpc.vectors import Vectors, nearest, unit

LEAST_SCORE, BEST_GUESS = 0.5, 0.9
EVENT_SCORES = (1.0, 0.97, 0.94, 0.91)  # by tier
LEAST_CANDIDATES = 700

# A line's evidence is its vector's product with the query, plus this much for each nat of the
# query's words that it has, and this much more if it has them all.
NAT, COMPLETE = 0.007, 0.15
# A query is less likely to have an answer if no line has some of its words, and more likely if it
# is like the usual line. Both say little of a small dataset.
UNKNOWN_WORDS, LIKE_THE_USUAL = -0.3, 0.75
# The best of n unrelated lines has more evidence as n grows, in proportion to sqrt(log(n)). The
# bar follows that between these two sizes. It and the weights were chosen at the larger.
LINE_BAR, LINE_SCALE, LINE_COUNTS = 0.375, 0.3, (50, 42_000)
SAMPLED_LINES = 512
# With an encoder that cannot read the query, the share of its words that a passage must have.
WORDS_ALONE_BAR = 0.6
TRANSLATIONS = "The house is on fire.", "房子着火了。"
FRAME_BAR, FRAME_SCALE = 0.09, 0.06
EXAMPLE_BAR, EXAMPLE_SCALE = 0.8, 0.15


class Found(NamedTuple):
    score: float
    segment: Segment
    id: int


def _scores(evidence: Vectors, bar: float, scale: float) -> Vectors:
    return LEAST_SCORE + (BEST_GUESS - LEAST_SCORE) * np.tanh((evidence - bar) / scale)


class Channel:
    table: ClassVar[str]

    def __init__(self, segments: list[Segment], embedder: Embedder) -> None:
        self.segments, self.embedder = segments, embedder

    def find(self, query: str, count: int) -> Iterator[Found]:
        """At least `count` entries are considered."""
        raise NotImplementedError

    def each[T](self, work: Callable[..., T], *columns: Sequence[object]) -> list[T]:
        """SQLite and FAISS release the GIL, so segments are searched on every core."""
        with ThreadPoolExecutor(self.embedder.threads) as pool:
            return list(pool.map(work, self.segments, *columns))

    def candidates(self, vector: Vectors, count: int) -> list[Ids]:
        """Of each segment, its entries among those that seem nearest in the whole index."""
        count = max(count, LEAST_CANDIDATES)
        found = self.each(lambda segment: segment.nearest(vector, count))
        estimates = np.concatenate([scores for _, scores in found])
        least = estimates[nearest(estimates, count)[-1]]
        return [np.sort(ids[scores >= least]) for ids, scores in found]

    def products(self, vector: Vectors, candidates: list[Ids]) -> list[Vectors]:
        def exactly(segment: Segment, ids: Ids) -> Vectors:
            return segment.vectors(ids) @ vector if len(ids) else np.zeros(0, np.float32)

        return self.each(exactly, candidates)

    def ranked(self, candidates: list[Ids], scores: list[Vectors]) -> Iterator[Found]:
        owners = np.repeat(np.arange(len(candidates)), list(map(len, candidates)))
        ids, every = np.concatenate(candidates), np.concatenate(scores)
        for place in np.argsort(-every, kind="stable")[: (every >= LEAST_SCORE).sum()]:
            yield Found(float(every[place]), self.segments[owners[place]], int(ids[place]))


class SpeechChannel(Channel):
    table = "lines"

    @cached_property
    def embed(self) -> Callable[[str], Vectors]:
        return query_encoder(self.embedder, "text")

    @cached_property
    def is_multilingual(self) -> bool:
        """To an encoder of English alone, any two texts in another script look alike."""
        english, chinese = map(self.embed, TRANSLATIONS)
        return bool(english @ chinese > 0.5)

    @cached_property
    def usual_line(self) -> Vectors:
        step = -(-sum(map(len, self.segments)) // SAMPLED_LINES)
        samples = [s.vectors(np.arange(0, len(s), step)) for s in self.segments]
        return np.asarray(np.vstack(samples).mean(0))

    def bar_for(self, vector: Vectors, unknown_share: float) -> float:
        least, most = map(math.log, LINE_COUNTS)
        size = min(max(math.log(sum(map(len, self.segments))), least), most)
        promise = UNKNOWN_WORDS * unknown_share + LIKE_THE_USUAL * float(self.usual_line @ vector)
        return LINE_BAR * math.sqrt(size / most) - promise * (size - least) / (most - least)

    def find(self, query: str, count: int) -> Iterator[Found]:
        if not (terms := list(dict.fromkeys(words.terms(query)))):
            return iter(())
        holders = self.each(lambda segment: [segment.holders(words.phrase(t)) for t in terms])
        uses = np.sum([list(map(len, found)) for found in holders], axis=0)
        nats = np.log1p(sum(map(len, self.segments)) / (1 + uses))
        shares = self.each(partial(_shares, weights=nats / nats.sum()), holders)
        candidates = [_best_of(each, count) for each in shares]
        if not (words.is_latin(query) or self.is_multilingual):
            held = (each[ids] for each, ids in zip(shares, candidates, strict=True))
            return self.ranked(candidates, [_scores(s, WORDS_ALONE_BAR, 0.4) for s in held])
        vector = self.embed(query)
        bar = self.bar_for(vector, float(np.mean(uses == 0)))
        candidates = list(map(np.union1d, candidates, self.candidates(vector, count), strict=True))
        scores = []
        for n, products in enumerate(self.products(vector, candidates)):
            share = shares[n][candidates[n]]
            is_complete = share > 0.9999
            fit = _scores(
                products + NAT * nats.sum() * share + COMPLETE * is_complete, bar, LINE_SCALE
            )
            scores.append(np.where(is_complete, np.maximum(fit, LEAST_SCORE), fit))
        return self.ranked(candidates, scores)


def _shares(segment: Segment, holders: list[Ids], weights: Iterable[float]) -> Vectors:
    """Of the query's words, for each line. Those of its neighbours count nearly as much."""
    shares, continues = np.zeros(len(segment), np.float32), np.append(segment.continues, False)
    for ids, weight in zip(holders, weights, strict=True):
        before, after = ids[continues[ids]] - 1, ids[continues[ids + 1]] + 1
        shares[np.concatenate([before, ids, after])] += 0.9 * weight  # once for each line
        shares[ids] += 0.1 * weight
    return shares


def _best_of(shares: Vectors, count: int) -> Ids:
    ids = np.flatnonzero(shares)
    return ids[nearest(shares[ids], count)] if len(ids) else ids


class EventChannel(Channel):
    table = "events"

    def find(self, query: str, count: int) -> Iterator[Found]:
        if not (terms := words.terms(query, words.LINKING_WORDS)) or set(terms) & set(TIERS):
            return
        for tier, score in zip(TIERS, EVENT_SCORES, strict=True):
            for segment in self.segments:
                ids = segment.holders(f"{tier} AND {words.every(terms)}", count)
                yield from (Found(score, segment, id) for id in ids.tolist())


class ScreenChannel(Channel):
    table = "frames"

    @cached_property
    def embed(self) -> Callable[[str], Vectors]:
        return query_encoder(self.embedder, "image")

    def find(self, query: str, count: int) -> Iterator[Found]:
        return self.near(self.embed(query), count, FRAME_BAR, FRAME_SCALE)

    def like(self, jpeg: bytes, count: int) -> Iterator[Found]:
        vector = unit(self.embedder.image_encoder([jpeg])[0])
        return self.near(vector, count, EXAMPLE_BAR, EXAMPLE_SCALE)

    def near(self, vector: Vectors, count: int, bar: float, scale: float) -> Iterator[Found]:
        candidates = self.candidates(vector, count)
        products = self.products(vector, candidates)
        return self.ranked(candidates, [_scores(cosines, bar, scale) for cosines in products])
