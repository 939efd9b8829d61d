"""The first minutes: who is playing, what was drafted, and who meets whom."""

from collections.abc import Iterator

from lpc.games.agenda import URGENT, Point, Topic, point
from lpc.games.league.board import Board
from lpc.games.league.terms import BOT, JUNGLE, MID, SUPPORT, TOP
from lpc.games.narration import listed, number

OPENING_SECONDS = 200
# From then on, the lanes are introduced as they are seen.
MATCHUP_SECONDS = 170
PAIRS = {
    TOP: "top laners",
    JUNGLE: "junglers",
    MID: "mid laners",
    BOT: "bot laners",
    SUPPORT: "supports",
}
PURPOSES = {
    "Teleport": "so watch for plays across the map",
    "Ignite": "which is a spell for winning early fights",
    "Exhaust": "to blunt whoever dives in",
    "Cleanse": "as a way out of crowd control",
    "Ghost": "for the long chases",
    "Barrier": "for a little more safety in lane",
}
# From this season on, players know a patch by another number than the log's.
RENUMBERED_SEASON = 15


def line_up(board: Board) -> Iterator[Point]:
    for side in board.sides.values() if board.now < OPENING_SECONDS else ():
        named = side.players
        if not named or any(player.spoken.startswith(f"{side.name} ") for player in named):
            continue  # some are known only by their slot
        if not board.rules.is_classic or not all(player.champion for player in named):
            wordings = "{team} line up with {picks}. | For {team}, it's {picks}."
        else:
            wordings = "{team} have drafted this way: {picks}. | For {team}, it's {picks}."
        picks = listed([player.billed for player in named])
        yield point(URGENT + 1, side, wordings, team=side, picks=picks)


def bans(board: Board) -> Iterator[Point]:
    for side in board.sides.values() if board.now < OPENING_SECONDS else ():
        if banned := board.context.get("bans", {}).get(side.name):
            wordings = "{team} banned {bans}. | The bans from {team} took away {bans}."
            yield point(3, side, wordings, team=side, bans=listed(banned))


def patch(board: Board) -> Iterator[Point]:
    number = board.rules.patch
    if number and number[0] < RENUMBERED_SEASON and board.now < OPENING_SECONDS:
        wordings = "This game is being played on patch {patch}. | We're on patch {patch} today."
        yield point(0.8, None, wordings, patch=f"{number[0]}.{number[1]}")


def spells(board: Board) -> Iterator[Point]:
    for spell, purpose in PURPOSES.items() if board.now < OPENING_SECONDS else ():
        carriers = [player for player in board.players.values() if spell in player.spells]
        if 0 < len(carriers) <= 4:
            wordings = (
                "{who} {has} taken {spell}, {purpose}. | We have {spell} on {who}, {purpose}. "
                "| It's {spell} for {who}, {purpose}."
            )
            fields = {"who": listed(carriers), "has": "have" if carriers[1:] else "has"}
            yield point(1.5, spell, wordings, spell=spell, purpose=purpose, **fields)
        elif carriers:
            wordings = "{N} players have taken {spell}, {purpose}."
            yield point(1.5, spell, wordings, n=number(len(carriers)), spell=spell, purpose=purpose)


def matchup(board: Board) -> Iterator[Point]:
    for role, a, b in board.matchups() if board.now < MATCHUP_SECONDS else ():
        wordings = (
            "Between the {pair}, it's {first} against {second}. "
            "| The {pair} in this game are {first} and {second}. "
            "| Keep an eye on the {pair}, where {first} meets {second}."
        )
        names = {"first": a.billed, "second": b.billed}
        yield point(2.2, role, wordings, a=a, b=b, pair=PAIRS[role], **names)


TOPICS = [
    Topic(line_up, 0),
    Topic(bans, 0),
    Topic(patch, 0),
    Topic(spells, 20, most=3),
    Topic(matchup, 20),
]
