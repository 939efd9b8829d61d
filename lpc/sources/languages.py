"""Compares language tags, however they are spelt: en, eng, en-US, en-orig or English."""

from functools import cache

NAMES = {
    "english": "en",
    "spanish": "es",
    "portuguese": "pt",
    "french": "fr",
    "german": "de",
    "italian": "it",
    "russian": "ru",
    "japanese": "ja",
    "korean": "ko",
    "chinese": "zh",
}


@cache
def code_of(tag: str) -> str | None:
    """A language's shortest code. Empty if the tag leaves it open, and None if it is no tag."""
    first = tag.lower().replace("_", "-").partition("-")[0]
    if first in ("", "und"):
        return ""
    if first in NAMES or not (first.isascii() and first.isalpha() and len(first) in (2, 3)):
        return NAMES.get(first)
    if first == "en":  # the usual case, without a slow import
        return first
    from langcodes import standardize_tag, tag_is_valid

    # Thousands of small languages have three letters, and so do "sdh" and "old".
    code = standardize_tag(first).partition("-")[0]
    return code if len(code) == 2 and tag_is_valid(code) else None


def closeness(tag: str, wanted: str) -> int | None:
    """0 is best. None if it is another language."""
    if tag.lower() == wanted.lower():
        return 0
    if not code_of(tag):
        return 1
    return 2 if code_of(tag) == code_of(wanted) else None
