"""Wards: who places them, and who clears them."""

from collections.abc import Iterator

from lpc.files.text import counted
from lpc.games.agenda import Point, Topic, point
from lpc.games.league.board import Board

NEWS_SECONDS = 6


def first_wards(board: Board) -> Iterator[Point]:
    for a in board.players.values() if board.now < 240 else ():
        if a.since("ward", board.now) <= 2 * NEWS_SECONDS:
            wordings = (
                "An early ward from {a}, to see what's coming. "
                "| {a} has put a ward down, and early information is worth a lot. "
                "| {a} spends a ward to keep track of things."
            )
            yield point(1, a, wordings, a=a)


def control_ward(board: Board) -> Iterator[Point]:
    for a in board.players.values():
        if a.since("control ward", board.now) <= NEWS_SECONDS:
            wordings = (
                "{a} puts down a control ward, to claim a piece of the map. "
                "| A control ward from {a}, which denies vision as well as giving it. "
                "| {a} invests in a control ward."
            )
            yield point(0.7, (a, board.now // 600), wordings, a=a)


def clearing(board: Board) -> Iterator[Point]:
    for a in board.players.values() if board.is_whole else ():
        if a.since("clear", board.now) <= NEWS_SECONDS and a.cleared > 2:
            wordings = (
                "{a} sweeps away some vision, and has cleared {wards} now. "
                "| Another ward goes, and {a} has cleared {wards} in this game. "
                "| The map gets darker, thanks to {a}, who has cleared {wards}."
            )
            yield point(0.9, (a, a.cleared // 8), wordings, a=a, wards=counted(a.cleared, "ward"))


def vision_battle(board: Board) -> Iterator[Point]:
    for side in board.sides.values() if board.is_whole else ():
        for deed, verb in (("wards", "placed"), ("cleared", "cleared")):
            ours, theirs = (sum(getattr(p, deed) for p in s.players) for s in (side, side.rivals))
            if ours >= max(8, 1.2 * theirs):
                wordings = (
                    "{team} are working harder on vision, and have {verb} {wards} to {theirs}. "
                    "| In the battle for vision, {team} have {verb} {wards} to {theirs}. "
                    "| It's easy to miss, but {team} have {verb} {wards} to {theirs}."
                )
                tally = {"wards": counted(ours, "ward"), "theirs": theirs, "verb": verb}
                yield point(1.3, (deed, board.now // 600), wordings, team=side, **tally)


def best_warder(board: Board) -> Iterator[Point]:
    for side in board.sides.values() if board.is_whole else ():
        ranked = sorted(side.players, key=lambda player: -player.wards)
        if ranked[1:] and (a := ranked[0]).wards > max(5, ranked[1].wards):
            wordings = (
                "{a} is the eyes of {team}, having placed {wards}. "
                "| The quiet work for {team} comes from {a}, who has placed {wards}."
            )
            yield point(1, a, wordings, a=a, team=side, wards=counted(a.wards, "ward"))


TOPICS = [
    Topic(first_wards, 40, most=3),
    Topic(control_ward, 200, most=5),
    Topic(clearing, 150, most=7),
    Topic(vision_battle, 200),
    Topic(best_warder, 300),
]
