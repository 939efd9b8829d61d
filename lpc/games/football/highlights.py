"""The moments of a match that deserve a chapter."""

from collections.abc import Iterator

from lpc.games.football.board import Board
from lpc.games.football.incidents import BIG_CHANCE
from lpc.games.football.terms import SHOOT_OUT, is_goal, is_sending_off
from lpc.records import Match

PERIODS = {2: "Second half", 3: "Extra time", SHOOT_OUT: "Penalty shoot-out"}
# A chapter opens a little before its moment, and a period's must not open in the one before.
INTO_PERIOD_SECONDS = 10


def highlights(match: Match) -> Iterator[tuple[float, str]]:
    board, ranked = Board(match), list[tuple[int, float, str]]()
    for event in match.events:
        board.record(event)
        a, period = board.players.get(event.actor), event.attributes["period"]
        if is_goal(event):
            kind, home, away = (
                "Goal" if event.type == "Shot" else "Own goal",
                board.home,
                board.away,
            )
            score = f" ({home} {home.goals}-{away.goals} {away})" * board.knows_score
            title = f"{kind}: {a}{score}"
            ranked.append((0, event.clock, title))
        elif event.type == "Half Start" and period in PERIODS:
            ranked.append((1, event.clock + INTO_PERIOD_SECONDS, PERIODS[period]))
        elif is_sending_off(event):
            ranked.append((1, event.clock, f"Red card: {a}"))
        elif period != SHOOT_OUT and event.attributes.get("statsbomb_xg", 0) >= BIG_CHANCE:
            is_penalty = event.attributes.get("kind") == "Penalty"
            ranked.append((2, event.clock, f"{'Missed penalty' if is_penalty else 'Chance'}: {a}"))
    return ((time, title) for _, time, title in sorted(ranked))
