"""The narrator's story of any game: each event in the log's words, with a running count."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator

from lpc.games.narration import Beat, Phrase, Weight, aside, number, ordinal, say
from lpc.language.names import folded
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
    parts = {" by": who, " on": what, ",": event.target and event.subject}
    return noun_of(event) + "".join(f"{link} {part}" for link, part in parts.items() if part)


def as_called(events: Iterable[Event], match: Match) -> Iterator[Event]:
    """With each player and team under the name that the user has for it."""
    entities = (*match.teams, *match.players)
    called = {folded(e.name): e.spoken for e in entities if e.spoken != e.name}
    for event in events:
        names = event.actor, event.target, event.team
        actor, target, team = (name and called.get(folded(name), name) for name in names)
        yield event._replace(actor=actor, target=target, team=team)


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
        for logged, event in zip(events, as_called(events, match), strict=False):
            who, verb = event.actor or event.team, verb_of(event)
            what = ", ".join(filter(None, (event.target, event.subject)))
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
            yield Beat(event.clock, weight, phrases, [logged])
