"""One event as a caster sees it: features for its input, and roles in place of people's names."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lpc.commentary.guard import BEFORE_SECONDS
from lpc.games import game_named
from lpc.games.mentions import Claims, Glossary
from lpc.games.remarks import outcome_of
from lpc.language.capitals import likely_names
from lpc.language.names import Mention
from lpc.records import Event, Match

CONTEXT_EVENTS = 3
ROLES = ("actor", "target", "helper", "team", "opponents", "earlier1", "earlier2", "earlier3")
# In a template each role is one character from Unicode's private area.
MARKS = {role: chr(0xE001 + place) for place, role in enumerate(ROLES)}
UNSUPPORTED = "\ue000"  # any other name, or a figure: the log could not confirm it

_MARK = re.compile(f"[{UNSUPPORTED}-{max(MARKS.values())}]")
_SAME_ROLE_AGAIN = re.compile(rf"({_MARK.pattern}),?(?: \w+){{0,3}} \1")
_FIGURE = re.compile(r"\w*\d[\w.:/-]*(?<![.:/-])")
_SURNAME = re.compile(r"(?<= )(?:[a-z]+ )*[^\W\d_]{3,}(?:['-]\w+)*$")


class Scene:
    def __init__(self, match: Match, events: Sequence[Event], state: Mapping[str, Any]) -> None:
        """`events` end with the one to speak about."""
        self.match, self.state = match, state
        *self.earlier, self.event = events
        event, teams = (
            self.event,
            [team.name for team in match.teams if team.name != self.event.team],
        )
        self.cast = {
            "actor": event.actor,
            "target": event.target,
            "helper": next(iter(event.others), None),
            "team": event.team,
            "opponents": teams[0] if event.team and len(teams) == 1 else None,
        }
        recent = (e for e in reversed(self.earlier) if event.clock - e.clock <= BEFORE_SECONDS)
        others = (name for e in recent for name in e.players if name not in self.cast.values())
        self.cast |= zip(ROLES[len(self.cast) :], dict.fromkeys(others), strict=False)
        self.roles = {name: role for role, name in reversed(self.cast.items()) if name}

    @property
    def outcome(self) -> str:
        return f"{outcome_of(self.match, self.event)} {self.event.subject or ''}".strip()

    def details(self, event: Event) -> dict[str, str]:
        found = {"type": event.type, "outcome": outcome_of(self.match, event)}
        found |= {"subject": event.subject} if event.subject else {}
        return game_named(self.match.game).features(event) | found

    def features(self) -> Iterator[str]:
        yield from (f"{key}={value}" for key, value in self.details(self.event).items())
        if len(words := (self.event.subject or "").split()) > 1:  # the whole may be too rare
            yield from (f"subject has {word}" for word in words)
        yield from (f"state {key}={value}" for key, value in self.state.items())
        for name, role in self.roles.items():
            yield f"has {role}"
            if not role.startswith("earlier"):
                yield f"{role} is {name}"  # people have habits, which commentators describe
        for back, event in enumerate(reversed(self.earlier), 1):
            yield f"{back} outcome={outcome_of(self.match, event)}"
            yield f"{back} subject={event.subject}"
            yield f"{back} gap={round(math.log2(1 + self.event.clock - event.clock))}"
            for key, name in (
                ("actor", event.actor),
                ("target", event.target),
                ("team", event.team),
            ):
                yield f"{back} {key}={self.roles.get(name or '')}"


class Wording:
    """Turns one match's lines into templates, and templates into lines."""

    def __init__(self, match: Match, glossary: Glossary, cased: bool) -> None:
        self.match, self.cased, self.ordinary = match, cased, glossary.ordinary
        # With capitals, a stranger's name shows without looking it up.
        self.claims = Claims(match, glossary._replace(strangers=None) if cased else glossary)

    def people(self, text: str) -> list[Mention]:
        """With the parts of one name joined."""
        found: list[Mention] = []
        for mention in self.claims.people(text, self.cased):
            if found and found[-1].name == mention.name and mention.start <= found[-1].end + 1:
                mention = mention._replace(start=found.pop().start)
            found.append(mention)
        return found

    def template(self, text: str, scene: Scene) -> str:
        text = _MARK.sub("", text)
        unknown = likely_names(text, self.ordinary) if self.cased else ()
        marks = {name: MARKS[role] for name, role in scene.roles.items()}
        spans = [(a, b, marks.get(name, UNSUPPORTED)) for a, b, name in self.people(text)]
        spans += [(w.start(), w.end(), UNSUPPORTED) for w in (*unknown, *_FIGURE.finditer(text))]
        pieces, done = [], 0
        for start, end, mark in sorted(spans, key=lambda span: span[0]):
            if start >= done:
                pieces += [text[done:start], mark]
                done = end
        return "".join([*pieces, text[done:]])

    def short_names(self, called: Mapping[str, str]) -> dict[str, str]:
        """What commentators `called` each person, or a surname, if it means no one else here."""
        names = self.match.spoken_names()
        for name, spoken in names.items():
            surname = _SURNAME.search(spoken) if name in self.claims.players else None
            for short in filter(None, (called.get(name), surname and surname[0])):
                if self.people(short) == [Mention(0, len(short), name)]:
                    names[name] = short
                    break
        return names


def filled(template: str, scene: Scene, names: Mapping[str, str]) -> str | None:
    """None if it has a role that nobody plays, or has someone play to themselves."""
    fillers = {MARKS[role]: names.get(name, name) for name, role in scene.roles.items()}
    if not fillers.keys() >= set(_MARK.findall(template)) or _SAME_ROLE_AGAIN.search(template):
        return None
    return " ".join(_MARK.sub(lambda mark: fillers[mark[0]], template).split())
