"""Who plays which role: as the log states it, or as the first minutes show it."""

from collections import Counter

from lpc.games.league.board import Board, Player, Side
from lpc.games.league.terms import BOT, JUNGLE, MID, ROLES, SUPPORT, TOP

LANING_FROM, LANING_UNTIL = 110, 12 * 60
LEAST_FRAMES = 2
# A support kills at most this share of the minions that any other laner does.
SUPPORT_SHARE = 0.5


def assign_roles(board: Board) -> None:
    """A side whose lanes do not follow the usual pattern gets only its jungler."""
    if not board.rules.is_classic:
        return
    for side in board.sides.values():
        if len(side.roles) < len(ROLES) and board.now <= LANING_UNTIL:
            side.roles = _stated(board, side) or _seen(board, side)


def _stated(board: Board, side: Side) -> dict[str, Player]:
    stated = board.context.get("roles", {})
    roles = {stated.get(player.name): player for player in side.players}
    return {role: roles[role] for role in ROLES} if roles.keys() == set(ROLES) else {}


def _seen(board: Board, side: Side) -> dict[str, Player]:
    frames = [frame.of for frame in board.frames if frame.time >= LANING_FROM]
    junglers = [player for player in side.players if "Smite" in player.spells]
    if len(junglers) != 1 and len(frames) > LEAST_FRAMES:
        latest = frames[-1]
        junglers = [p for p in side.players if latest[p].monsters > 2 * latest[p].minions + 4]
    if len(side.players) != len(ROLES) or len(junglers) != 1:
        return {}
    roles = {JUNGLE: junglers[0]}
    lanes: dict[str, list[Player]] = {}
    for player in (player for player in side.players if player not in junglers):
        places = (board.place((frame[player].x, frame[player].y)) for frame in frames)
        visits = Counter(place.area for place in places if place and place.is_lane)
        for lane, times in visits.items():
            if times >= LEAST_FRAMES and 2 * times > visits.total():
                lanes.setdefault(lane, []).append(player)
    middle = lanes.pop(MID, [])
    outer = sorted(lanes.values(), key=len)
    if len(middle) != 1:
        return roles
    laners = (player for player in side.players if player not in junglers)
    support, runner_up, *_ = sorted(laners, key=lambda player: frames[-1][player].minions)
    if frames[-1][support].minions > SUPPORT_SHARE * frames[-1][runner_up].minions:
        return roles
    roles |= {MID: middle[0], SUPPORT: support}
    # A tournament's teams sit in the order of their roles, which a lane swap does not show.
    if board.context.get("is_custom") and side.players[1] is junglers[0]:
        seats = dict(zip(ROLES, side.players, strict=True))
        return seats if roles.items() <= seats.items() else {JUNGLE: junglers[0]}
    if list(map(len, outer)) != [1, 2] or support not in outer[1]:
        return {JUNGLE: junglers[0]}
    return {TOP: outer[0][0], **roles, BOT: outer[1][1 - outer[1].index(support)]}
