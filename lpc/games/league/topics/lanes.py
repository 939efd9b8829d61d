"""Who is ahead of their opposite number, and by how much."""

from collections.abc import Iterator

from lpc.files.text import counted
from lpc.games.agenda import Point, Topic, point
from lpc.games.league import terms
from lpc.games.league.board import Board, Frame, Player
from lpc.games.league.terms import JUNGLE, SUPPORT
from lpc.games.league.topics.line_ups import PAIRS
from lpc.games.narration import minutes, number

LANING_SECONDS = 16 * 60
EVEN_FARM, CALLBACK_FRAMES = 4, 5


def _duels(board: Board, measure: str) -> Iterator[tuple[Frame, str, Player, Player, int]]:
    """Each pair of opponents, with whoever has more of a measure first, and the gap."""
    if frame := board.frame():
        for role, a, b in board.matchups():
            gap = getattr(frame.of[a], measure) - getattr(frame.of[b], measure)
            yield (frame, role, a, b, gap) if gap >= 0 else (frame, role, b, a, -gap)


def farm_lead(board: Board) -> Iterator[Point]:
    for frame, role, a, b, gap in _duels(board, "farm"):
        if role not in (SUPPORT, JUNGLE) and gap >= max(6, frame.of[a].farm / 10):
            wordings = (
                "{a} is winning the farm against {b}, by {gap} CS. "
                "| {a} has {gap} CS more than {b}, and that adds up. "
                "| Look at the farm between the {pair}: {a} leads {b} by {gap} CS. "
                "| {a} is outfarming {b}, with {gap} CS between them."
            )
            interest = min(3.5, 1.8 + gap / 25) if board.now < LANING_SECONDS else 1.2
            yield point(interest, (a, gap // 20), wordings, a=a, b=b, gap=gap, pair=PAIRS[role])


def even_lane(board: Board) -> Iterator[Point]:
    for frame, role, a, b, gap in _duels(board, "farm"):
        if role != SUPPORT and gap <= EVEN_FARM and frame.of[b].farm >= 10:
            wordings = (
                "Nothing much in the farm between {a} and {b}: {ours} CS to {theirs} at {when}. "
                "| {a} and {b} are matching each other, at {ours} CS to {theirs} after {when}. "
                "| The {pair} are neck and neck in farm. {a} had {ours} CS to {b}'s {theirs} "
                "at {when}."
            )
            farm = {"ours": frame.of[a].farm, "theirs": frame.of[b].farm, "pair": PAIRS[role]}
            about = role, frame.time // 600
            yield point(1.3, about, wordings, a=a, b=b, when=minutes(frame.time), **farm)


def jungle_farm(board: Board) -> Iterator[Point]:
    for frame, role, a, b, gap in _duels(board, "farm"):
        if role == JUNGLE and gap >= max(6, frame.of[a].farm / 7):
            wordings = (
                "In the jungle, {a} is the busier farmer, and leads {b} by {gap} CS. "
                "| {a} has been keeping to the camps, and has {gap} CS more than {b}. "
                "| There's a gap between the junglers, with {a} ahead of {b} by {gap} CS."
            )
            yield point(1.7, (a, gap // 20), wordings, a=a, b=b, gap=gap)


def farm_trend(board: Board) -> Iterator[Point]:
    """A callback to how the same lane stood some minutes ago."""
    for frame, role, a, b, gap in _duels(board, "farm") if board.frames[CALLBACK_FRAMES:] else ():
        then = board.frames[-1 - CALLBACK_FRAMES]
        before = then.of[a].farm - then.of[b].farm
        if role == SUPPORT or abs(before) < 8:
            continue
        if before < 0:
            wordings = (
                "{a} was {before} CS behind {b} at {when}, and has made all of that up. "
                "| Good recovery from {a}, who trailed {b} by {before} CS at {when} and has "
                "caught up."
            )
        elif gap >= before + 15:
            wordings = (
                "{a} led {b} by {before} CS at {when}, and it has grown to {gap}. "
                "| {a} keeps pulling away from {b}: {before} CS at {when}, and now {gap}."
            )
        elif 2 * gap <= before:
            wordings = "{a} led {b} by {before} CS at {when}, and that is down to {gap}."
        else:
            continue
        numbers = {"before": abs(before), "gap": gap, "when": minutes(then.time)}
        yield point(2, (role, frame.time // 900), wordings, a=a, b=b, **numbers)


def gold_gap(board: Board) -> Iterator[Point]:
    for frame, role, a, b, gap in _duels(board, "gold"):
        if gap >= max(300, frame.of[a].gold / 9):
            wordings = (
                "{a} is about {gap} gold up on {b}. "
                "| Between the {pair}, {a} leads {b} by around {gap} gold. "
                "| {a} has some {gap} gold more than {b}, and should be looking to use it. "
                "| That matchup is tilting: {a} is roughly {gap} gold ahead of {b}."
            )
            fields = {"gap": terms.gold(gap), "pair": PAIRS[role]}
            yield point(min(3.5, 1.6 + gap / 1500), (a, gap // 1000), wordings, a=a, b=b, **fields)


def level_gap(board: Board) -> Iterator[Point]:
    for frame, _, a, b, gap in _duels(board, "level"):
        if gap >= 2 and (a.level, b.level) == (frame.of[a].level, frame.of[b].level):
            wordings = (
                "{a} is {gap} levels above {b}, and that's a hard fight to take. "
                "| Experience tells too: {a} has {gap} levels on {b}. "
                "| {a} was level {ours} at the last count, with {b} only {theirs}."
            )
            levels = {"gap": number(gap), "ours": a.level, "theirs": b.level}
            yield point(1.4 + gap / 3, (a, gap), wordings, a=a, b=b, **levels)


def best_farmer(board: Board) -> Iterator[Point]:
    if frame := board.frame():
        *_, second, best = [0, 0, *sorted(snapshot.farm for snapshot in frame.of.values())]
        if best > max(second, 15):
            a = max(frame.of, key=lambda player: frame.of[player].farm)
            wordings = (
                "Nobody has farmed more than {a}, who had {farm} CS at {when}. "
                "| {a} tops the farm charts, with {farm} CS at {when}. "
                "| The best farm in the game belongs to {a}: {farm} CS at {when}."
            )
            about = a, frame.time // 900
            yield point(1.2, about, wordings, a=a, farm=best, when=minutes(frame.time))


def lanes_won(board: Board) -> Iterator[Point]:
    duels = list(_duels(board, "gold"))
    for side in board.sides.values() if len(duels) == len(PAIRS) and board.now > 300 else ():
        if (ahead := sum(a.side is side and gap > 0 for _, _, a, _, gap in duels)) >= 4:
            wordings = (
                "{team} are ahead in gold in {n} of the five roles. "
                "| This is a team effort: {n} of the five on {team} are richer than their "
                "opponents."
            )
            if ahead == len(PAIRS):
                wordings = "Every player on {team} is richer than their opposite number."
            yield point(1.8, (side, ahead), wordings, team=side, n=number(ahead))


def plates(board: Board) -> Iterator[Point]:
    side = max(board.sides.values(), key=lambda side: side.plates)
    if side.plates > side.rivals.plates + 1 and board.now < LANING_SECONDS and board.is_whole:
        wordings = (
            "{team} have cashed in {plates} to {theirs}, which is gold from lane pressure. "
            "| The pressure shows on the turrets: {team} have {plates} to {theirs}."
        )
        taken = {"plates": counted(side.plates, "plate"), "theirs": side.rivals.plates}
        yield point(1.9, side.plates // 3, wordings, team=side, **taken)


TOPICS = [
    Topic(farm_lead, 70),
    Topic(even_lane, 100, most=6),
    Topic(jungle_farm, 200),
    Topic(farm_trend, 150),
    Topic(gold_gap, 90),
    Topic(level_gap, 150),
    Topic(best_farmer, 300),
    Topic(lanes_won, 300),
    Topic(plates, 120),
]
