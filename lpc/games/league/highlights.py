"""The moments of a game that deserve a chapter."""

from collections.abc import Iterator

from lpc.games.league.board import Board
from lpc.games.league.fights import Fight, join
from lpc.games.league.terms import BARON, ELDER, MONSTER, VOIDGRUB
from lpc.games.narration import capitalised
from lpc.records import Match

LEAST_TEAMFIGHT_KILLS = 3


def highlights(match: Match) -> Iterator[tuple[float, str]]:
    board, fights = Board(match), list[Fight]()
    for event in match.events:
        board.catch_up(event.clock)
        board.record(event)
    for kill in board.kills:
        join(fights, kill)
    ranked: list[tuple[int, float, str]] = []
    for kill in [kill for kill in board.kills if kill.killer][:1]:
        title = "First blood" if board.is_whole else "Kill"
        ranked.append((0, kill.event.clock, f"{title}: {kill.killer}"))
    for fight in (fight for fight in fights if len(fight.kills) >= LEAST_TEAMFIGHT_KILLS):
        side, won, lost = fight.score()
        title = f"Teamfight: {won} for {lost}" + f" to {side}" * (won > lost)
        ranked.append((1, fight.start, title))
    for event in board.taken:
        subject = event.subject or ""
        title = f"{capitalised(subject)}: {board.sides[event.team or '']}"
        if subject in (BARON, ELDER):
            ranked.append((0, event.clock, title))
        elif (event.type == MONSTER and subject != VOIDGRUB) or "inhibitor" in subject:
            ranked.append((2, event.clock, title))
    ranked += [
        (1, e.clock, "The final push") for e in board.taken if _is_last_push(e.clock, match)
    ][:1]
    return ((time, title) for _, time, title in sorted(ranked))


def _is_last_push(time: float, match: Match) -> bool:
    return (
        bool(match.context["winner"] and not match.context.get("ending")) and match.end - time < 45
    )
