"""What spawns next and who is placed for it, and what the objectives so far add up to."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from lpc.files.text import clock, counted
from lpc.games.agenda import Point, Topic, point
from lpc.games.league import rules
from lpc.games.league.board import Board
from lpc.games.league.places import BARON_PIT, DRAGON_PIT, Position
from lpc.games.league.rules import BARON_BUFF_SECONDS, DRAGONS_FOR_SOUL
from lpc.games.league.terms import BARON, BOT, MID, TOP, gold
from lpc.games.league.topics.form import needs_totals
from lpc.games.league.topics.movement import positions
from lpc.games.narration import listed, minutes, number

NEAR_PIT = 3500
# An inhibitor is down for at least this long in every patch.
INHIBITOR_SECONDS = 220


class Spawn(NamedTuple):
    name: str
    time: float
    pit: Position


def spawns(board: Board) -> Iterator[Spawn]:
    """When each monster is next alive, where the patch's timers are known. It may be already."""
    seconds = board.rules.seconds

    def next_spawn(word: str, first: rules.Timers, again: rules.Timers) -> float | None:
        taken = [event.clock for side in board.sides.values() for event in side.took(word)]
        wait = seconds(again if taken else first)
        return None if wait is None else max(taken, default=0) + wait

    has_soul = any(side.dragons >= DRAGONS_FOR_SOUL for side in board.sides.values())
    if has_soul and board.rules.has_souls:
        if time := next_spawn("dragon", [], rules.ELDER):
            yield Spawn("the Elder Dragon", time, DRAGON_PIT)
    elif (time := next_spawn("dragon", rules.FIRST_DRAGON, rules.NEXT_DRAGON)) and (
        board.rules.has_souls or max(time, board.now) < rules.OLD_ELDER_FROM
    ):
        yield Spawn("the dragon", time, DRAGON_PIT)
    if time := next_spawn("baron", rules.FIRST_BARON, rules.NEXT_BARON):
        yield Spawn(BARON, time, BARON_PIT)
    is_herald_due = board.now < 19 * 60 and not any(s.took("herald") for s in board.sides.values())
    if is_herald_due and (time := seconds(rules.FIRST_HERALD)):
        yield Spawn("the Rift Herald", time, BARON_PIT)


@needs_totals
def next_spawn(board: Board) -> Iterator[Point]:
    for spawn in spawns(board):
        if 25 <= spawn.time - board.now <= 75:
            wordings = (
                "{It} spawns at {clock}, so it's time to think about vision. "
                "| Next on the clock is {it}, which spawns at {clock}. "
                "| {It} spawns at {clock}, and both teams will want to be ready."
            )
            yield point(3.6, spawn, wordings, it=spawn.name, clock=clock(spawn.time))


def timetable(board: Board) -> Iterator[Point]:
    for spawn in spawns(board) if board.now < 150 and not board.taken else ():
        if spawn.time - board.now > 120:
            wordings = (
                "Looking ahead, {it} spawns at {clock} on this patch. "
                "| Further on, {it} spawns at {clock}, so there's time to settle in."
            )
            yield point(0.7, spawn, wordings, it=spawn.name, clock=clock(spawn.time))


@needs_totals
def placed_for_spawn(board: Board) -> Iterator[Point]:
    for spawn in (spawn for spawn in spawns(board) if spawn.time - board.now < 45):
        near = {
            side: sum(math.dist(at, spawn.pit) < NEAR_PIT for at in positions(board, side).values())
            for side in board.sides.values()
        }
        side = max(near, key=near.__getitem__)
        ours, theirs = near[side], near[side.rivals]
        if ours < 3:
            continue
        state = "is up" if spawn.time <= board.now else "is nearly up"
        if theirs >= 3:
            wordings = (
                "{It} {state}, and both teams are there: {team} have {ours} near the pit, "
                "and {rivals} {theirs}."
            )
        else:
            wordings = (
                "{It} {state}, and {team} are better placed, with {ours} near the pit. "
                "| {team} have {ours} near the pit, and {it} {state}."
            )
        sizes = {"ours": number(ours), "theirs": number(theirs), "state": state}
        about = spawn, board.now // 120
        yield point(4, about, wordings, it=spawn.name, team=side, rivals=side.rivals, **sizes)


@needs_totals
def left_alone(board: Board) -> Iterator[Point]:
    for spawn in spawns(board):
        if (waited := board.now - spawn.time) >= 120:
            wordings = (
                "{It} has been up for {waited}, and is still there for the taking. "
                "| Nobody has claimed {it}, which has been up for {waited}."
            )
            yield point(
                1.3, (spawn, waited >= 480), wordings, it=spawn.name, waited=minutes(waited)
            )


@needs_totals
def dragon_race(board: Board) -> Iterator[Point]:
    for side in board.sides.values():
        ours, theirs = side.dragons, side.rivals.dragons
        if ours < max(2, theirs + 1) or board.now - side.took("dragon")[-1].clock < 90:
            continue
        if board.rules.has_souls and ours == DRAGONS_FOR_SOUL - 1:
            wordings = (
                "{team} have {dragons}, so {rivals} can't afford to give up the next. "
                "| With {dragons}, {team} need only the next for the soul."
            )
        else:
            wordings = (
                "{team} have been stacking dragons, and have {dragons} to {theirs}. "
                "| Don't forget that {team} have {dragons} to {theirs}."
            )
        tally = {"dragons": counted(ours, "dragon"), "theirs": theirs}
        yield point(1.9, (side, ours), wordings, team=side, rivals=side.rivals, **tally)


@needs_totals
def tower_race(board: Board) -> Iterator[Point]:
    for side in board.sides.values():
        ours, theirs = side.towers, side.rivals.towers
        if ours >= theirs + 2:
            wordings = (
                "{team} have {towers} to {theirs}, and that's a lot of the map. "
                "| The map belongs to {team}, who have {towers} to {theirs}. "
                "| With {towers} to {theirs}, {team} have far more room to move."
            )
            tally = {"towers": counted(ours, "tower"), "theirs": theirs}
            yield point(1.6, (side, ours // 2), wordings, team=side, **tally)


@needs_totals
def outer_towers(board: Board) -> Iterator[Point]:
    for side in board.sides.values():
        standing = [lane for lane in (TOP, MID, BOT) if not side.took(f"{lane} outer")]
        if not standing:
            wordings = "{team} have no outer towers left, so their jungle is a dangerous place."
        elif len(standing) == 1:
            wordings = "The only outer tower that {team} have left is in the {lane} lane."
        else:
            continue
        if not side.took("base"):
            yield point(
                1.5, (side, len(standing)), wordings, team=side.rivals, lane="".join(standing)
            )


def inhibitors_down(board: Board) -> Iterator[Point]:
    for side in board.sides.values():
        down = [e for e in side.took(" inhibitor") if board.now - e.clock < INHIBITOR_SECONDS]
        if down and board.now - down[-1].clock > 30:
            wordings = (
                "{team} have super minions coming at them in {lanes}, and someone has to stay "
                "home. "
                "| It's hard for {team} to leave the base, with super minions in {lanes}."
            )
            lanes = listed([(event.subject or "").split()[0] for event in down])
            lanes = f"the {lanes} lane{'s' * (len(down) > 1)}"
            yield point(2, down[-1].clock, wordings, team=side.rivals, lanes=lanes)


def baron_play(board: Board) -> Iterator[Point]:
    """What a Baron has brought, during its buff and after it."""
    for side in board.sides.values() if board.is_whole else ():
        for baron in side.took("baron")[-1:]:
            age, before, now = board.now - baron.clock, board.lead_at(baron.clock), board.lead()
            towers = sum(event.clock > baron.clock for event in side.took("tower"))
            fields = {
                "team": side,
                "when": minutes(baron.clock),
                "towers": counted(towers, "tower"),
            }
            if 30 < age < BARON_BUFF_SECONDS - 60 and not towers and board.has_baron_buff(side):
                wordings = "{team} have yet to turn that Baron buff into a tower."
                yield point(2, (baron.clock, "buff"), wordings, team=side)
            elif BARON_BUFF_SECONDS < age < 2 * BARON_BUFF_SECONDS and before and now:
                gain = now.of(side) - before.of(side)
                wordings = (
                    "Since that Baron at {when}, {team} have taken {towers} and gained {gain} "
                    "gold on their rivals."
                    if gain > 0
                    else "That Baron at {when} was wasted: {team} are {gain} gold worse off."
                )
                if gain >= 500 or (gain <= -500 and not towers):
                    yield point(3.5, baron.clock, wordings, gain=gold(gain), **fields)


TOPICS = [
    Topic(timetable, 45, most=2),
    Topic(next_spawn, 20, most=12),
    Topic(placed_for_spawn, 50),
    Topic(left_alone, 200, most=6),
    Topic(dragon_race, 200),
    Topic(tower_race, 200),
    Topic(outer_towers, 150),
    Topic(inhibitors_down, 100),
    Topic(baron_play, 60),
]
