"""Rewrites a line as a caster would say it, for a synthesiser that reads every sign aloud."""

import re
import unicodedata
from collections.abc import Callable, Mapping

ROMAN = {"II": 2, "III": 3, "IV": 4, "VI": 6, "VII": 7, "VIII": 8, "IX": 9}
LOOKALIKES = str.maketrans("013457", "oieast")  # in handles such as ry0ma
_WORD = re.compile(r"[^\W_]+")


def _clock(found: re.Match[str]) -> str:
    minutes, seconds = int(found[1] or 0) * 60 + int(found[2]), int(found[3])
    if not seconds:
        return f"{minutes} minute{'s' * (minutes != 1)}"
    return f"{minutes} {'oh ' * (seconds < 10)}{seconds}"


def _record(found: re.Match[str]) -> str:
    kills, deaths, assists = ("oh" if part == "0" else part for part in found.groups())
    return f"{kills}, {deaths} and {assists}"


def _score(found: re.Match[str]) -> str:
    one, other = ("nil" if part == "0" else part for part in found.groups())
    return f"{one} {'all' if one == other != 'nil' else other}"


_ENGLISH: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"\bJarvan IV\b", "Jarvan the Fourth"),
    (rf"(?<=[a-z] )(?:{'|'.join(ROMAN)})\b", lambda found: str(ROMAN[found[0]])),
    (r"\b(?:(\d):)?(\d{1,2}):([0-5]\d)\b", _clock),
    (r"\b(\d{1,2})/(\d{1,2})/(\d{1,2})\b", _record),
    (r"(?<![\w-])\d(?:-\d){2,4}(?![\w-])", lambda found: found[0].replace("-", " ")),  # a formation
    (
        r"\b(\d+)[-\u2013](\d+)(?= (?:second|minute|hour|percent|yard|metre|meter|time)s?\b)",
        r"\1 to \2",
    ),
    (r"(?<![\w-])(\d{1,2})[-\u2013:](\d{1,2})(?![\w-])", _score),
    (r"(?i)(?<=patch )(\d+)\.(\d+)", r"\1 point \2"),
    (r"\bvs\b\.?", "versus"),
    (r"(?<=[a-z]{2})\.(?=[A-Z]\b)", " "),  # Gen.G
    (r"[\U0001F000-\U0001FAFF\u2600-\u27BF\ufe0f]", ""),  # emoji
    (r"\b(\d)v(\d)\b", r"\1 v \2"),
    (
        r"(?<=[A-Za-z])[013457](?=[a-z])|(?<=[a-z])[013457](?=[A-Z])",
        lambda found: found[0].translate(LOOKALIKES),
    ),
    (r"(?<=[a-z]{2})[A-Z]\b", lambda found: found[0].lower()),  # PraY is one word
    (r"(?<![A-Z] )\b([A-Z])([A-Z])\b(?! [A-Z]{2})", r"\1.\2"),  # a tag such as OG is spelt out
]


def is_latin(text: str) -> bool:
    letters = (letter for letter in text if letter.isalpha() and not letter.isascii())
    return all("LATIN" in unicodedata.name(letter, "") for letter in letters)


def foreign_words(text: str) -> list[str]:
    """Those that a voice for the Latin script would spell out letter by letter."""
    return [word for word in _WORD.findall(text) if not is_latin(word)]


def pronounced(text: str, names: Mapping[str, str]) -> str:
    if not names:
        return text
    by_case = {name.casefold(): sound for name, sound in names.items()}
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))

    def sound_of(found: re.Match[str]) -> str:
        # "Long" is a player and "long" is not.
        is_name = found[0] in names or not found[0].islower()
        return by_case.get(found[0].casefold(), found[0]) if is_name else found[0]

    return re.sub(rf"(?i)(?<!\w)(?:{longest_first})(?!\w)", sound_of, text)


def in_english(text: str) -> str:
    for pattern, spoken in _ENGLISH:
        text = re.sub(pattern, spoken, text)
    return text.replace("_", " ")
