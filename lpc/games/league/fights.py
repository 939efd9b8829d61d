"""Groups kills into fights, by time and by place, and says what each fight came to."""

import math
from collections import Counter

from lpc.games.league import terms
from lpc.games.league.board import Board, Kill, Side
from lpc.games.narration import Phrase, aside, number, say
from lpc.records import Event

FIGHT_SECONDS = 15
# A chase covers about this much of the map between two kills.
FIGHT_DISTANCE = 4000
LEAST_DAMAGE_SHARE = 0.35


class Fight:
    def __init__(self) -> None:
        self.kills: list[Kill] = []

    @property
    def start(self) -> float:
        return self.kills[0].event.clock

    @property
    def end(self) -> float:
        return self.kills[-1].event.clock

    @property
    def events(self) -> list[Event]:
        return [kill.event for kill in self.kills]

    def includes(self, kill: Kill) -> bool:
        """With no positions, only a player who took part in both shows that they are one fight."""
        if kill.event.clock - self.end > FIGHT_SECONDS:
            return False
        if places := [other.position for other in self.kills if other.position and kill.position]:
            return (
                min(math.dist(place, kill.position or place) for place in places) < FIGHT_DISTANCE
            )
        return any(set(kill.event.players) & set(other.event.players) for other in self.kills)

    def score(self) -> tuple[Side, int, int]:
        """The side that lost fewer, its rivals' losses, and its losses."""
        losses = Counter(kill.victim.side for kill in self.kills)
        losers, most = losses.most_common(1)[0]
        return losers.rivals, most, losses.total() - most


def join(fights: list[Fight], kill: Kill) -> Fight:
    """Adds a kill to the fight that it belongs to, or to a new one."""
    recent = reversed(fights[-5:])
    if (fight := next((fight for fight in recent if fight.includes(kill)), None)) is None:
        fights.append(fight := Fight())
    fight.kills.append(kill)
    return fight


def verdict(fight: Fight, board: Board) -> list[Phrase]:
    """Who won it, what it paid, and who dealt the damage. It may be nothing."""
    side, won, lost = fight.score()
    fields = {"team": side, "rivals": side.rivals, "won": number(won), "lost": number(lost)}
    if len(fight.kills) < 3:
        phrases = []
    elif won == lost:
        wordings = (
            "That fight ends {won} for {lost}, and neither side can claim it. "
            "| It's {won} for {lost} when the dust settles. | An even fight, at {won} for {lost}."
        )
        phrases = [say(wordings, **fields)]
    elif lost:
        wordings = (
            "That's {won} for {lost} to {team}. | {team} come out of that fight {won} for {lost}. "
            "| A costly one, but {team} win it {won} for {lost}."
        )
        phrases = [say(wordings, **fields)]
    else:
        wordings = (
            "That's {won} for nothing to {team}. | A clean fight from {team}: {won} for nothing. "
            "| {team} go {won} for nothing there."
        )
        phrases = [say(wordings, **fields)]
    return [
        *phrases,
        *(_bounty(fight, side) if phrases and won > lost else ()),
        *_damage(fight, board),
    ]


def _bounty(fight: Fight, side: Side) -> list[Phrase]:
    kills = [kill.event for kill in fight.kills if kill.killer and kill.killer.side is side]
    if not kills or not all("bounty" in kill.attributes for kill in kills):
        return []
    paid = sum(
        float(kill.attributes.get(key, 0)) for kill in kills for key in ("bounty", "shutdownBounty")
    )
    wordings = (
        "It cost {rivals} about {gold} gold in bounties. "
        "| {rivals} have handed over some {gold} gold in bounties."
    )
    return [aside(wordings, rivals=side.rivals, gold=terms.gold(paid))]


def _damage(fight: Fight, board: Board) -> list[Phrase]:
    side, _, _ = fight.score()
    victims = [kill for kill in fight.kills if kill.victim.side is not side]
    dealt = sum((Counter(kill.damage) for kill in victims), Counter[str]())
    if len(dealt) < 2 or not all(kill.damage for kill in victims):
        return []
    name, most = dealt.most_common(1)[0]
    if most < LEAST_DAMAGE_SHARE * dealt.total():
        return []
    fields = {"a": board.players[name], "share": round(100 * most / dealt.total())}
    if len(fight.kills) == 1 and 2 * most <= dealt.total():
        return []
    if len(fight.kills) > 1:
        wordings = (
            "{a} did the heavy work there, with {share} percent of the damage in those takedowns. "
            "| {share} percent of the damage in those takedowns came from {a}."
        )
        return [say(wordings, **fields)] if len(victims) > 1 else []
    if name == victims[0].event.actor:
        wordings = (
            "{a} earned that, with {share} percent of the damage. "
            "| It was mostly {a} there, with {share} percent of the damage."
        )
    else:
        wordings = (
            "Give {a} the credit, though, for {share} percent of the damage. "
            "| The last hit went elsewhere, but {a} dealt {share} percent of the damage."
        )
    return [say(wordings, **fields)]
