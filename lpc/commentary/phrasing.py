"""Picks the narrator's wordings, so that it does not repeat itself."""

import random

from lpc.games.narration import Beat, Phrase, Weight
from lpc.language.censor import Censor

REWORDINGS = 8


class Phraser:
    """Words a beat, using every wording of a phrase before it uses one again."""

    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self.unused: dict[tuple[str, ...], list[str]] = {}
        self.last: dict[tuple[str, ...], str] = {}
        self.said: set[str] = set()

    def line(self, beat: Beat, hurried: bool, censor: Censor) -> str | None:
        phrases = [phrase for phrase in beat.phrases if not (hurried and phrase.optional)]
        for _ in range(REWORDINGS):
            text = " ".join(map(self._word, phrases))
            if text not in self.said and censor.allows(text):
                break
        else:
            if beat.weight < Weight.ESSENTIAL:
                return None
            if not censor.allows(text):  # a major event is told even so
                text = censor.bleeped(text)
            if text in self.said:
                minutes, seconds = divmod(int(beat.time), 60)
                text += f" That's at {minutes}:{seconds:02}."
            while text in self.said:
                text += " And again."
        self.said.add(text)
        return text

    def _word(self, phrase: Phrase) -> str:
        key = phrase.wordings
        if not self.unused.get(key):
            shuffled = self.random.sample(key, len(key))
            self.unused[key] = sorted(shuffled, key=lambda wording: wording != self.last.get(key))
        self.last[key] = self.unused[key].pop()
        return phrase.worded(self.last[key])
