"""Finds the players, teams, champions, items, places and numbers in each sentence of a line."""

import math
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from benchmarks.audit.game import Game

WORDS = {
    word: n
    for words in (
        "nothing one two three four five six seven eight nine ten",
        "- - second third fourth fifth sixth seventh eighth ninth tenth",
        "- - double triple quadra pentakill",
    )
    for n, word in enumerate(words.split())
    if word != "-"
}
NUMBER = re.compile(
    rf"\d+(?::\d\d)+|\d+(?:,\d{{3}})*|\b(?<!costly )(?<!That )(?:{'|'.join(WORDS)})\b(?! much)",
    re.I,
)
PLACE = re.compile(
    r" (?:in the (?:top|mid|bot) (?:lane|river)|at the (?:Baron|dragon) pit"
    r"|in <T(\d+)>'s? (?:base|(?:top|bot)-side jungle))"
)
GAME_TERMS = re.compile(
    r"Baron|Rift Herald|\w+ Dragon|Nexus|CS|Teleport|Ignite|Exhaust|Cleanse|Ghost|Barrier"
)
PITS = {"Baron": (5000, 10_450), "dragon": (9850, 4400)}
# Ordinary words that are also the name of a player or a team.
NOT_NAMES = re.compile(
    r"Watch(?= \S+ in the next fight)|Shutdown(?=!)|Follow(?= the)|Nothing(?= much)"
    r"|A(?= word| quiet| reset| costly)|Nexus(?= tower| is open)"
)


class Claim:
    """One sentence. `P`, `T` and `N` are its players, teams and numbers, in order."""

    def __init__(
        self, game: Game, text: str, marked: str, clocks: list[float], before: str
    ) -> None:
        self.game, self.text, self.clocks, self.t = game, text, clocks, max(clocks)
        self.facts = len(re.findall(r"<\w\d+>", marked))
        self.is_readable = True
        marked = re.sub(r"(<P(\d+)>) on <C(\d+)>", self._champion, marked)
        self.place = PLACE.search(marked)
        marked = PLACE.sub("", marked)
        self.P, self.T, self.C, self.I = (_marks(kind, marked) for kind in "PTCI")
        self.masked = re.sub(r"<(\w)\d+>", r"<\1>", marked)
        self.N = [_value(word) for word in NUMBER.findall(self.masked)]
        self.facts += len(self.N)
        # "They" and "it" go back to an earlier sentence.
        self.a = (self.P or _marks("P", before) or [0])[0]
        self.team = (self.T or _marks("T", before) or [0])[0]
        self.earlier = _marks("P", before)
        rest = re.sub(r"<\w>", "", GAME_TERMS.sub("", self.masked))
        self.is_readable &= not re.search(r"[a-z,] [A-Z]", rest)  # a name that nobody has

    def _champion(self, found: re.Match[str]) -> str:
        self.is_readable &= self.game.people[int(found[2])]["championId"] == int(found[3])
        return found[1]

    def passes(self, check: Callable[[Claim], Any]) -> bool:
        try:
            return bool(check(self))
        except ArithmeticError, LookupError, ValueError, StopIteration:  # nothing fits its parts
            return False

    def has(self, words: str) -> bool:
        return bool(re.search(words, self.masked))

    def is_at(self, position: dict[str, int] | None) -> bool:
        """Whether a position fits the place that the sentence names, if it names one."""
        if not self.place or not position:
            return not self.place
        words, x, y = self.place[0], position["x"], position["y"]
        fits = {
            "top": y > x,
            "bot": y <= x,
            "mid": abs(x - y) < 1500,
            "river": abs(x + y - 14_850) < 1500,
            "T100": x + y < 14_850,
            "T200": x + y >= 14_850,
            "base": abs(x + y - 14_850) > 6000,
            **{pit: math.dist((x, y), middle) < 1500 for pit, middle in PITS.items()},
        }
        return all(holds for word, holds in fits.items() if word in words)


def _marks(kind: str, text: str) -> list[int]:
    return list(map(int, re.findall(rf"<{kind}(\d+)>", text)))


def _value(word: str) -> int:
    if ":" in word:
        return sum(int(part) * 60**n for n, part in enumerate(reversed(word.split(":"))))
    return WORDS[word.lower()] if word[0].isalpha() else int(word.replace(",", ""))


@cache
def _names(game: Game) -> tuple[re.Pattern[str], dict[str, str]]:
    marks = {name: f"<I{n}>" for n, name in enumerate(game.items) if not GAME_TERMS.match(name)}
    for kind, names in (("C", game.champions), ("T", game.teams), ("P", game.players)):
        marks |= {name: f"<{kind}{n}>" for name, n in names.items()}
    longest_first = "|".join(map(re.escape, sorted(marks, key=len, reverse=True)))
    return re.compile(rf"(?<!\w)(?<!\d,)(?:{longest_first})(?!\w)"), marks


def sentences(game: Game, line: str, clocks: list[float]) -> Iterator[Claim]:
    pattern, marks = _names(game)

    def mark(found: re.Match[str]) -> str:
        # A player may share a champion's name.
        if line[: found.start()].endswith(" on ") and found[0] in game.champions:
            played = {player["championId"] for player in game.people.values()}
            if game.champions[found[0]] in played:
                return f"<C{game.champions[found[0]]}>"
        return found[0] if NOT_NAMES.match(line, found.start()) else marks[found[0]]

    before = ""
    for marked in re.split(r"(?<=[.!?]) ", pattern.sub(mark, line)):
        yield Claim(game, line, marked, clocks, before)
        before += marked
