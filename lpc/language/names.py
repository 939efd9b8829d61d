"""Finds the players and teams that a text names, allowing for accents and mishearing."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz, process

from lpc.records import Entity

# Shorter names are too close to ordinary words to be matched loosely.
LOOSE_FROM_LETTERS = 6
LOOSE_SIMILARITY = 80

_WORD = re.compile(r"[^\W_]+")
_UNSPLIT = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "æ": "ae", "þ": "th", "\u0131": "i"}
)


Words = tuple[str, ...]


class Mention(NamedTuple):
    start: int  # in characters
    end: int
    name: str


@lru_cache(2**16)
def folded(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.casefold().translate(_UNSPLIT))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


class Names:
    def __init__(
        self, entities: Iterable[Entity], loose: bool = True, keep_shared: bool = False
    ) -> None:
        owners: defaultdict[Words, set[str]] = defaultdict(set)
        self.lower_case: defaultdict[Words, set[str]] = defaultdict(set)  # who is spelt that way
        for entity in entities:
            for alias in (entity.name, entity.spoken, *entity.aliases):
                words = tuple(map(folded, _WORD.findall(alias)))
                owners[words].add(entity.name)
                if alias == alias.lower():
                    self.lower_case[words].add(entity.name)
        # A name that two share identifies neither.
        self.owners = {
            words: sorted(names)
            for words, names in owners.items()
            if keep_shared or len(names) == 1
        }
        self.known = {name for names in owners.values() for name in names}
        self.longest = max(map(len, self.owners), default=0)
        self.openers = {words[0] for words in self.owners if words}
        single = (words[0] for words in self.owners if len(words) == 1)
        self.loose = [word for word in single if loose and len(word) >= LOOSE_FROM_LETTERS]
        self.heard: dict[str, str | None] = {}

    def find(
        self, text: str, cased: bool = True, ignored: Set[str] = frozenset()
    ) -> Iterator[Mention]:
        """In a `cased` text a name needs a capital: "Long" is a player and "long" is not."""
        tokens = list(_WORD.finditer(text))
        words = [folded(token[0]) for token in tokens]
        place = 0
        while place < len(words):
            length, name = 1, None
            longest = self.longest if words[place] in self.openers else 0
            for size in range(min(longest, len(words) - place), 0, -1):
                alias = tuple(words[place : place + size])
                owners = self.owners.get(alias)
                if owner := owners and next((n for n in owners if n not in ignored), None):
                    written = text[tokens[place].start() : tokens[place + size - 1].end()]
                    needs_no_capital = not ignored >= self.lower_case.get(alias, frozenset())
                    if not cased or not written.islower() or needs_no_capital:
                        length, name = size, owner
                        break
            if name is None and (not cased or tokens[place][0][0].isupper()):
                name = self._misheard(words[place])
            if name is not None:
                yield Mention(tokens[place].start(), tokens[place + length - 1].end(), name)
            place += length

    def _misheard(self, word: str) -> str | None:
        if word not in self.heard:
            best = process.extractOne(
                word, self.loose, scorer=fuzz.ratio, score_cutoff=LOOSE_SIMILARITY
            )
            close = best is not None and len(word) >= LOOSE_FROM_LETTERS - 1
            self.heard[word] = self.owners[best[0],][0] if best and close else None
        return self.heard[word]


def _is_telling(word: str) -> bool:
    """A short word counts only if it is written like a name, such as "Bo", and "I'm" is not."""
    return len(word) > 3 or bool(re.fullmatch(r"[A-Z][a-z]+\W?", word))


class Capitals:
    """Whether a text uses capitals. Automatic captions often have none, or only that of "I"."""

    def __init__(self) -> None:
        self.words = self.capitalised = 0

    def add(self, texts: Iterable[str]) -> bool:
        """The answer for all the text so far."""
        words = [word for text in texts for word in text.split() if _is_telling(word)]
        self.words += len(words)
        self.capitalised += sum(word[0].isupper() for word in words)
        return self.capitalised > 0.02 * self.words


def is_cased(texts: Iterable[str]) -> bool:
    return Capitals().add(texts)
