"""The kills so far: who is having a good game, who keeps meeting whom, and callbacks."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import wraps

from lpc.files.text import counted
from lpc.games.agenda import Point, Topic, point
from lpc.games.league.board import Board
from lpc.games.league.terms import SUPPORT, gold
from lpc.games.narration import minutes, number

Points = Callable[[Board], Iterator[Point]]


def needs_totals(points: Points) -> Points:
    """Says nothing once the log has lost a stretch of the game."""
    return wraps(points)(lambda board: points(board) if board.is_whole else iter(()))


@needs_totals
def scoreline(board: Board) -> Iterator[Point]:
    for a in board.players.values():
        if a.kills >= 2 and a.kills >= 2 * a.deaths:
            wordings = (
                "{billed} is {record}, and is becoming a real problem. "
                "| What a game {a} is having, at {record}. "
                "| If you're {rivals}, you need a plan for {a}, who is {record}."
            )
            fields = {"billed": a.billed, "record": a.record, "rivals": a.side.rivals}
            if a.kills < 4:
                wordings = (
                    "It's going nicely for {billed}, at {record}. "
                    "| {a} is {record}, which is something to build on."
                )
            yield point(1.6 + a.kills / 5, (a, a.kills // 4), wordings, a=a, **fields)


@needs_totals
def struggling(board: Board) -> Iterator[Point]:
    for a in board.players.values():
        if a.deaths >= max(2 + (board.now > 900), 2 * a.kills + a.assists):
            wordings = (
                "It's been a rough game for {billed}, at {record}. "
                "| {a} is {record}, and needs a quiet few minutes. "
                "| {rivals} keep finding {a}, who is {record}."
            )
            fields = {"billed": a.billed, "record": a.record, "rivals": a.side.rivals}
            yield point(1.6, (a, a.deaths // 3), wordings, a=a, **fields)


@needs_totals
def participation(board: Board) -> Iterator[Point]:
    for a in board.players.values():
        total, part = a.side.kills, a.kills + a.assists
        if total >= 3 and 0.75 * total <= part <= total and a.assists:
            wordings = (
                "{a} has had a hand in {part} of the {total} kills for {team}. "
                "| Things happen around {a}, who is in on {part} of {total} kills for {team}."
                if part < total
                else "{a} has had a hand in all {total} kills for {team}."
            )
            about = a.side, total // 9
            yield point(1 + part / total, about, wordings, a=a, team=a.side, part=part, total=total)


@needs_totals
def deathless(board: Board) -> Iterator[Point]:
    for a in board.players.values() if board.now > 900 else ():
        if not a.deaths and a.side.rivals.kills >= 5:
            wordings = (
                "{when} in, and {a} has yet to die. "
                "| Nobody has caught {a}, who has yet to die after {when}."
            )
            yield point(1.3, a, wordings, a=a, when=minutes(board.now))


@needs_totals
def rivalry(board: Board) -> Iterator[Point]:
    meetings = Counter((kill.killer, kill.victim) for kill in board.kills if kill.killer)
    for (a, b), times in meetings.items():
        if times >= 3:
            wordings = (
                "{a} has got the better of {b} {times} times now. "
                "| It's getting personal: {a} has got the better of {b} {times} times."
            )
            yield point(1.1 + times / 5, (a, b), wordings, a=a, b=b, times=number(times))


@needs_totals
def partnership(board: Board) -> Iterator[Point]:
    pairs = Counter((helper, kill.killer) for kill in board.kills for helper in kill.helpers)
    for (a, b), times in pairs.most_common(3):
        if b and times >= 3:
            wordings = (
                "{a} has set up {b} {times} times. That's a partnership. "
                "| They work well together: {a} has set up {b} {times} times."
            )
            yield point(1.3, b, wordings, a=a, b=b, times=number(times))


@needs_totals
def hot_spot(board: Board) -> Iterator[Point]:
    visits = Counter(board.where(kill.position) for kill in board.kills)
    for where, times in visits.most_common(1):
        if where and times >= max(3, 0.4 * len(board.kills)):
            wordings = (
                "Of the {total} deaths in this game, {times} have come{where}. "
                "| We've had {total} deaths, with {times} of them{where}, so that's the "
                "battleground."
            )
            about = where, times // 6
            yield point(1.5, about, wordings, total=len(board.kills), times=times, where=where)


@needs_totals
def lull(board: Board) -> Iterator[Point]:
    last = board.kills[-1].event.clock if board.kills else 0
    if (quiet := board.now - last) >= 240:
        wordings = (
            "Nobody has died for {quiet}, and both sides are biding their time. "
            "| It's {quiet} since anybody died. Something has to give."
            if board.kills
            else "{quiet} in, and nobody has died. It's a careful start."
            "| Nobody has died in the first {quiet}, so it's all about the small edges."
        )
        yield point(1.5, (last, (quiet - 240) // 300), wordings, quiet=minutes(quiet))


@needs_totals
def pace(board: Board) -> Iterator[Point]:
    recent = sum(board.now - kill.event.clock <= 300 for kill in board.kills)
    if recent >= 8 and board.now > 300:
        wordings = (
            "That's {deaths} in the last five minutes. There's no time to breathe. "
            "| What a pace: {deaths} in the last five minutes."
        )
        yield point(1.6, board.now // 600, wordings, deaths=counted(recent, "death"))


@needs_totals
def first_blood_since(board: Board) -> Iterator[Point]:
    first, frame = next((kill for kill in board.kills if kill.killer), None), board.frame()
    if not (first and first.killer and frame and 360 < board.now - first.event.clock < 1200):
        return
    a, when = first.killer, minutes(first.event.clock)
    for _, *pair in board.matchups():
        if a in pair and frame.of[a].gold:
            b = pair[1 - pair.index(a)]
            gap = frame.of[a].gold - frame.of[b].gold
            wordings = (
                "Remember that {a} opened the scoring at {when}. It has grown into a lead of "
                "{gap} gold over {b}."
                if gap > 0
                else "{a} opened the scoring at {when}, but has since fallen {gap} gold behind {b}."
            )
            if abs(gap) >= 500 and first.event.clock >= 60:
                yield point(2, None, wordings, a=a, b=b, when=when, gap=gold(gap))


@needs_totals
def check_in(board: Board) -> Iterator[Point]:
    """Small talk that goes round the players, so that nobody is forgotten."""
    frame = board.frame()
    for a, snapshot in frame.of.items() if frame and frame.time > 170 else ():
        if not frame or not snapshot.level:
            return
        fields = {"billed": a.billed, "when": minutes(frame.time), "level": snapshot.level}
        if snapshot.farm < 5 or a is a.side.roles.get(SUPPORT):
            wordings = (
                "{billed} was level {level} at {when}, and has placed {wards}. "
                "| A word for {a}, level {level} at {when}, who has placed {wards}."
            ) * (a.wards > 1)
        elif a.kills + a.deaths + a.assists:
            wordings = (
                "Checking in on {billed}: {record}, with {farm} CS at {when}. "
                "| {a} is {record} for {team}, and had {farm} CS at {when}. "
                "| Let's not overlook {a}, who is {record}, on {farm} CS at {when}."
            )
        else:
            wordings = (
                "{billed} has kept out of trouble, and had {farm} CS at {when}. "
                "| A quiet game for {a} so far, with {farm} CS at {when}. "
                "| {a} has stuck to farming, and had {farm} CS at {when}."
            )
        fields |= {"record": a.record, "farm": snapshot.farm, "wards": counted(a.wards, "ward")}
        if wordings:
            yield point(0.6, (a, board.now // 900), wordings, a=a, team=a.side, **fields)


TOPICS = [
    Topic(check_in, 80, most=14),
    Topic(scoreline, 120),
    Topic(struggling, 180),
    Topic(participation, 180),
    Topic(deathless, 300, most=3),
    Topic(rivalry, 240, most=4),
    Topic(partnership, 300, most=4),
    Topic(hot_spot, 300),
    Topic(lull, 150),
    Topic(pace, 300),
    Topic(first_blood_since, 0),
]
