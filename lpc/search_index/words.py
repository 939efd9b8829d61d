"""Text as SQLite's full-text index takes it. That folds case, accents and English endings."""

import re
import unicodedata
from itertools import pairwise

from lpc.language.names import folded
from lpc.sources.subtitles.scripts import LETTERS

TOKENIZER = "porter unicode61 categories 'L* N* Co M*'"
STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about am an and are as at be been but by can d did do does for from had has have he her
        him his how i if in into is it its just ll m me my of oh on or our re s she so t than that
        the their them then there they this to us ve was we were what when where which while who why
        will with would you your""",
    )
)
# Fewer for events, whose players have names such as Can and Will.
LINKING_WORDS = frozenset(
    re.findall(r"\w+", "a an and at by did for from in is of on s the to was when who with")
)
MOST_TERMS = 32
_UNSPACED = re.compile(f"[{LETTERS}]")
_RUN = re.compile(rf"[{LETTERS}]+|(?:(?![{LETTERS}])[^\W_]|[\u0900-\u0dff])+")


def spaced(text: str) -> str:
    """In a script with no spaces, each character is indexed as a word."""
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", _folded(text))


def _folded(text: str) -> str:
    """Accents go, but not the marks of a script with no spaces, which make another word."""
    parts = re.split(f"([{LETTERS}]+)", unicodedata.normalize("NFKC", text))
    return "".join(part if n % 2 else folded(part) for n, part in enumerate(parts))


def terms(query: str, ignored: frozenset[str] = STOP_WORDS) -> list[str]:
    """The words that count. With no spaces to go by, those are pairs of characters."""
    found: list[str] = []
    for run in _RUN.findall(_folded(query)):
        pairs = list(map(" ".join, pairwise(run))) if _UNSPACED.match(run) else []
        found += pairs or [run]
    if not query.isupper():  # a word in capitals is a name, such as ON
        ignored -= {word.lower() for word in re.findall(r"\b[A-Z]{2,}\b", query)}
    return ([term for term in found if term not in ignored] or found)[:MOST_TERMS]


def phrase(term: str) -> str:
    """A term has only letters and digits, so the quotes keep it from being read as an operator."""
    return f'"{term}"'


def every(words: list[str]) -> str:
    """A query for all of the words. Two neighbours may also be indexed as one."""
    compounds = [[], *([first + second] for first, second in pairwise(words)), []]
    return " AND ".join(
        f"({' OR '.join(map(phrase, [word, *before, *after]))})"
        for word, (before, after) in zip(words, pairwise(compounds), strict=True)
    )


def is_latin(text: str) -> bool:
    letters = [unicodedata.name(letter, "") for letter in text if letter.isalpha()]
    return 2 * sum("LATIN" in name for name in letters) >= len(letters)
