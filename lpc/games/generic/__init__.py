"""Any other game, logged one event a line or in one array. docs/data.md gives the form."""

import math
import re
from collections.abc import Iterator, Mapping

from lpc.errors import SourceError
from lpc.games.base import Game, LogFiles, Role
from lpc.games.generic.reader import generic_match, is_meant_as_log, numbered_rows, parse_events
from lpc.games.generic.story import GenericStory, as_called, is_major, noun_of, summary_of, verb_of
from lpc.games.narration import Beat, Phrase, Story
from lpc.records import Event, Match

LARGEST_COUNT = 20


class Generic(Game):
    has_roster = False
    news_seconds = 20  # its narrator tells each event at once, and recalls none

    def role_of(self, head: str) -> Role | None:
        return "events" if is_meant_as_log(head) else None

    def read(self, files: LogFiles) -> Match:
        events = list(parse_events(numbered_rows(files.text)))
        if files.period is not None:
            events = [e for e in events if str(e.attributes.get("period", 1)) == str(files.period)]
        elif len({str(event.attributes.get("period")) for event in events}) > 1:
            raise SourceError("it has several periods; list each in a manifest, with its `period`")
        return generic_match(events)

    def facts(self, event: Event) -> tuple[str, ...]:
        return (event.type,) if is_major(event) else ()

    def fact_patterns(self, match: Match) -> Mapping[str, str]:
        words: dict[str, set[str]] = {}
        for event in filter(self.facts, match.events):
            words.setdefault(event.type, set()).update(
                [noun_of(event), verb_of(event) or noun_of(event)]
            )
        return {
            kind: "|".join(map(re.escape, sorted(spellings))) for kind, spellings in words.items()
        }

    def features(self, event: Event) -> dict[str, str]:
        return {
            key: _coarse(value)
            for key, value in event.attributes.items()
            if isinstance(value, str | int | float) and key not in ("verb", "major")
        }

    def remarks(self, event: Event, sides: Mapping[str, str | None]) -> list[str]:
        return [noun_of(event), verb_of(event)]

    def beats(self, match: Match) -> Iterator[Beat]:
        return GenericStory().advance(match, math.inf)

    def story(self, match: Match) -> Story:
        return GenericStory()

    def sum_up(self, events: list[Event], match: Match) -> list[Phrase]:
        return summary_of(list(as_called(events, match)))


def _coarse(value: str | float) -> str:
    """A count stays as it is. Any other number keeps its first digit, so that values recur."""
    if isinstance(value, str | bool):
        return str(value)
    return f"{value:g}" if value in range(-LARGEST_COUNT, LARGEST_COUNT + 1) else f"{value:.1g}"
