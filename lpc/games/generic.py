"""Any other game, logged as JSON Lines: one event a line. docs/data.md gives the form."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic_core import from_json

from lpc.errors import SourceError
from lpc.games.base import Game, LogFiles, Role
from lpc.games.narration import Beat, Weight, aside, ordinal, say
from lpc.records import Entity, Event, Match
from lpc.storage.text import json_lines, parse_seconds, printable

CORE = ("time", "type", "actor", "target", "team", "subject")


def opens_with_event(head: str) -> bool:
    """Whether the first object has a `time` and a `type` of its own, not nested ones."""
    try:
        row = from_json(head, allow_partial=True)  # the head may end inside it
    except ValueError:
        return False
    return isinstance(row, dict) and {"time", "type"} <= {key.strip().lower() for key in row}


class Generic(Game):
    def role_of(self, head: str) -> Role | None:
        # Looser than `opens_with_event`: a mistyped log must fail with its cause, not be ignored.
        first = head.lstrip().partition("\n")[0].lower()
        return (
            "events" if first.startswith("{") and '"time"' in first and '"type"' in first else None
        )

    def read(self, files: LogFiles) -> Match:
        spellings: dict[tuple[bool, str], str] = {}
        events = [_event(number, row, spellings) for number, row in json_lines(files.text)]
        if files.period is not None:
            events = [e for e in events if str(e.attributes.get("period", 1)) == str(files.period)]
        elif len({str(event.attributes.get("period")) for event in events}) > 1:
            raise SourceError("it has several periods; list each in a manifest, with its `period`")
        sides = dict.fromkeys(name for event in events for name in event.players)
        sides |= {event.actor: event.team for event in events if event.actor and event.team}
        teams = [Entity(name, name) for name in dict.fromkeys(e.team for e in events) if name]
        players = [Entity(name, name, team) for name, team in sides.items()]
        return Match("generic", teams, players, events, max((e.clock for e in events), default=0))

    def facts(self, event: Event) -> tuple[str, ...]:
        minor = str(event.attributes.get("major", True)).lower() in ("false", "0", "no")
        return () if minor else (event.type,)

    def fact_patterns(self, match: Match) -> Mapping[str, str]:
        words: dict[str, set[str]] = {}
        for event in filter(self.facts, match.events):
            words.setdefault(event.type, set()).update([_noun(event), _verb(event) or _noun(event)])
        return {kind: "|".join(map(re.escape, sorted(own))) for kind, own in words.items()}

    def features(self, event: Event) -> dict[str, str]:
        own = event.attributes.items()
        return {
            k: str(v) for k, v in own if isinstance(v, str | bool) and k not in ("verb", "major")
        }

    def beats(self, match: Match) -> Iterator[Beat]:
        tally: dict[tuple[str, str], int] = {}
        for event in match.events:
            who, noun, verb = event.actor or event.team, _noun(event), _verb(event)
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
                count = tally[side, event.type] = tally.get((side, event.type), 0) + 1
                if count in (2, 3, 5):
                    wordings = "That's the {nth} for {side}. | The {nth} of those for {side}."
                    phrases.append(aside(wordings, nth=ordinal(count), side=side))
            weight = Weight.ESSENTIAL if self.facts(event) else Weight.PASSING
            yield Beat(event.clock, weight, phrases, [event])


def _noun(event: Event) -> str:
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", event.type).lower().split())


def _verb(event: Event) -> str:
    return str(event.attributes.get("verb") or "")


def _event(number: int, row: dict[str, Any], spellings: dict[tuple[bool, str], str]) -> Event:
    time, kind, actor, target, team, subject = (
        None if row.get(key) is None else printable(str(row[key])).strip() or None for key in CORE
    )
    if time is None or kind is None:
        raise SourceError(f'line {number} needs a "time" and a "type"')
    try:
        clock = parse_seconds(time)
    except ValueError as error:
        raise SourceError(f"line {number}: {error}") from error
    # A type or a team keeps the case in which it was first typed.
    kind = spellings.setdefault((True, kind.casefold()), kind)
    team = team and spellings.setdefault((False, team.casefold()), team)
    attributes = {key: value for key, value in row.items() if key not in CORE}
    return Event(clock, kind, actor, target, team, (), subject, attributes)
