"""Which texts hold which words. A rare word counts for more than a common one."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csc_array

from lpc.language.names import folded

_ENDING = re.compile(r"(?<=\w{3})(?:'s|ing|ed|es|s|e)$")


def terms(text: str) -> list[str]:
    words = re.findall(r"[^\W_]+(?:'s)?", folded(text).replace("\u2019", "'"))
    return [re.sub(r"(?<=\w\w)(\w)\1$", r"\1", _ENDING.sub("", word)) for word in words]


class Lexicon:
    def __init__(self, texts: pa.ChunkedArray) -> None:
        pieces = pc.utf8_split_whitespace(texts.cast(pa.large_string()).combine_chunks())
        spelt = pc.list_flatten(pieces).dictionary_encode()
        # Only each distinct spelling goes through Python.
        self.ids: dict[str, int] = {}
        pairs = [
            (place, self.ids.setdefault(term, len(self.ids)))
            for place, piece in enumerate(spelt.dictionary.to_pylist())
            for term in terms(piece)
        ]
        spellings, ids = np.array(pairs, int).reshape(-1, 2).T
        count = len(spelt.dictionary)
        has_piece = _marks(pc.list_parent_indices(pieces), spelt.indices, (len(texts), count))
        self.has_term = (has_piece @ _marks(spellings, ids, (count, len(self.ids)))).tocsc()

    def coverage(self, query: str, near: NDArray[np.bool_] | None = None) -> NDArray[np.float32]:
        """For each text, the share of the query's weight that it holds.

        Where `near[n]` is set, texts n and n + 1 also hold each other's words.
        """
        size = self.has_term.shape[0]
        held, total = np.zeros(size, np.float32), 1e-9
        for term in set(terms(query)):
            found = self._holders(term)
            total += (weight := np.log(1 + size / (1 + len(found))))
            if near is not None:
                later, earlier = found[found < size - 1], found[found > 0] - 1
                found = np.concatenate([found, later[near[later]] + 1, earlier[near[earlier]]])
            held[found] += np.float32(weight)  # a place that is there twice gains only once
        return np.divide(held, np.float32(total), out=held)

    def _holders(self, term: str) -> NDArray[np.int64]:
        if (column := self.ids.get(term)) is None:
            return np.zeros(0, int)
        return np.asarray(self.has_term.indices[slice(*self.has_term.indptr[column : column + 2])])


def _marks(rows: object, columns: object, shape: tuple[int, int]) -> csc_array:
    places = np.asarray(rows), np.asarray(columns)
    return csc_array((np.ones(len(places[0]), bool), places), shape)
