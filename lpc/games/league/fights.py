"""Tells kills: grouped into fights, with first blood, multi-kills, shutdowns, streaks and aces."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from lpc.games.league.terms import KILL, OTHER
from lpc.games.narration import Beat, Phrase, Weight, aside, bursts, listed, number, say
from lpc.records import Event, Match

# Kills this close are called in one breath, and those within FIGHT_SECONDS are one fight.
BREATH_SECONDS, LONGEST_BREATH = 2.5, 7
FIGHT_SECONDS = 20
MULTI_KILL_SECONDS, PENTAKILL_SECONDS = 10, 30
SHUTDOWN_STREAK = 3
# From this time on, nobody respawns within ACE_SECONDS. Only V5 logs announce an ace.
ACE_FROM, ACE_SECONDS = 18 * 60, 25
MULTI_KILLS = {2: "A double kill", 3: "A triple kill", 4: "A quadra kill", 5: "A pentakill"}


class Fights:
    def __init__(self, match: Match, spoken: dict[str, str]) -> None:
        self.match, self.spoken = match, spoken
        self.players = {player.name: player for player in match.players}
        self.streaks = Counter[str]()
        self.chains: dict[str, tuple[float, int]] = {}  # last kill's time, and kills in a row
        self.fight: list[Event] = []
        self.blood_drawn = False
        self.aces = {(e.clock, e.team) for e in match.events if e.subject == "KILL_ACE"}
        self.announces_aces = any(e.subject == "KILL_FIRST_BLOOD" for e in match.events)

    def beats(self) -> Iterator[Beat]:
        kills = [event for event in self.match.events if event.type == KILL and event.target]
        for time, burst in bursts(kills, BREATH_SECONDS, LONGEST_BREATH):
            if self.fight and burst[0].clock - self.fight[-1].clock > FIGHT_SECONDS:
                self.fight = []
            phrases = []
            for _, run in groupby(burst, key=lambda kill: kill.actor):
                in_a_row = list(run)
                phrases += self._kills(in_a_row, max(map(self._count, in_a_row)), len(burst) == 1)
            yield Beat(time, Weight.ESSENTIAL, phrases + self._verdict(burst), burst)

    def _count(self, kill: Event) -> int:
        """Updates the streaks, and returns the one that this kill ended."""
        if kill.actor is None:
            return 0
        last, run = self.chains.get(kill.actor, (-MULTI_KILL_SECONDS, 0))
        allowed = PENTAKILL_SECONDS if run == 4 else MULTI_KILL_SECONDS
        run = run + 1 if kill.clock - last <= allowed else 1
        self.chains[kill.actor] = kill.clock, run
        self.streaks[kill.actor] += 1
        return self.streaks.pop(kill.target or "", 0)

    def _kills(self, kills: list[Event], shutdown: int, alone: bool) -> list[Phrase]:
        """One player's kills in a row. `shutdown` is the longest streak that they ended."""
        first, killer = kills[0], kills[0].actor
        earlier, self.fight = self.fight, self.fight + kills
        victims = listed([self.spoken[kill.target or ""] for kill in kills])
        if killer is None:
            return [
                say(
                    "{b} {is_} executed, and nobody gets the gold.",
                    b=victims,
                    is_="are" if kills[1:] else "is",
                )
            ]
        fields = {"a": self.spoken[killer], "b": victims, "team": self.spoken[first.team or ""]}
        run = self.chains[killer][1]
        if not self.blood_drawn:
            self.blood_drawn = True
            wordings = (
                "First blood! {a} takes down {b}. "
                "| {a} kills {b}, and that's first blood for {team}! "
                "| First blood to {team}, as {a} finishes off {b}!"
            )
        elif shutdown >= SHUTDOWN_STREAK and len(kills) == 1:
            wordings = (
                "{a} shuts down {b}! | Shutdown! {a} kills {b}. "
                "| {a} takes down {b} and collects the shutdown."
            )
        elif earlier and earlier[-1].actor == killer:
            wordings = (
                "{a} kills {b} as well. | {a} isn't done, and takes down {b}. "
                "| {a} finishes off {b} too."
            )
        elif earlier and earlier[-1].team == first.team:
            wordings = (
                "{a} follows up and kills {b}. | Then {a} takes down {b}. "
                "| And {a} finishes off {b}. | {a} cuts down {b} as well. | Now {a} kills {b}."
            )
        elif earlier:
            wordings = (
                "But {a} answers, and kills {b}. | {a} hits back and takes down {b}. "
                "| In return, {a} finishes off {b}. | {a} kills {b} for {team} in reply."
            )
        elif len(kills) > 1:
            wordings = "{a} takes down {b}. | {a} kills {b}. | {a} cuts down {b}."
        elif not first.others:
            wordings = (
                "{a} takes down {b} with no help at all. | A solo kill for {a} on {b}! "
                "| {a} kills {b} single-handed."
            )
        else:
            wordings = self._opener(first, fields)
        phrases = [say(wordings, **fields)]
        if run in MULTI_KILLS:
            phrases.append(
                (say if run > 2 else aside)(
                    "{multi}! | {multi} for {a}!", multi=MULTI_KILLS[run], **fields
                )
            )
        if shutdown >= SHUTDOWN_STREAK + 1 and len(kills) == 1:
            phrases.append(
                aside(
                    "That ends {b}'s streak of {n}. | {b}'s run ends at {n}.",
                    n=number(shutdown),
                    b=victims,
                )
            )
        elif shutdown >= SHUTDOWN_STREAK and len(kills) > 1:
            phrases.append(aside("And there's a shutdown in that. | That includes a shutdown."))
        elif alone and not earlier and self.streaks[killer] in (3, 5, 8):
            wordings = "That's {n} without dying for {a}. | {a} is on a streak of {n}."
            phrases.append(aside(wordings, n=number(self.streaks[killer]), **fields))
        return phrases

    def _opener(self, kill: Event, fields: dict[str, str]) -> str:
        """The wordings for a fight's first kill, with any fields that they need."""
        wordings = (
            "{a} picks off {b}. | {a} takes down {b}. | {team} find {b}, and {a} gets the kill. "
            "| {a} catches {b} and gets the kill."
        )
        champion = self.players[kill.actor or ""].character
        if champion and champion != fields["a"]:
            fields["champion"] = champion
            wordings += "| {a}'s {champion} cuts down {b}. | {a}, on {champion}, kills {b}."
        if len(kill.others) == 1:
            fields["c"] = self.spoken[kill.others[0]]
            wordings += "| {a} kills {b}, with help from {c}. | {c} assists as {a} takes down {b}."
        return wordings

    def _verdict(self, burst: list[Event]) -> list[Phrase]:
        tally = Counter(kill.team for kill in self.fight if kill.team)
        for side in tally:
            if self._is_ace(side, burst):
                self.fight = []
                wordings = (
                    "That's an ace for {team}! | It's an ace! All five of {rivals} are dead. "
                    "| {team} ace them!"
                )
                return [say(wordings, team=self.spoken[side], rivals=self.spoken[OTHER[side]])]
        if tally.total() < 3:
            return []
        side, ours = tally.most_common(1)[0]
        theirs = tally.total() - ours
        fields = {"team": self.spoken[side], "ours": number(ours), "theirs": number(theirs)}
        if ours == theirs:
            return [
                aside("It's {ours} for {theirs} in this fight. | {Ours} apiece so far.", **fields)
            ]
        fields["theirs"] = number(theirs) if theirs else "nothing"
        wordings = (
            "That's {ours} for {theirs} to {team}. "
            "| {team} are up {ours} for {theirs} in this fight. "
            "| {Ours} for {theirs}, in favour of {team}."
        )
        return [aside(wordings, **fields)]

    def _is_ace(self, side: str, burst: list[Event]) -> bool:
        if sum(player.team != side for player in self.match.players) != 5:
            return False
        if self.announces_aces:
            return any(
                abs(at - k.clock) < 0.5 and by == side for at, by in self.aces for k in burst
            )
        now = max((kill.clock for kill in burst if kill.team == side), default=0)
        fallen = {k.target for k in self.fight if k.team == side and now - k.clock <= ACE_SECONDS}
        return now >= ACE_FROM and len(fallen) == 5
