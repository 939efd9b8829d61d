"""Tells the gold: leads, swings and comebacks, and the items that it buys."""

from collections import Counter
from collections.abc import Iterator

from lpc.games.league.terms import BLUE, OTHER, RED
from lpc.games.narration import Beat, Weight, number, say
from lpc.records import Event, Match

EVEN_GOLD = 1000
SWING_GOLD, SWING_FRAMES = 2500, 3
COMEBACK_GOLD = 3000
UPDATE_SECONDS = 270
# A purchase can be undone, so it is reported only once it has stood this long.
UNDO_SECONDS = 8
SPIKES = 3


def _amount(gold: float) -> str:
    return f"{round(abs(gold), -2 if abs(gold) < 3000 else -3):,.0f}"


def gold_beats(match: Match, spoken: dict[str, str]) -> Iterator[Beat]:
    leads: list[float] = []
    worst = {BLUE: 0.0, RED: 0.0}  # each team's largest deficit since it last led
    told_at, told_frame = 0.0, 0
    for frame, (time, blue, red) in enumerate(match.context["gold"]):
        leads.append(lead := blue - red)
        leader = BLUE if lead > 0 else RED
        deficit = worst[leader]
        worst[OTHER[leader]] = max(worst[OTHER[leader]], abs(lead))
        swing = lead - leads[max(told_frame, frame - SWING_FRAMES)]
        if deficit >= COMEBACK_GOLD and abs(lead) >= EVEN_GOLD / 2:
            worst[leader] = 0
            wordings = (
                "What a comeback! {team} were {deficit} gold down, and now they lead. "
                "| {team} have turned it around, from {deficit} gold behind."
            )
        elif abs(swing) >= SWING_GOLD and (swing > 0) != (lead > 0):
            wordings = (
                "{rivals} have clawed back {swing} gold. The gap is down to {lead}. "
                "| A {swing} gold swing brings {rivals} within {lead}."
            )
        elif abs(swing) >= SWING_GOLD:
            wordings = (
                "A swing of {swing} gold, and {team} lead by {lead}. "
                "| {team} have gained {swing} gold in no time. They're {lead} ahead."
            )
        elif time - told_at < UPDATE_SECONDS:
            continue
        elif abs(lead) < EVEN_GOLD:
            wordings = (
                "At {minutes} minutes, the gold is close to even. "
                "| {Minutes} minutes in, and there's little in it. "
                "| Under a thousand gold between them at {minutes} minutes."
            )
        else:
            wordings = (
                "At {minutes} minutes, {team} lead by about {lead} gold. "
                "| {Minutes} minutes in, and {team} are about {lead} gold up. "
                "| {rivals} trail by about {lead} gold at {minutes} minutes."
            )
        told_at, told_frame = time, frame
        phrase = say(
            wordings,
            team=spoken[leader],
            rivals=spoken[OTHER[leader]],
            lead=_amount(max(abs(lead), 100)),
            swing=_amount(swing),
            deficit=_amount(deficit),
            minutes=number(round(time / 60)),
        )
        standing = Event(time, "GOLD", team=leader, subject=f"{blue:.0f} to {red:.0f}")
        yield Beat(time, Weight.COLOUR, [phrase], [standing])


def item_beats(match: Match, spoken: dict[str, str]) -> Iterator[Beat]:
    """The first player of each team to complete a first, a second and a third item."""
    major = set(match.context["major_items"])
    dealt = [event for event in match.events if event.subject in major and event.actor]
    undone = [event for event in dealt if event.type == "ITEM_UNDO"]
    owned: set[tuple[str | None, str | None]] = set()
    counts, team_best = Counter[str | None](), Counter[str | None]()
    for event in dealt:
        key = event.actor, event.subject
        if event.type != "ITEM_PURCHASED" or key in owned:
            continue
        if any(
            (u.actor, u.subject) == key and 0 <= u.clock - event.clock <= UNDO_SECONDS
            for u in undone
        ):
            continue
        owned.add(key)
        counts[event.actor] += 1
        if team_best[event.team] < counts[event.actor] <= SPIKES:
            team_best[event.team] = counts[event.actor]
            wordings = (
                "{a} completes {item}, and that's a power spike. | {item} is done for {a}. "
                "| Watch {a} now, with {item} finished. | A big buy for {a}: {item}."
            )
            phrase = say(wordings, a=spoken[event.actor or ""], item=event.subject)
            yield Beat(event.clock + UNDO_SECONDS, Weight.COLOUR, [phrase], [event])
