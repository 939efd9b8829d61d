"""Whether a reworded line still says what the narrator's line says."""

import re
from collections.abc import Iterator

from lpc.commentary.guard import TURNS_IT_ROUND
from lpc.games.mentions import Claims
from lpc.games.narration import NUMBERS, ORDINALS
from lpc.language.capitals import likely_names

_SPELT = {word: str(n) for n, word in enumerate(NUMBERS) if n}
_SPELT |= {word: str(n) for n, word in enumerate(ORDINALS) if n > 1}
_SPELT |= {"nil": "0", "zero": "0", "twice": "2", "double": "2", "triple": "3", "quadra": "4"}
_SPELT |= dict.fromkeys(("eleven", "twelve", "dozen", "twenty", "hundred", "thousand"), "many")
_THOUSANDS = re.compile(r"(?<=\d)[,.\s'](?=\d{3}\b)")
_NOT_A_NUMBER = re.compile(r"\b(?:no|this|that|another|costly|quick|long|good|big|the) one\b")
# A line may use the words of a row only if the facts do.
OUTCOMES = [
    re.compile(rf"\b(?:{words})\b", re.I)
    for words in (
        r"leads?|leading|led|ahead|in front|up on|gold up|more|richer|outfarming|above",
        r"trail\w*|behind|gold down|fewer|less|poorer|below",
        r"level|equal\w*|even|tied|draw|(?<=-)all",
        r"wins?|won|winning|victor\w+",
        r"los[et]s?|losing|defeat\w*",
        r"saved?|saves|denie[sd]|kept out|tests",
        r"block\w*|charged down|in the way",
        r"wide|off target|miss\w*|over the bar|hit the target|won't trouble",
        r"woodwork|post|crossbar|frame",
        r"yellow|book\w*|cautioned",
        r"red card|sent off",
        r"stol\w+|steals?|snatch\w*",
        r"surrender\w*",
        *("top", "mid(?:dle)?", "bot(?:tom)?", "left", "right", "outer", "inner"),
    )
]


def numbers_in(text: str) -> list[str]:
    plain = _NOT_A_NUMBER.sub("", _THOUSANDS.sub("", text.lower()))
    words = re.findall(r"\d+|[^\W\d]+", plain)
    return [_SPELT.get(word, word) for word in words if word.isdecimal() or word in _SPELT]


class Fidelity:
    def __init__(self, facts: str, claims: Claims) -> None:
        self.facts, self.claims = facts, claims

    def holds_in_english(self, line: str) -> bool:
        return (
            self._people(line) == self._people(self.facts)
            and numbers_in(line) == numbers_in(self.facts)
            and self._reports(line) == self._reports(self.facts)
            and all(name[0] in self.facts for name in likely_names(line, None))
            and self.is_not_contradicted_by(line)
        )

    def holds_in_any_language(self, line: str) -> bool:
        """Names and digits can be read whatever the language."""
        digits = re.findall(r"\d+", _THOUSANDS.sub("", line))
        return self._people(line) == self._people(self.facts) and self._has_numbers(digits)

    def is_not_contradicted_by(self, english: str) -> bool:
        return (
            self._has_numbers(numbers_in(english))
            and self._reports(english) <= self._reports(self.facts)
            and set(_outcomes(english)) <= set(_outcomes(self.facts))
            and bool(TURNS_IT_ROUND.search(english)) <= bool(TURNS_IT_ROUND.search(self.facts))
        )

    def _has_numbers(self, numbers: list[str]) -> bool:
        """Whether the facts have them all, in that order."""
        known = iter(numbers_in(self.facts))
        return all(number in known for number in numbers)

    def _people(self, text: str) -> list[str]:
        return list(dict.fromkeys(mention.name for mention in self.claims.people(text)))

    def _reports(self, text: str) -> set[str]:
        return {mention.name for mention in self.claims.reports(text)}


def _outcomes(text: str) -> Iterator[re.Pattern[str]]:
    return (words for words in OUTCOMES if words.search(text))
