"""Compares language tags, however they are spelt: en, eng, en-US, en-orig or English."""

from functools import cache

_NAMES = (
    "arabic:ar chinese:zh czech:cs dutch:nl english:en french:fr german:de hindi:hi indonesian:id "
    "italian:it japanese:ja korean:ko polish:pl portuguese:pt russian:ru spanish:es swedish:sv "
    "thai:th turkish:tr ukrainian:uk vietnamese:vi "
    # YouTube's tags for languages that have no two-letter code.
    "ceb:ceb fil:fil haw:haw hmn:hmn yue:yue"
)
NAMES = dict(pair.split(":") for pair in _NAMES.split())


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


def name_of(tag: str) -> str | None:
    """A language in words that a language model understands. None if the tag names none."""
    if not (code := code_of(tag)):
        return None
    known = (name.title() for name in NAMES if NAMES[name] == code != name)
    name = next(known, None)
    if name and not tag.replace("_", "-").partition("-")[2]:
        return name
    return f"{name} ({tag})" if name else f"the language whose code is {tag}"


def closeness(tag: str, wanted: str) -> int | None:
    """0 is best. None if it is another language."""
    if tag.lower() in (exact := [wanted.lower(), f"{wanted.lower()}-orig"]):
        return exact.index(tag.lower())
    if code := code_of(tag):
        return 2 if code == code_of(wanted) else None
    return 3 if code == "" else 4
