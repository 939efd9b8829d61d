"""Calls each kill as it happens: who, where, and what it means at that moment."""

import re
from typing import Any

from lpc.games.league import terms
from lpc.games.league.board import Board, Kill, Player, Side
from lpc.games.league.fights import FIGHT_SECONDS, Fight
from lpc.games.narration import Phrase, aside, listed, minutes, number, say

MULTI_KILL_SECONDS, PENTAKILL_SECONDS = 10, 30
MULTI_KILLS = {2: "A double kill", 3: "A triple kill", 4: "A quadra kill", 5: "A pentakill"}
# A smaller bounty is loose change. A log that gives none shows a shutdown by the victim's streak.
SHUTDOWN_GOLD, SHUTDOWN_STREAK = 100, 3
# From this time on, nobody respawns within ACE_SECONDS. Only V5 logs announce an ace.
ACE_FROM, ACE_SECONDS = 18 * 60, 25
# A killer who died this lately cannot have come back.
TRADE_SECONDS = 6
EXECUTIONERS = re.compile("Turret|Minion|SRU|Obelisk")
GANKS_UNTIL = 14 * 60


class KillCaller:
    def __init__(self, board: Board) -> None:
        self.board = board
        self.chains: dict[Player, tuple[float, int]] = {}  # last kill's time, and kills in a row
        self.last: Kill | None = None

    def exchange(self, one: Kill, other: Kill) -> list[Phrase]:
        """Two who kill each other at the same instant."""
        wordings = (
            "A trade{where}! {a} kills {b}, and {b} kills {a}. "
            "| They trade{where}: {a} takes down {b} just as {b} takes down {a}!"
        )
        blood = [say("That's first blood, too.")] * self.is_first(one)
        for kill in (one, other):
            self.chain(kill)
        self.last = other
        where = self.board.where(one.position)
        return [say(wordings, a=other.victim, b=one.victim, where=where), *blood]

    def call(self, kill: Kill, fight: Fight) -> list[Phrase]:
        killer, where = kill.killer, self.board.where(kill.position)
        fields: dict[str, Any] = {"a": killer, "b": kill.victim, "where": where}
        if killer is None and not EXECUTIONERS.match(
            kill.event.attributes.get("KillerName", "Turret")
        ):
            return [say("{b} goes down.", **fields)]  # to a player whom the client does not list
        if killer is None:
            wordings = (
                "{b} is executed{where}. | {b} is executed{where}, with no champion to thank."
            )
            return [say(wordings, **fields)]
        fields["team"] = killer.side
        earlier = [k for k in fight.kills[: fight.kills.index(kill)] if k.killer]
        phrases = [say(self._wordings(kill, killer, earlier, fields), **fields)]
        self.last = kill
        if (run := self.chain(kill)) in MULTI_KILLS:
            exclaim = say if run > 2 else aside
            phrases.append(exclaim("{multi}! | {multi} for {a}!", multi=MULTI_KILLS[run], a=killer))
        return phrases + self._meaning(kill, killer, is_alone=not earlier)

    def chain(self, kill: Kill) -> int:
        if kill.killer is None:
            return 0
        last, run = self.chains.get(kill.killer, (0, 0))
        allowed = PENTAKILL_SECONDS if run == 4 else MULTI_KILL_SECONDS
        run = run + 1 if kill.event.clock - last <= allowed else 1
        self.chains[kill.killer] = kill.event.clock, run
        return run

    def is_first(self, kill: Kill) -> bool:
        return self.board.is_whole and next(k for k in self.board.kills if k.killer) is kill

    def is_shutdown(self, kill: Kill) -> bool:
        bounty = kill.event.attributes.get("shutdownBounty")
        if bounty is not None:
            return float(bounty) >= SHUTDOWN_GOLD
        is_known = self.board.rules.is_classic and self.board.is_whole
        return is_known and kill.ended_streak >= SHUTDOWN_STREAK

    def _wordings(
        self, kill: Kill, killer: Player, earlier: list[Kill], fields: dict[str, Any]
    ) -> str:
        clock, last = kill.event.clock, self.last
        if self.is_first(kill):
            return (
                "First blood! {a} takes down {b}{where}. "
                "| {a} kills {b}{where}, and that's first blood for {team}! "
                "| First blood to {team}, as {a} finishes off {b}{where}!"
            )
        if 0 <= killer.since("death", clock) <= TRADE_SECONDS:
            return (
                "It's a trade: {a} falls, but takes down {b} too. "
                "| {a} kills {b} from beyond the grave, so it's a trade."
            )
        if self.is_shutdown(kill):
            return (
                "{a} shuts down {b}! | Shutdown! {a} kills {b}. "
                "| {a} takes down {b} and collects the shutdown."
            )
        if earlier and earlier[-1].killer is killer:
            return (
                "{a} kills {b} as well. | {a} isn't done, and takes down {b}. "
                "| {a} finishes off {b} too. | And {a} cuts down {b} next."
            )
        if earlier and earlier[-1].victim.side is kill.victim.side:
            return (
                "{a} follows up and kills {b}. | Then {a} takes down {b}. "
                "| And {a} finishes off {b}. | {a} cuts down {b} as well. | Now {a} kills {b}."
            )
        if earlier:
            return (
                "But {a} answers, and kills {b}. | {a} hits back and takes down {b}. "
                "| In return, {a} finishes off {b}. | {a} kills {b} for {team} in reply."
            )
        if last and clock - last.event.clock <= FIGHT_SECONDS and last.position and kill.position:
            return (
                "Across the map, {a} kills {b}{where}. | Elsewhere, {a} takes down {b}{where}. "
                "| Away from that, {a} picks off {b}{where}."
            )
        return self._opener(kill, killer, fields)

    def _opener(self, kill: Kill, killer: Player, fields: dict[str, Any]) -> str:
        """The wordings for a fight's first kill. It adds any fields that they need."""
        place, jungler = self.board.place(kill.position), killer.side.roles.get(terms.JUNGLE)
        is_in_lane = place and place.is_lane and kill.event.clock < GANKS_UNTIL
        if not kill.helpers:
            return (
                "{a} takes down {b}{where}, with no team-mate's help. "
                "| A solo kill for {a} on {b}{where}! | {a} kills {b} single-handed{where}."
            )
        if is_in_lane and jungler is killer:
            return (
                "{a} comes out of the jungle and kills {b}{where}. "
                "| There's the gank! {a} takes down {b}{where}."
            )
        if is_in_lane and jungler in kill.helpers:
            fields["c"] = jungler
            return (
                "{a} kills {b}{where}, with {c} in from the jungle. "
                "| A gank from {c}, and {a} finishes off {b}{where}."
            )
        if len(kill.helpers) >= 3:
            fields["n"] = number(len(kill.helpers) + 1)
            return (
                "{N} of {team} converge{where}, and {a} finishes off {b}. "
                "| {a} takes down {b}{where}, with {n} of {team} on the play. "
                "| {team} find {b}{where}, and {a} gets the kill."
            )
        fields["c"] = listed(kill.helpers)
        return (
            "{a} picks off {b}{where}. | {a} takes down {b}{where}, with help from {c}. "
            "| {team} find {b}{where}, and {a} gets the kill. "
            "| {a} catches {b}{where} and gets the kill. | {a} kills {b}{where}, set up by {c}."
        )

    def _meaning(self, kill: Kill, killer: Player, is_alone: bool) -> list[Phrase]:
        board, victim = self.board, kill.victim
        if self.is_shutdown(kill) and (bounty := kill.event.attributes.get("shutdownBounty")):
            wordings = "The shutdown is worth {gold} gold. | That's {gold} gold in shutdown money."
            return [aside(wordings, gold=f"{float(bounty):,.0f}")]
        if not board.is_whole:
            return []
        if kill.ended_streak > SHUTDOWN_STREAK:
            wordings = "That ends a streak of {n} for {b}. | The streak ends at {n} for {b}."
            return [aside(wordings, n=number(kill.ended_streak), b=victim)]
        if is_alone and killer.streak in (3, 5, 8):
            wordings = "That's {n} without dying for {a}. | {a} is on a streak of {n}."
            return [aside(wordings, n=number(killer.streak), a=killer)]
        death = next((k for k in reversed(board.kills) if k.victim is killer), None)
        if is_alone and death and death.killer is victim and death.event.clock >= 120:
            wordings = "That's revenge for {a}, who fell to {b} at {when}."
            is_old = kill.event.clock - death.event.clock > 90
            return [aside(wordings, a=killer, b=victim, when=minutes(death.event.clock))] * is_old
        return []

    def is_ace(self, kill: Kill) -> bool:
        """For a log that announces none."""
        now, fallen = kill.event.clock, kill.victim.side.players
        all_dead = all(player.since("death", now) <= ACE_SECONDS for player in fallen)
        return now >= ACE_FROM and len(fallen) == 5 and all_dead and self.board.rules.is_classic


def ace(side: Side) -> Phrase:
    wordings = "That's an ace for {team}! | {team} clean up, and it's an ace!"
    return say(wordings, team=side)
