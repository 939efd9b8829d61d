"""Tells towers and epic monsters: trades, dragon stacks and souls, and Baron pushes."""

from collections import Counter
from collections.abc import Iterator, Mapping

from lpc.games.league.terms import BARON, BUILDING, ELDER, MONSTER, OTHER, VOIDGRUB
from lpc.games.narration import Beat, Phrase, Weight, aside, bursts, number, ordinal, say
from lpc.records import Event, Match

TRADE_SECONDS = 30
BARON_BUFF_SECONDS = 180
DRAGONS_FOR_SOUL = 4
GRUB_SECONDS = 12


def is_steal(event: Event, sides: Mapping[str, str | None]) -> bool:
    """Timelines do not say so. A monster that only the other team had been hitting was stolen."""
    helpers = [sides[name] for name in event.others if name in sides]
    stolen = event.attributes.get("Stolen") or (len(helpers) >= 3 and event.team not in helpers)
    return bool(event.actor and stolen)


class Objectives:
    def __init__(self, match: Match, spoken: dict[str, str]) -> None:
        self.match, self.spoken = match, spoken
        self.towers, self.dragons, self.nexus_towers = (
            Counter[str](),
            Counter[str](),
            Counter[str](),
        )
        self.baron: Event | None = None
        self.taken_with_baron = 0
        self.last: Event | None = None  # an objective that the other team could still answer
        self.soul_claimed = False

    def beats(self) -> Iterator[Beat]:
        taken = [e for e in self.match.events if e.type in (BUILDING, MONSTER) and e.team]
        for event in taken:
            if event.subject != VOIDGRUB:
                yield self._objective(event, event.team or "")
        grubs = [event for event in taken if event.subject == VOIDGRUB]
        for time, burst in bursts(grubs, GRUB_SECONDS, 4 * GRUB_SECONDS):
            wordings = (
                "{team} take {grubs}. | {Grubs} for {team}. | {team} help themselves to {grubs}."
            )
            phrases = [
                say(
                    wordings,
                    team=self.spoken[side or ""],
                    grubs=f"{number(n)} Voidgrub{'s' * (n > 1)}",
                )
                for side, n in Counter(event.team for event in burst).items()
            ]
            yield Beat(time, Weight.ESSENTIAL, phrases, burst)

    def _objective(self, event: Event, side: str) -> Beat:
        fields = {"team": self.spoken[side], "rivals": self.spoken[OTHER[side]], "it": _the(event)}
        fields["a"] = self.spoken.get(event.actor or "", "")
        tell = self._building if event.type == BUILDING else self._monster
        phrases, evidence = tell(event, side, fields), [event]
        last, self.last = self.last, event
        if last and last.team != side and event.clock - last.clock <= TRADE_SECONDS:
            wordings = (
                "That's the trade for {lost}. | So they trade that for {lost}. "
                "| An answer, after giving up {lost}."
            )
            phrases.insert(1, aside(wordings, lost=_the(last)))
            evidence.append(last)
            self.last = None
        return Beat(event.clock, Weight.ESSENTIAL, phrases, evidence)

    def _building(self, event: Event, side: str, fields: dict[str, str]) -> list[Phrase]:
        if event.subject == "Nexus tower":
            self.nexus_towers[side] += 1
            fields["it"] = (
                "the second Nexus tower" if self.nexus_towers[side] == 2 else "a Nexus tower"
            )
        wordings = (
            "{team} take {it}. | {It} falls to {team}. | {team} knock down {it}. "
            "| {team} break {it}."
        )
        if event.actor:
            wordings += "| {a} takes {it} for {team}. | {a} brings down {it} for {team}."
        phrases = [say(wordings, **fields)]
        is_tower = "tower" in (event.subject or "")
        self.towers[side] += is_tower
        baron = self.baron
        buffed = baron and baron.team == side and event.clock - baron.clock <= BARON_BUFF_SECONDS
        self.taken_with_baron += bool(buffed and is_tower)
        ours, theirs = self.towers[side], self.towers[OTHER[side]]
        if not is_tower:
            meaning = (
                "Super minions are on the way. | That means super minions. "
                "| {rivals} have super minions to deal with now."
            )
        elif event.subject == "Nexus tower":
            meaning = "The Nexus is open!" if self.nexus_towers[side] == 2 else ""
        elif ours + theirs == 1:
            meaning = (
                "It's the first tower of the game. | First tower, and the map starts to open up."
            )
        elif buffed and self.taken_with_baron in (1, 3):
            meaning = (
                "That's the Baron buff at work. | The Baron push is paying off. "
                "| They're making this Baron buff count."
            )
        elif "base" in (event.subject or ""):
            meaning = (
                "They're into the base. | The base is cracked open. | That's a way into the base."
            )
        elif (ours + theirs) % 4 == 0:
            meaning = (
                "Towers are level at {ours} each."
                if ours == theirs
                else "The tower count is {ours} to {theirs}."
            )
        else:
            meaning = ""
        counts = {"ours": number(ours), "theirs": number(theirs) if theirs else "none"}
        return [*phrases, aside(meaning, **fields, **counts)] if meaning else phrases

    def _monster(self, event: Event, side: str, fields: dict[str, str]) -> list[Phrase]:
        wordings = (
            "{team} take {it}. | {It} goes to {team}. | {team} secure {it}. | {team} claim {it}."
        )
        if is_steal(event, {player.name: player.team for player in self.match.players}):
            wordings = "Stolen! {a} snatches {it} for {team}! | {a} steals {it} for {team}!"
        elif event.actor:
            wordings += "| {a} secures {it} for {team}. | {a} gets the last hit on {it} for {team}."
        phrases = [say(wordings, **fields)]
        if event.subject == BARON:
            self.baron, self.taken_with_baron = event, 0
            meaning = (
                "{rivals} will have to defend against the buff. "
                "| That's their chance to break the game open."
            )
            if not self.match.context.get("old_baron"):
                meaning += "| Now they can push with empowered minions."
            phrases.append(aside(meaning, **fields))
        elif event.subject == ELDER:
            phrases.append(
                aside(
                    "{rivals} won't want to fight into that. | That buff decides fights.", **fields
                )
            )
        elif "dragon" in (event.subject or "").lower():
            phrases += self._stack(side, fields)
        return phrases

    def _stack(self, side: str, fields: dict[str, str]) -> list[Phrase]:
        self.dragons[side] += 1
        count, souls = self.dragons[side], self.match.context["souls"] and not self.soul_claimed
        if souls and count == DRAGONS_FOR_SOUL:
            self.soul_claimed = True
            return [
                say("And with it, the soul! | That's four, and {team} have the soul!", **fields)
            ]
        if souls and count == DRAGONS_FOR_SOUL - 1:
            return [
                say(
                    "That puts {team} on soul point. | That's three: {team} are one from the soul.",
                    **fields,
                )
            ]
        if self.dragons.total() == 1:
            return [aside("It's the first dragon of the game. | That's the first one of the game.")]
        if count == self.dragons[OTHER[side]]:
            return [
                aside("Dragons are level at {n} each. | That makes it {n} each.", n=number(count))
            ]
        return [
            aside(
                "It's their {nth} of the game. | That's dragon number {n} for {team}.",
                nth=ordinal(count),
                n=number(count),
                **fields,
            )
        ]


def _the(event: Event) -> str:
    subject = event.subject or "objective"
    if subject in (BARON, "Atakhan"):
        return subject
    return {"tower": "a tower", "inhibitor": "an inhibitor"}.get(subject, f"the {subject}")
