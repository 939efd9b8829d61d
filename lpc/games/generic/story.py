"""The narrator's story of any game: each event in the log's words, with a running count."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from lpc.games.narration import Beat, Phrase, Weight, aside, number, ordinal, say
from lpc.records import Event, Match

MOST_SUMMED_TYPES = 3


def noun_of(event: Event) -> str:
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", event.type).lower().split())


def verb_of(event: Event) -> str:
    return str(event.attributes.get("verb") or "")


def is_major(event: Event) -> bool:
    return str(event.attributes.get("major", True)).lower() not in ("false", "0", "no")


def _described(event: Event) -> str:
    who, what = event.actor or event.team, event.target or event.subject
    return noun_of(event) + (f" by {who}" if who else "") + (f" on {what}" if what else "")


def _counted(events: list[Event]) -> str:
    """Events of one type, and whose they were."""
    if len(events) == 1:
        return _described(events[0])
    noun = noun_of(events[0])
    plural = re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "e" * noun.endswith(("ss", "x", "ch", "sh"))
    total = f"{number(len(events))} {noun if re.search('[^s]s$', noun) else plural + 's'}"
    sides = Counter(event.team or event.actor for event in events).most_common(2)
    side, most = sides[0]
    if side and most == len(events):
        return f"{total} for {side}"
    has_leader = side and most > max(1, sides[-1][1])
    return f"{total}, {number(most)} of them for {side}" if has_leader else total


def summary_of(events: list[Event]) -> list[Phrase]:
    """The rarest types come first, since they are the news."""
    by_type: dict[str, list[Event]] = {}
    for event in events:
        by_type.setdefault(event.type, []).append(event)
    groups = sorted(by_type.values(), key=len)
    parts = list(map(_counted, groups[:MOST_SUMMED_TYPES]))
    if rest := sum(map(len, groups[MOST_SUMMED_TYPES:])):
        parts.append(f"{number(rest)} more besides")
    wordings = "{All}. | Meanwhile, {all}. | Since then, {all}. | In a rush, {all}."
    return [say(wordings, all="; ".join(parts))]


class GenericStory:
    def __init__(self) -> None:
        self.told = 0
        self.tally: dict[tuple[str, str], int] = {}

    def advance(self, match: Match, until: float) -> Iterator[Beat]:
        stop = bisect_right(match.events, until, self.told, key=lambda event: event.clock)
        events, self.told = match.events[self.told : stop], stop
        for event in events:
            who, verb = event.actor or event.team, verb_of(event)
            what = event.target or event.subject
            if who and verb:
                wordings = (
                    "{who} {does}. | And {who} {does}! | Now {who} {does}. | There, {who} {does}."
                )
                phrases = [say(wordings, who=who, does=f"{verb} {what}" if what else verb)]
            else:
                whole = _described(event)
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
