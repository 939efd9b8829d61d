"""Where the players are. A timeline shows that once a minute, so it is said at once or never."""

import math
from collections.abc import Iterator

from lpc.games.agenda import Point, Topic, point
from lpc.games.league import places
from lpc.games.league.board import Board, Player, Side
from lpc.games.league.places import Position
from lpc.games.league.terms import BOT, JUNGLE, MID, SUPPORT, TOP
from lpc.games.narration import listed, number

FRESH_SECONDS = 10
# The dead stay where they fell, for at most this long.
DEAD_SECONDS = 70
TOGETHER, ALONE = 2000, 5000
LANING_SECONDS = 14 * 60


def positions(board: Board, side: Side, within: float = FRESH_SECONDS) -> dict[Player, Position]:
    """Of those who are surely alive. Empty unless a frame has just shown them."""
    if not (board.rules.on_rift and (frame := board.frame(within)) and frame.time):
        return {}
    alive = (p for p in side.players if p.since("death", frame.time) > DEAD_SECONDS)
    return {p: (frame.of[p].x, frame.of[p].y) for p in alive if frame.of[p].x}


def _group(seen: dict[Player, Position]) -> tuple[Position, int]:
    """Where most of a team is, and how many."""
    sizes = {at: sum(math.dist(at, to) < TOGETHER for to in seen.values()) for at in seen.values()}
    return max(sizes.items(), key=lambda item: item[1], default=((0, 0), 0))


def jungler(board: Board) -> Iterator[Point]:
    for side in board.sides.values() if 100 < board.now < LANING_SECONDS else ():
        a, seen = side.roles.get(JUNGLE), positions(board, side)
        if a not in seen or (place := places.place_of(seen[a])).area == places.BASE:
            continue
        if place.owner == side.rivals.name:
            interest, wordings = (
                3.0,
                ("{a} is invading, deep{where}. | A bold path from {a}, who is{where}."),
            )
        elif place.is_lane:
            interest, wordings = (
                2.6,
                ("{a} has left the camps, and is{where}. | {a} is paying a visit{where}."),
            )
        else:
            interest, wordings = (
                1.7,
                (
                    "{a} is{where}, so that's the half of the map to watch. "
                    "| Tracking the junglers, {a} is{where}. | We find {a}{where}."
                ),
            )
        yield point(interest, (a, board.now // 60), wordings, a=a, where=board.where(seen[a]))


def roam(board: Board) -> Iterator[Point]:
    for side in board.sides.values() if 240 < board.now < LANING_SECONDS else ():
        seen = positions(board, side)
        for role, home in ((MID, MID), (SUPPORT, BOT)):
            a, partner = side.roles.get(role), side.roles.get(BOT)
            if a not in seen or (place := places.place_of(seen[a])).area in (home, places.BASE):
                continue
            is_apart = partner in seen and math.dist(seen[a], seen[partner]) > ALONE
            if (place.is_lane or place.owner == side.rivals.name) if role == MID else is_apart:
                wordings = (
                    "{a} is on the move, and turns up{where}. | A roam from {a}, who is{where}."
                )
                yield point(2.4, (a, board.now // 180), wordings, a=a, where=board.where(seen[a]))


def lane_swap(board: Board) -> Iterator[Point]:
    for side in board.sides.values() if 110 < board.now < 300 else ():
        seen = positions(board, side)
        laners = [player for player in seen if player is not side.roles.get(JUNGLE)]
        duo = [player for player in laners if places.place_of(seen[player]).area == TOP]
        if JUNGLE in side.roles and len(duo) == 2:
            wordings = "It looks like a lane swap from {team}, with {a} and {b} in the top lane."
            yield point(3, side, wordings, team=side, a=duo[0], b=duo[1])


def level_one(board: Board) -> Iterator[Point]:
    """How each team spends the time before the minions meet."""
    for side in board.sides.values() if board.now < 100 else ():
        seen = positions(board, side)
        invaders = [a for a, at in seen.items() if places.place_of(at).owner == side.rivals.name]
        if invaders:
            wordings = "An early invade from {team}, with {a}{where}."
            where = board.where(seen[invaders[0]])
            yield point(3, side, wordings, team=side, a=invaders[0], where=where)
        elif len(seen) == 5 and _group(seen)[1] < 3:
            wordings = (
                "{team} have spread out to start, watching the ways into their half. "
                "| A cautious start from {team}, who are spread out across the map."
            )
            yield point(2, side, wordings, team=side)


def lane_arrivals(board: Board) -> Iterator[Point]:
    """Who meets whom, while their roles are not yet known."""
    if not 110 < board.now < 240 or len(board.matchups()) > 1:
        return
    for lane in (TOP, MID, BOT):
        blue, red = (
            [a for a, at in positions(board, side, 40).items() if places.place_of(at).area == lane]
            for side in (board.blue, board.red)
        )
        if blue and red:
            wordings = (
                "The {lane} lane opened with {blue} against {red}. "
                "| {blue} started out against {red} in the {lane} lane."
            )
            names = [listed([player.billed for player in side]) for side in (blue, red)]
            yield point(2, lane, wordings, lane=lane, blue=names[0], red=names[1])


def grouping(board: Board) -> Iterator[Point]:
    for side in board.sides.values():
        seen = positions(board, side)
        at, size = _group(seen)
        if size < 3 + (board.now > LANING_SECONDS) or places.place_of(at).owner == side.name:
            continue
        fields = {"team": side, "n": number(size), "where": board.where(at)}
        wordings = (
            "{team} have {n} together{where}. | {N} of {team} are grouped{where}. "
            "| There are {n} of {team} gathered{where}, so something may be coming."
        )
        yield point(2.4, (side, board.now // 60), wordings, **fields)


def split_push(board: Board) -> Iterator[Point]:
    for side in board.sides.values() if board.now > LANING_SECONDS else ():
        seen = positions(board, side)
        for a, at in seen.items() if len(seen) >= 4 else ():
            apart = min(math.dist(at, other) for player, other in seen.items() if player is not a)
            if apart > ALONE and places.place_of(at).area in (TOP, BOT):
                wordings = (
                    "{a} is alone{where}, a long way from the rest of {team}. "
                    "| {team} have left {a} alone{where}, to keep that wave moving. "
                    "| The side lane job goes to {a}, who is alone{where}."
                )
                about = a, board.now // 360
                yield point(2.2, about, wordings, a=a, team=side, where=board.where(at))


TOPICS = [
    Topic(level_one, 0),
    Topic(lane_arrivals, 0),
    Topic(jungler, 50),
    Topic(roam, 100),
    Topic(lane_swap, 0),
    Topic(grouping, 100),
    Topic(split_push, 100),
]
