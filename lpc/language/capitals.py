"""Tells names from other words by how commentators capitalise them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

MOST_WORDS = 50_000

SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_WORD = re.compile(r"(?<![\w'\u2019])[^\W\d_]{2,}")


def _sentences(lines: Iterable[str]) -> Iterator[list[str]]:
    return (_WORD.findall(part) for line in lines for part in SENTENCE_END.split(line))


def ordinary_words(lines: Iterable[str]) -> list[str]:
    """Those that are not names, in lower case."""
    openers, others = Counter[str](), Counter[str]()
    for words in _sentences(lines):
        openers.update(word.lower() for word in words[:1])
        others.update(words[1:])
    known = (word for word, _ in (others + openers).most_common(MOST_WORDS) if word.islower())
    # A word that is only seen opening sentences needs a few of those to be trusted.
    return sorted(w for w in known if others[w] + (openers[w] > 2) / 2 > others[w.title()])


def words_with_capitals(lines: Iterable[str]) -> set[str]:
    """Those that have one though they do not open their sentence."""
    return {word for words in _sentences(lines) for word in words[1:] if word != word.lower()}


def has_unknown_word(text: str, ordinary: Collection[str]) -> bool:
    return any(word.islower() and word not in ordinary for word in _WORD.findall(text))


def likely_names(text: str, ordinary: Collection[str] | None) -> Iterator[re.Match[str]]:
    """The words whose capitals nothing else explains. With no `ordinary`, any word may open."""
    openings = iter([0, *(end.end() for end in SENTENCE_END.finditer(text)), len(text) + 1])
    opening, following = 0, next(openings)
    for word in _WORD.finditer(text):
        if word[0] == word[0].lower() or word[0] in (ordinary or ()):
            continue
        while following <= word.start():
            opening, following = following, next(openings)
        opens = not any(map(str.isalnum, text[opening : word.start()]))
        if not (opens and (ordinary is None or word[0].lower() in ordinary)):
            yield word
