"""The narrator's story of any game: each event in the log's words, with a running count."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from lpc.games.narration import Beat, Weight, aside, ordinal, say
from lpc.records import Event, Match


def noun_of(event: Event) -> str:
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", event.type).lower().split())


def verb_of(event: Event) -> str:
    return str(event.attributes.get("verb") or "")


def is_major(event: Event) -> bool:
    return str(event.attributes.get("major", True)).lower() not in ("false", "0", "no")


class GenericStory:
    def __init__(self) -> None:
        self.told = 0
        self.tally: dict[tuple[str, str], int] = {}

    def advance(self, match: Match, until: float) -> Iterator[Beat]:
        stop = bisect_right(match.events, until, self.told, key=lambda event: event.clock)
        events, self.told = match.events[self.told : stop], stop
        for event in events:
            who, noun, verb = event.actor or event.team, noun_of(event), verb_of(event)
            what = event.target or event.subject
            if who and verb:
                wordings = (
                    "{who} {does}. | And {who} {does}! | Now {who} {does}. | There, {who} {does}."
                )
                phrases = [say(wordings, who=who, does=f"{verb} {what}" if what else verb)]
            else:
                whole = noun + (f" by {who}" if who else "") + (f" on {what}" if what else "")
                phrases = [
                    say("{Whole}. | {Whole}! | And now, {whole}. | Next, {whole}.", whole=whole)
                ]
            if side := event.team or event.actor:
                count = self.tally[side, event.type] = self.tally.get((side, event.type), 0) + 1
                if count in (2, 3, 5):
                    wordings = "That's the {nth} for {side}. | The {nth} of those for {side}."
                    phrases.append(aside(wordings, nth=ordinal(count), side=side))
            weight = Weight.ESSENTIAL if is_major(event) else Weight.PASSING
            yield Beat(event.clock, weight, phrases, [event])
