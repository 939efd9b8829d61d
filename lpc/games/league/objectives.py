"""Calls towers and epic monsters, with what each one changes."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from lpc.games.league.board import Board, Side
from lpc.games.league.fights import Fight
from lpc.games.league.rules import DRAGONS_FOR_SOUL, NEXUS_TOWER_RESPAWN
from lpc.games.league.terms import BARON, BUILDING, ELDER, NEXUS_TOWER, with_article
from lpc.games.narration import Phrase, aside, number, ordinal, say
from lpc.records import Event

TRADE_SECONDS, SPOILS_SECONDS = 30, 45
CLEAR_LEAD = 3000


def is_steal(event: Event, sides: Mapping[str, str | None]) -> bool:
    """Timelines do not say so. A monster that only the other team had been hitting was stolen."""
    helpers = [sides[name] for name in event.others if name in sides]
    stolen = event.attributes.get("Stolen") or (len(helpers) >= 3 and event.team not in helpers)
    return bool(event.actor and stolen)


def grub_call(grubs: list[Event], board: Board) -> list[Phrase]:
    wordings = "{team} take {grubs}. | {Grubs} for {team}. | {team} help themselves to {grubs}."
    return [
        say(wordings, team=board.sides[side or ""], grubs=f"{number(n)} Voidgrub{'s' * (n > 1)}")
        for side, n in Counter(event.team for event in grubs).items()
    ]


class ObjectiveCaller:
    """The board already has each event that it is given."""

    def __init__(self, board: Board, fights: list[Fight]) -> None:
        self.board, self.fights = board, fights
        self.unanswered: Event | None = None
        self.cashed_in: Fight | None = None

    def call(self, event: Event) -> list[Phrase]:
        side = self.board.sides[event.team or ""]
        fields: dict[str, Any] = {"team": side, "rivals": side.rivals}
        fields |= {"it": with_article(event.subject), "a": self.board.players.get(event.actor)}
        tell = self._building if event.type == BUILDING else self._monster
        call, *meaning = tell(event, side, fields)
        cause = self._cause(event, side)
        return [call, *cause, *(phrase for phrase in meaning if not (cause and phrase.optional))]

    def _cause(self, event: Event, side: Side) -> list[Phrase]:
        last, self.unanswered = self.unanswered, event
        if last and last.team != side.name and event.clock - last.clock <= TRADE_SECONDS:
            self.unanswered = None
            wordings = (
                "That's the trade for {lost}. | So they trade that for {lost}. "
                "| An answer, after giving up {lost}."
            )
            return [aside(wordings, lost=with_article(last.subject))]
        fight = self.fights[-1] if self.fights else None
        if fight and fight is not self.cashed_in and 5 < event.clock - fight.end < SPOILS_SECONDS:
            winners, won, lost = fight.score()
            if winners is side and won >= lost + 2:
                self.cashed_in = fight
                wordings = (
                    "That's the reward for winning the fight. | The fight paid for that. "
                    "| They've turned that fight into something lasting."
                )
                return [aside(wordings)]
        return []

    def _building(self, event: Event, side: Side, fields: dict[str, Any]) -> list[Phrase]:
        subject = event.subject or ""
        wordings = (
            "{team} take {it}. | {It} falls to {team}. | {team} knock down {it}. "
            "| {team} break {it}."
        )
        if event.actor:
            wordings += "| {a} takes {it} for {team}. | {a} brings down {it} for {team}."
        call = say(wordings, **fields)
        if subject == NEXUS_TOWER:
            return [call, *[say("The Nexus is open!")] * self._opens_nexus(event, side)]
        ours, theirs = side.towers, side.rivals.towers
        baron = next(reversed(side.took("baron")), None)
        since_baron = [e for e in side.took("tower") if baron and e.clock >= baron.clock]
        if "tower" not in subject:
            is_again = " " in subject and len(side.took(subject)) > 1
            meaning = (
                "It had only come back to fall again. | That one has fallen before."
                if is_again
                else "Super minions are on the way. | That means super minions. "
                "| {rivals} have super minions to deal with now."
            )
        elif ours + theirs == 1 and self.board.is_whole:
            meaning = (
                "It's the first tower of the game. | First tower, and the map starts to open up."
            )
        elif self.board.has_baron_buff(side) and len(since_baron) in (1, 3):
            meaning = (
                "That's the Baron buff at work. | The Baron push is paying off. "
                "| They're making this Baron buff count."
            )
        elif "base" in subject:
            meaning = (
                "They're into the base. | That leaves the inhibitor bare. "
                "| That's a way into the base."
            )
        else:
            return [call]
        return [call, aside(meaning, **fields)]

    def _opens_nexus(self, event: Event, side: Side) -> bool:
        earlier = side.took(NEXUS_TOWER.lower())[:-1]
        if self.board.rules.nexus_towers_may_return:
            return any(event.clock - other.clock < NEXUS_TOWER_RESPAWN for other in earlier)
        return len(earlier) == 1

    def _monster(self, event: Event, side: Side, fields: dict[str, Any]) -> list[Phrase]:
        wordings = (
            "{team} take {it}. | {It} goes to {team}. | {team} secure {it}. | {team} claim {it}."
        )
        if is_steal(event, {p.name: p.side.name for p in self.board.players.values()}):
            wordings = "Stolen! {a} snatches {it} for {team}! | {a} steals {it} for {team}!"
        elif event.actor:
            wordings += "| {a} secures {it} for {team}. | {a} gets the last hit on {it} for {team}."
        call = say(wordings, **fields)
        if event.subject == BARON:
            return [call, aside(self._baron(side), **fields)]
        if event.subject == ELDER:
            meaning = "{rivals} won't want to fight into that. | That buff decides fights."
            return [call, aside(meaning, **fields)]
        is_dragon = "dragon" in (event.subject or "").lower()
        return [call, self._stack(side)] if is_dragon and self.board.is_whole else [call]

    def _baron(self, side: Side) -> str:
        if (lead := self.board.lead()) is None:
            return "{rivals} will have to defend against the buff."
        if lead.of(side) >= CLEAR_LEAD:
            return (
                "They were already well ahead, and now they can look to finish. "
                "| With their lead, that's the tool to close this out."
            )
        if lead.of(side) <= -CLEAR_LEAD:
            return "From so far behind, that's a lifeline. | That's a way back into this game."
        return (
            "In a close game, that's their chance to break it open. "
            "| There was little between them, and this could be the difference."
        )

    def _stack(self, side: Side) -> Phrase:
        ours, theirs = side.dragons, side.rivals.dragons
        is_soul_open = self.board.rules.has_souls and theirs < DRAGONS_FOR_SOUL
        if is_soul_open and ours == DRAGONS_FOR_SOUL:
            return say("And with it, the soul! | That gives {team} the soul!", team=side)
        if is_soul_open and ours == DRAGONS_FOR_SOUL - 1:
            wordings = "That puts {team} on soul point. | Soul point for {team}."
            return say(wordings, team=side)
        if ours + theirs == 1:
            return aside("It's the first dragon of the game. | That opens the dragon count.")
        if ours == theirs:
            wordings = "Dragons are level at {n} each. | That makes it {n} dragons each."
            return aside(wordings if ours > 1 else "That levels the dragons.", n=number(ours))
        return aside("It's the {nth} dragon for {team}.", nth=ordinal(ours), team=side)
