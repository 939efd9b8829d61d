"""Where a point of Summoner's Rift is, in a caster's words."""

import math
from typing import NamedTuple

from lpc.games.league.terms import BLUE, BOT, JUNGLE, MID, RED, TOP

Position = tuple[float, float]

SIZE = 14_850  # from Blue's corner to Red's
BARON_PIT, DRAGON_PIT = (5007, 10_471), (9866, 4414)
PIT_RADIUS, HALF_LANE, HALF_RIVER = 1100, 1100, 1200
SIDE_LANE, CORNER = 2000, 9000
BASE_SIDE, BASE_DIAGONAL = 4700, 7900
BASE, RIVER, PIT = "base", "river", "pit"


class Place(NamedTuple):
    area: str  # a lane, or the jungle, the river, a pit or a base
    half: str = ""  # top or bot, for what is on both sides of the mid lane
    owner: str = ""  # of a base or a jungle

    @property
    def is_lane(self) -> bool:
        return self.area in (TOP, MID, BOT)

    def worded(self, owner: str) -> str:
        if self.is_lane:
            return f"in the {self.area} lane"
        if self.area == PIT:
            return "at the Baron pit" if self.half == TOP else "at the dragon pit"
        if self.area == RIVER:
            return f"in the {self.half} river"
        return f"in {owner} base" if self.area == BASE else f"in {owner} {self.half}-side jungle"


def place_of(position: Position) -> Place:
    x, y = position
    half, owner = TOP if y > x else BOT, BLUE if x + y < SIZE else RED
    near = (x, y) if owner == BLUE else (SIZE - x, SIZE - y)  # from the owner's corner
    if max(near) < BASE_SIDE and sum(near) < BASE_DIAGONAL:
        return Place(BASE, owner=owner)
    if min(math.dist(position, BARON_PIT), math.dist(position, DRAGON_PIT)) < PIT_RADIUS:
        return Place(PIT, half)
    if min(near) < SIDE_LANE or abs(x - y) > CORNER:
        return Place(half)
    if abs(x - y) < HALF_LANE:
        return Place(MID)
    return Place(RIVER, half) if abs(x + y - SIZE) < HALF_RIVER else Place(JUNGLE, half, owner)
