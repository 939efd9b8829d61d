"""Where on the pitch something is. Each team attacks from x = 0 to 120, with its left at y = 0."""

from collections.abc import Sequence

from lpc.records import Event

DEFENSIVE_THIRD, HALFWAY, FINAL_THIRD, BOX = 40, 60, 80, 102
LEFT_WING, RIGHT_WING = 22, 58
BOX_SIDES = 18, 62
GOAL = 120, 40

Spot = Sequence[float]


def start_of(event: Event) -> Spot | None:
    return _spot(event.attributes.get("location"))


def end_of(event: Event) -> Spot | None:
    return _spot(event.attributes.get("end_location"))


def _spot(value: object) -> Spot | None:
    return value if isinstance(value, list) and len(value) > 1 else None


def is_in_box(spot: Spot | None) -> bool:
    return bool(spot and spot[0] >= BOX and BOX_SIDES[0] <= spot[1] <= BOX_SIDES[1])


def wing_of(spot: Spot) -> str | None:
    return "left" if spot[1] < LEFT_WING else "right" if spot[1] > RIGHT_WING else None


def crosses_line(event: Event, x: float) -> bool:
    start, end = start_of(event), end_of(event)
    return bool(start and end and start[0] < x <= end[0])


def where(spot: Spot | None) -> str:
    """Such as " on the left", or nothing if that is not known."""
    if not spot:
        return ""
    if is_in_box(spot):
        return " in the box"
    if spot[0] < DEFENSIVE_THIRD:
        return " at the back"
    if wing := wing_of(spot):
        return f" on the {wing}"
    return " in the final third" if spot[0] >= FINAL_THIRD else " in midfield"
