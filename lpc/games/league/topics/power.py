"""Levels, items and damage: who has just become more dangerous."""

from collections.abc import Iterator

from lpc.files.text import counted
from lpc.games.agenda import Point, Topic, point
from lpc.games.league.board import Board, Player
from lpc.games.league.terms import gold
from lpc.games.narration import listed, minutes, number, ordinal

NEWS_SECONDS = 20
# A purchase can be undone, so it is reported only once it has stood this long.
UNDO_SECONDS = 8
SPIKES = {
    6: "the first big step in power",
    11: "which brings a stronger ultimate",
    16: "the last big step in power",
    18: "and there are no more levels to gain",
}
FIRST_SHOPPING_SECONDS = 150


def _opponent(player: Player) -> Player | None:
    roles = player.side.roles.items()
    return next((player.side.rivals.roles.get(role) for role, p in roles if p is player), None)


def level_spike(board: Board) -> Iterator[Point]:
    for a in board.players.values():
        if a.level not in SPIKES or a.since("level", board.now) > NEWS_SECONDS / 2:
            continue
        b = _opponent(a)
        if sum(player.level >= a.level for player in board.players.values()) == 1:
            wordings = (
                "{a} is the first in the game to level {level}, {meaning}. "
                "| Nobody beats {a} to level {level}, {meaning}."
            )
            yield point(3, a.level, wordings, a=a, level=a.level, meaning=SPIKES[a.level])
        elif b and b.level < a.level < 18:
            wordings = (
                "{a} has reached level {level} before {b}, so there's a window to fight. "
                "| {a} is level {level} and {b} isn't yet, which changes that matchup."
            )
            yield point(2, (a, a.level), wordings, a=a, b=b, level=a.level)


def ultimate(board: Board) -> Iterator[Point]:
    """Only after the first minutes, since a few champions start with theirs."""
    for a in board.players.values() if board.rules.is_classic and board.now > 240 else ():
        if a.since("ultimate", board.now) <= NEWS_SECONDS and a.level < 8:
            wordings = (
                "{a} has put a point into the ultimate, so the threat just went up. "
                "| The ultimate is unlocked for {billed}. Let's see what comes of it. "
                "| {a} has the ultimate now, and that has to be respected."
            )
            yield point(1.9, a, wordings, a=a, billed=a.billed)


def item_spike(board: Board) -> Iterator[Point]:
    for a in board.players.values():
        for nth, (item, time) in enumerate(a.items.items(), 1):
            if not UNDO_SECONDS <= board.now - time <= UNDO_SECONDS + 2 * NEWS_SECONDS:
                continue
            b, fields = _opponent(a), {"item": item, "nth": ordinal(nth)}
            if b and not (b.items or b.has_unknown_item) and board.is_whole:
                wordings = (
                    "{a} has finished {item}, while {b} is still on components. "
                    "| That's {item} for {a}, and {b} has no finished item to match it."
                )
                yield point(3.2, (a, item), wordings, a=a, b=b, item=item)
            else:
                wordings = (
                    "{a} completes {item}, and that's a power spike. | {item} is done for {a}. "
                    "| Watch {a} in the next fight, with {item} finished. "
                    "| A big buy for {a}: {item}."
                )
                yield point(3 - nth / 3, (a, item), wordings, a=a, **fields)


def shopping(board: Board) -> Iterator[Point]:
    for side in board.sides.values() if board.now > FIRST_SHOPPING_SECONDS else ():
        shoppers = [
            player
            for player in side.players
            if player.since("purchase", board.now) <= 10 and player.since("death", board.now) > 70
        ]
        if len(shoppers) >= 3:
            wordings = (
                "A reset from {team}, with {n} of them at the shop. "
                "| {N} of {team} have just been to the shop, so they'll come back stronger. "
                "| {team} take a breather, and {n} of them spend their gold at the shop."
            )
            yield point(1.7, (side, board.now // 60), wordings, team=side, n=number(len(shoppers)))
        elif shoppers and board.now < 900 and board.rules.is_classic:
            wordings = (
                "{who} {has} been back to the shop. | A trip to the shop for {who}. "
                "| {who} {has} found a moment to go home and shop."
            )
            names = {"who": listed(shoppers), "has": "have" if shoppers[1:] else "has"}
            yield point(0.8, (side, board.now // 60), wordings, a=shoppers[0], **names)


def team_levels(board: Board) -> Iterator[Point]:
    if (frame := board.frame()) and len(board.blue.players) == len(board.red.players):
        for side in board.sides.values():
            ours, theirs = (sum(frame.of[p].level for p in s.players) for s in (side, side.rivals))
            if (gap := ours - theirs) >= 4:
                wordings = (
                    "Add up the levels, and {team} are {gap} ahead across the team. "
                    "| {team} have {gap} more levels across the team, and that tells in every "
                    "fight."
                )
                yield point(1.5, (side, gap // 3), wordings, team=side, gap=number(gap))


def damage_dealt(board: Board) -> Iterator[Point]:
    frame = board.frame()
    for side in board.sides.values() if frame and frame.time > 240 else ():
        dealt = {player: frame.of[player].damage for player in side.players if frame}
        if frame and len(dealt) > 1 and (total := sum(dealt.values())) > 2000:
            a = max(dealt, key=dealt.__getitem__)
            wordings = (
                "{a} is doing the damage for {team}: {share} percent of their total to champions. "
                "| {a} leads {team} in damage to champions, with about {dealt} by {when}."
            )
            numbers = {"share": round(100 * dealt[a] / total), "dealt": gold(dealt[a])}
            about = a, frame.time // 900
            yield point(1.8, about, wordings, a=a, team=side, when=minutes(frame.time), **numbers)


def finished_items(board: Board) -> Iterator[Point]:
    are_known = not any(player.has_unknown_item for player in board.players.values())
    for side in board.sides.values() if board.is_whole and are_known else ():
        ours, theirs = (sum(len(p.items) for p in s.players) for s in (side, side.rivals))
        if ours >= theirs + 3:
            wordings = "The gold is turning into power: {team} have {items} to {theirs}."
            items = counted(ours, "big item")
            yield point(1.7, (side, ours // 4), wordings, team=side, items=items, theirs=theirs)


TOPICS = [
    Topic(level_spike, 60),
    Topic(ultimate, 50, most=4),
    Topic(item_spike, 40, most=14),
    Topic(shopping, 90, most=10),
    Topic(team_levels, 300),
    Topic(damage_dealt, 150),
    Topic(finished_items, 400),
]
