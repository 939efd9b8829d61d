"""The three ways to find a moment. Each scores all its rows, from about 0 to about 1."""

import re
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import chain
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from numpy.typing import NDArray

from lpc.encoders.embedder import Embedder
from lpc.games import game_named, game_names
from lpc.games.mentions import EVENT, patterns_of
from lpc.records import SourceRow
from lpc.search_index.lexicon import Lexicon
from lpc.storage.dataset import Dataset
from lpc.storage.tables import all_embeddings
from lpc.vectors import Vectors, unit

Scores = NDArray[np.float32]

# Lines further apart than this are not one passage.
PASSAGE_GAP_SECONDS = 12
# A moment is described by what was said around it, by its line, and by its rare words.
PASSAGE, LINE, WORDS = 0.5, 0.2, 0.3
# A frame this many deviations above the rest scores as a line that says the same would.
SURE_Z, SURE = 5.0, 0.7
MINOR = 0.85


class Channel:
    table: ClassVar[str]
    columns: ClassVar[tuple[str, str]]  # of the time and of the text

    def __init__(self, dataset: Dataset, rows: list[SourceRow], embedder: Embedder) -> None:
        self.dataset, self.embedder = dataset, embedder
        self.sources = [row for row in rows if getattr(row, self.table)]
        with ThreadPoolExecutor(16) as pool:
            parts = list(pool.map(self._read, self.sources))
        self.owners = np.repeat(np.arange(len(parts)), list(map(len, parts)))
        times, self.texts = pa.concat_tables(parts).columns
        self.times = times.to_numpy()

    def _read(self, source: SourceRow) -> pa.Table:
        return self.dataset.read(self.table, source, list(self.columns))

    def _vectors(self) -> Vectors:
        parts = (self.dataset.stream(self.table, row, ["embedding"]) for row in self.sources)
        return all_embeddings(chain.from_iterable(parts), len(self.times))

    def scores(self, query: str) -> Scores:
        raise NotImplementedError


class SpeechChannel(Channel):
    table, columns = "lines", ("start", "text")

    def __init__(self, dataset: Dataset, rows: list[SourceRow], embedder: Embedder) -> None:
        super().__init__(dataset, rows, embedder)
        self.lexicon, vectors = Lexicon(self.texts), self._vectors()
        # A query reads them all, so at half the size it takes under half the time.
        self.vectors = torch.from_numpy(vectors).half()
        self.near = (np.diff(self.owners) == 0) & (np.diff(self.times) < PASSAGE_GAP_SECONDS)
        # A passage's vector is the sum of three lines', so only its length has to be kept.
        one, two = (np.einsum("ij,ij->i", vectors[:-n], vectors[n:]) for n in (1, 2))
        squares = self._with_neighbours(np.ones(len(self.times), np.float32))
        squares[1:] += 2 * one * self.near
        squares[:-1] += 2 * one * self.near
        squares[1:-1] += 2 * two * self.near[1:] * self.near[:-1]
        self.lengths = np.sqrt(squares)

    def _with_neighbours(self, values: Scores) -> Scores:
        summed = values.copy()
        summed[1:] += values[:-1] * self.near
        summed[:-1] += values[1:] * self.near
        return summed

    def scores(self, query: str) -> Scores:
        vector = torch.from_numpy(self.embedder.text_encoder([query])[0])
        line = np.asarray((self.vectors @ vector.half()).float())
        passage = self._with_neighbours(line) / self.lengths
        return np.asarray(
            PASSAGE * passage + LINE * line + WORDS * self.lexicon.coverage(query, self.near)
        )


class EventChannel(Channel):
    table, columns = "events", ("time", "description")

    def __init__(self, dataset: Dataset, rows: list[SourceRow], embedder: Embedder) -> None:
        super().__init__(dataset, rows, embedder)
        self.lexicon = Lexicon(self.texts)
        # A major event's description opens with its kind and a colon.
        self.weights = np.where(pc.match_substring_regex(self.texts, r"^[^:,]+:"), 1, MINOR)

    def _read(self, source: SourceRow) -> pa.Table:
        return super()._read(source).drop_null()

    @cached_property
    def synonyms(self) -> list[tuple[str, re.Pattern[str]]]:
        games = [
            game_named(name) for name in game_names() if any(r.game == name for r in self.sources)
        ]
        return [pattern for game in games for pattern in patterns_of(game.fact_words).items()]

    def scores(self, query: str) -> Scores:
        in_our_words = query
        for kind, words in self.synonyms:
            in_our_words = words.sub(kind.removeprefix(EVENT), in_our_words)
        held = np.maximum(*map(self.lexicon.coverage, (query, in_our_words)))
        # Squared, since an event that has half of the words is seldom the one that is meant.
        return np.asarray(held**2 * self.weights, np.float32)


class ScreenChannel(Channel):
    table, columns = "frames", ("time", "text")

    def __init__(self, dataset: Dataset, rows: list[SourceRow], embedder: Embedder) -> None:
        super().__init__(dataset, rows, embedder)
        self.vectors = self._vectors()
        self.vectors /= np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors))[:, None] + 1e-12

    def scores(self, query: str) -> Scores:
        cosines = self.vectors @ self.embedder.caption_encoder([query])[0]
        deviations = (cosines - cosines.mean()) / (cosines.std() + 1e-9)
        return np.asarray(np.tanh(deviations * np.arctanh(SURE) / SURE_Z), np.float32)

    def like(self, jpeg: bytes) -> Scores:
        return np.asarray(self.vectors @ unit(self.embedder.image_encoder([jpeg])[0]))
