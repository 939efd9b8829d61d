"""Distinct lines with their vectors and their games: all that a frame model can say."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import compress

import numpy as np
import pyarrow as pa
import torch
from numpy.typing import NDArray

from lpc.files.location import Location
from lpc.language.sayable import has_any, passing_names, spelling, which_are_sayable
from lpc.records import SourceRow
from lpc.storage import tables
from lpc.storage.dataset import Dataset
from lpc.vectors import Vectors

FILE = "lines.parquet"
# Ranking costs frames x pool, so the pool is capped to keep the cost linear.
MAX_POOL = 10_000
# Scores are computed a block at a time, so that memory does not grow with queries times lines.
QUERIES_AT_ONCE, LINES_AT_ONCE = 512, 32_768

LineGroups = Iterable[tuple[str, list[str], Vectors]]  # a game, and some of its lines


@dataclass(frozen=True)
class Bank:
    texts: list[str]
    vectors: Vectors  # (lines, dimensions)
    games: dict[str, slice]  # where each one's lines are. Lines with no label are under "".
    scales: Vectors | None = None  # (lines, 1): what each line's scores are multiplied by

    @classmethod
    def of(cls, found: LineGroups, key: Callable[[str], str] = str) -> Bank:
        """Keeps the first of a game's lines that have the same `key`."""
        seen: set[tuple[str, str]] = set()
        parts: dict[str, list[tuple[list[str], Vectors]]] = {}
        for game, texts, vectors in found:
            is_new = []
            for text in texts:
                is_new.append((identity := (game, key(text))) not in seen)
                seen.add(identity)
            if any(is_new):
                parts.setdefault(game, []).append((list(compress(texts, is_new)), vectors[is_new]))
        texts, games = [], {}
        for game, game_parts in parts.items():
            first = len(texts)
            texts += (text for part_texts, _ in game_parts for text in part_texts)
            games[game] = slice(first, len(texts))
        blocks = [vectors for game_parts in parts.values() for _, vectors in game_parts]
        return cls(texts, np.concatenate(blocks) if blocks else np.zeros((0, 0), np.float32), games)

    @classmethod
    def spoken(
        cls, dataset: Dataset, sources: list[SourceRow], column: str, limit: int | None = None
    ) -> Bank:
        """The lines spoken over some frame. Past `limit`, an even sample from each source."""
        share = min(1.0, (limit or np.inf) / sum(min(s.lines, s.pairs) for s in sources))

        def spoken(source: SourceRow, lines: pa.Table) -> pa.Table:
            frames = dataset.read("frames", source, ["line"])
            return lines.take(frames["line"].drop_null().unique())

        return cls.of(_line_groups(dataset, sources, column, spoken, share))

    @classmethod
    def sayable(
        cls, dataset: Dataset, sources: list[SourceRow], column: str, limit: int | None = None
    ) -> Bank:
        """The lines that can stand alone, whether or not they have frames."""
        share = min(1.0, (limit or np.inf) / sum(source.lines for source in sources))

        @cache
        def names_in(game: str | None) -> set[str]:
            of_game = (row for row in sources if row.lines and row.game == game)
            return passing_names(
                dataset.read("lines", row, ["text"])["text"].to_pylist() for row in of_game
            )

        def sayable(source: SourceRow, lines: pa.Table) -> pa.Table:
            texts, names = lines["text"].to_pylist(), names_in(source.game)
            judged = zip(texts, which_are_sayable(texts), strict=True)
            return lines.filter(
                [is_whole and not has_any(text, names) for text, is_whole in judged]
            )

        return cls.of(_line_groups(dataset, sources, column, sayable, share), spelling)

    def only(self, game: str) -> Bank:
        """A game's lines. If it has none, the lines with no label, or else all lines."""
        span = self.games.get(game) or self.games.get("") or slice(0, len(self.texts))
        return Bank(self.texts[span], self.vectors[span], {game: slice(0, span.stop - span.start)})

    def scaled(self, scales_of: Callable[[Vectors, str], Vectors]) -> Bank:
        scales = [scales_of(self.vectors[block], game) for game, block in self._blocks()]
        return replace(self, scales=np.concatenate(scales))

    def scores(self, places: NDArray[np.int64], queries: Vectors) -> Vectors:
        """(lines, queries)"""
        products = self.vectors[places] @ queries.T
        return products if self.scales is None else products * self.scales[places]

    def _blocks(self) -> Iterator[tuple[str, slice]]:
        for game, span in self.games.items():
            for first in range(span.start, span.stop, LINES_AT_ONCE):
                yield game, slice(first, min(first + LINES_AT_ONCE, span.stop))

    def best(self, queries: Vectors, count: int) -> NDArray[np.int64]:
        """For each query, the places of the lines with the highest scores, best first."""
        found = []
        for block in torch.from_numpy(queries).split(QUERIES_AT_ONCE):
            scores, places = [], []
            for number, lines in enumerate(torch.from_numpy(self.vectors).split(LINES_AT_ONCE)):
                products = block @ lines.T
                if self.scales is not None:
                    products *= torch.from_numpy(
                        self.scales[number * LINES_AT_ONCE :][: len(lines)].T
                    )
                top = products.topk(min(count, len(lines)), sorted=False)
                scores.append(top.values)
                places.append(top.indices + number * LINES_AT_ONCE)
            order = torch.cat(scores, 1).topk(min(count, len(self.texts))).indices
            found.append(torch.cat(places, 1).gather(1, order))
        return np.asarray(torch.cat(found))

    def save(self, folder: Location) -> None:
        def groups() -> Iterator[pa.Table]:
            for game, block in self._blocks():
                texts = self.texts[block]
                rows = pa.table({"game": pa.repeat(game, len(texts)), "text": texts})
                yield tables.with_embeddings(rows, self.vectors[block])

        tables.write_parquet(folder / FILE, next(groups()).schema, groups())

    @classmethod
    def load(cls, folder: Location) -> Bank:
        labels = tables.read_parquet(folder / FILE, ["game", "text"])
        vectors = tables.all_embeddings(
            tables.row_groups(folder / FILE, ["embedding"]), len(labels)
        )
        games, first = {}, 0
        for run in labels["game"].value_counts().to_pylist():  # in order of first appearance
            games[run["values"]] = slice(first, first := first + run["counts"])
        return cls(labels["text"].to_pylist(), vectors, games)


def _line_groups(
    dataset: Dataset,
    sources: list[SourceRow],
    column: str,
    choose: Callable[[SourceRow, pa.Table], pa.Table],
    share: float,
) -> LineGroups:
    random = np.random.default_rng(0)
    for source in filter(lambda source: source.lines, sources):
        lines = choose(source, dataset.read("lines", source, ["text", column]))
        if len(lines := lines.filter(random.random(len(lines)) < share).drop_null()):
            yield source.game or "", lines["text"].to_pylist(), tables.embeddings(lines, column)
