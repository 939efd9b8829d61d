"""Words in the scripts that have no spaces: Chinese, Japanese, Thai, Lao, Khmer and Burmese.

Their true words need a dictionary, so each character stands for a fraction of a word.
"""

import re

_HIRAGANA = "\u3041-\u309f"
_CJK = "\u3005-\u3007\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003134f"
_ALPHABETS = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"
# Vowel signs and tone marks, which belong to the letter before them.
_MARKS = "\u0e30-\u0e3a\u0e47-\u0e4e\u0eb0-\u0ebc\u0ec8-\u0ecd\u102b-\u103e\u17b6-\u17d3"
_OPENING = "「『《“\uff08"
_CLOSING = "、。」』》”…\uff01\uff09\uff0c\uff1a\uff1b\uff1f\uff5e\u104a\u104b\u17d4.,!?"
PUNCTUATION = f"{_OPENING}{_CLOSING};:\"'-"

LETTERS = _CJK + _ALPHABETS
_LETTER = re.compile(f"[{LETTERS}]")
_CJK_LETTER = re.compile(f"[{_CJK}]")
_UNSPACED = re.compile(f"[{LETTERS}\u3001-\u303f\uff01-\uff65]")
_ATTACHED = re.compile(f"[{_MARKS}{_CLOSING}]")
WORD = re.compile(
    rf"[{_OPENING}]*(?:[{LETTERS}][{_MARKS}{_CLOSING}]*|[^\s{LETTERS}「『]+)|[{_OPENING}]+"
)
# After punctuation, where Japanese endings give way to a stem, or at a Thai or Lao leading vowel.
_WORD_START = re.compile(
    f"[{_CLOSING}].|[{_HIRAGANA}][^{_HIRAGANA}ー]|.[\u0e40-\u0e44\u0ec0-\u0ec4{_OPENING}]"
)
_SPACED_OUT = re.compile(rf"(?:[{_CJK}][{_CLOSING}]? +){{4,}}[{_CJK}](?![{_CJK}])")


def is_unspaced(text: str) -> bool:
    """Whether much of it is in such a script. A stray character in English does not count."""
    return not text.isascii() and 4 * len(_LETTER.findall(text)) > len(text)


def split(text: str) -> list[str]:
    return text.split() if text.isascii() else WORD.findall(text)


def size(word: str) -> float:
    """The text's length, as the number of English words that take as long to say."""
    if word.isascii() or not _LETTER.search(word):
        return 1
    return 0.5 if _CJK_LETTER.search(word) else 0.3


def touch(before: str, after: str) -> bool:
    """Whether these follow each other with no space, where a row ends between them."""
    return bool(_UNSPACED.match(before[-1]) or _UNSPACED.match(after[0]))


def can_part(before: str, after: str) -> bool:
    """Whether a new time between these two characters leaves their words whole."""
    if before.isspace() or after.isspace():
        return True
    return touch(before, after) and before not in _OPENING and not _ATTACHED.match(after)


def starts_word(before: str, after: str) -> bool:
    return bool(_WORD_START.match(before[-1] + after[0]))


def closed_up(text: str) -> str:
    """WhisperX takes each character for a word, and puts spaces between them."""
    return text if text.isascii() else _SPACED_OUT.sub(lambda run: run[0].replace(" ", ""), text)
