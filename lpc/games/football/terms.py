"""What counts as a goal, and for whom."""

from lpc.records import Event

SHOOT_OUT = 5


def is_goal(event: Event) -> bool:
    scored = event.type == "Own Goal Against" or (event.type, event.subject) == ("Shot", "Goal")
    return scored and event.attributes["period"] != SHOOT_OUT


def goal_credit(event: Event, teams: list[str]) -> list[str | None]:
    """The team that it counts for, and its scorer unless it is an own goal."""
    if event.type == "Shot":
        return [event.team, event.actor]
    return [next(team for team in teams if team != event.team), None]


def is_complete_pass(event: Event) -> bool:
    return event.type == "Pass" and not event.subject


def is_on_target(event: Event) -> bool:
    return event.subject in ("Goal", "Saved", "Saved to Post")


def is_sending_off(event: Event) -> bool:
    return event.attributes.get("card") in ("Red Card", "Second Yellow")
