"""Makes lines of what a language model wrote, and drops what no player would say."""

import re
from collections.abc import Iterable, Iterator

from lpc.language.sayable import is_housekeeping, is_sayable, spelling, word_count

LEAST_WORDS, MOST_WORDS = 2, 40
# A line that shares this many words in a row with its prompt is an echo of it.
ECHO_WORDS = 6

_THOUGHT = re.compile(r"<think>.*?(?:</think>|$)", re.S)
_LIST_MARK = re.compile(r"^(?:[-*\u2022]+|(?:(?:line|option) )?\d+[.):])\s+", re.I)
_DECORATION = re.compile(r"[*`#\u201c\u201d\u201e\u00ab\u00bb]|\[[^]]*]|<[^>]*>")
_TRAILING_OFF = re.compile(r"(?:\.{2,}|\u2026)$")
_IN_QUOTES = re.compile(r'^"([^"]*)"?,?$')
_ENDS = ".!?\u3002\uff01\uff1f\u2026\u0964\u061f"
_WHOLE_SENTENCES = re.compile(rf".*[{_ENDS}][\"')]?(?!\d)")
_ABOUT_THE_TASK = re.compile(
    r"\b(?:image|picture|screenshot|photo|video ?game|the player|the user|commentary|commentator"
    r"|as an ai|language model|i(?:'m| am) (?:sorry|unable)|i can(?:'t|not) (?:help|assist)"
    r"|here (?:are|is) (?:\w+ ){1,3}lines?|(?:previous|these|your) instructions)s?\b",
    re.I,
)
_CAPTION = re.compile(
    r"(?:(?:this is )?an? (?:\w+ ){0,3}(?:screenshot|picture|image) (?:of|shows|showing)"
    r"|in (?:this|the) (?:image|picture|screenshot),? (?:there (?:is|are)|(?:we|i|you) can see)"
    r"|(?:this|the) (?:image|picture|screenshot) (?:shows|depicts|features|is of)) "
    rf"([^{_ENDS}]+[{_ENDS}])",
    re.I,
)
_MINOR_WORDS = frozenset(
    """a about all an and any are as at be been big but by called can dark for found from front go
    going got has have here i i'm i've in inside into is it it's large left let's like little look
    looking looks lot lots made me middle my named near new next now of off oh okay on one or out
    right says see small so some standing that the there there's this to top two up very was way
    we we're what where with you your""".split()  # noqa: SIM905
)


def has_sentence(answer: str) -> bool:
    """Whether it is language at all, and not an empty answer or a broken model's noise."""
    return any(_is_wordy(row) for row in _rows(answer, needs_full_stop=True))


def lines_in(answer: str, prompt: Iterable[str] = (), needs_full_stop: bool = True) -> list[str]:
    """One for each usable row. `prompt` is the text that a line must not echo."""
    given = [spelling(text).split() for text in prompt]
    echoes = {run for words in given for run in _runs(words, ECHO_WORDS)} | set(map(tuple, given))
    lines = []
    for row in _rows(answer, needs_full_stop):
        if caption := _CAPTION.match(row):  # a small model cannot help writing captions
            row = f"I can see {caption[1]}"
        words = spelling(row).split()
        triples = _runs(words, 3)
        if (
            _is_wordy(row)
            and word_count(row) <= MOST_WORDS
            and len(set(triples)) == len(triples)
            and echoes.isdisjoint([tuple(words), *_runs(words, ECHO_WORDS)])
            and not _ABOUT_THE_TASK.search(row.replace("\u2019", "'"))
            and not is_housekeeping(row)
        ):
            lines.append(row)
    return list(dict.fromkeys(lines))


def is_whole(line: str) -> bool:
    """For a line that need not end in a full stop."""
    return line.endswith(tuple(_ENDS)) or (is_sayable(line) and word_count(line) <= 16)


def key_words(text: str) -> set[str]:
    """Those that name something, without a plural's ending."""
    words = spelling(text).split()
    return {word.removesuffix("s") for word in words if word not in _MINOR_WORDS and len(word) > 2}


def _rows(answer: str, needs_full_stop: bool) -> Iterator[str]:
    """Each without its list mark and quotes, and without a last sentence that was cut off."""
    for row in _THOUGHT.sub("", answer).splitlines():
        row = " ".join(_DECORATION.sub("", _LIST_MARK.sub("", row.strip())).split())
        row = _TRAILING_OFF.sub("", _IN_QUOTES.sub(r"\1", row))
        if whole := _WHOLE_SENTENCES.match(row):
            row = whole[0]
        if whole or not needs_full_stop:
            yield " ".join(row.replace('"', "").split()) if row.count('"') % 2 else row


def _is_wordy(row: str) -> bool:
    letters = sum(map(str.isalpha, row))
    return word_count(row) >= LEAST_WORDS and letters > len(row) / 3 and row.isprintable()


def _runs(words: list[str], length: int) -> list[tuple[str, ...]]:
    return [tuple(words[first : first + length]) for first in range(len(words) - length + 1)]
