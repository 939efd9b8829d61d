"""Reads a League cast back against Riot's files. It imports nothing from lpc.

Each sentence that has a name or a number must match a rule that recomputes it. The only thing
taken from a line's evidence is the game time that the line is about.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from benchmarks.audit import calls, states
from benchmarks.audit.game import Game
from benchmarks.audit.reading import sentences

RULES = [(re.compile(words), check) for words, check in (*calls.RULES, *states.RULES)]
# After a long fight or the end of the game, a line may wait this long for its turn.
LATEST_SECONDS = 90


class Finding(NamedTuple):
    sentence: str
    facts: int  # names and numbers
    is_right: bool


def audit(game: Game, line: dict[str, Any]) -> Iterator[Finding]:
    clocks = [event["clock"] for event in line["evidence"]]
    is_timely = 0 <= line["start"] - max(clocks) <= LATEST_SECONDS
    for claim in sentences(game, line["text"], clocks):
        if claim.facts or not claim.is_readable:
            rules = (check for pattern, check in RULES if pattern.search(claim.masked))
            is_right = is_timely and claim.is_readable and any(map(claim.passes, rules))
            yield Finding(claim.text, claim.facts, is_right)
