"""The gold: leads, swings and comebacks, and a recap of the game every few minutes."""

from collections.abc import Iterator
from itertools import takewhile

from lpc.files.text import counted
from lpc.games.agenda import URGENT, Point, Topic, point
from lpc.games.league.board import FRAME_SECONDS, Board, Side
from lpc.games.league.terms import gold
from lpc.games.narration import listed, minutes

EVEN_GOLD, SWING_GOLD, COMEBACK_GOLD = 500, 2500, 3000
SWING_SECONDS, TREND_SECONDS, RECAP_SECONDS = 190, 360, 300
FULL_PURSE = 1300


def _tallies(side: Side) -> tuple[list[str], list[str]]:
    """Such as "3 kills to 1", and the names of the counts that are level."""
    pairs = [
        (noun, getattr(side, f"{noun}s"), getattr(side.rivals, f"{noun}s"))
        for noun in ("kill", "tower", "dragon")
    ]
    apart = [f"{counted(ours, noun)} to {theirs}" for noun, ours, theirs in pairs if ours != theirs]
    return apart, [f"{noun}s" for noun, ours, theirs in pairs if ours == theirs > 0]


def recap(board: Board) -> Iterator[Point]:
    turn, lead = board.now // RECAP_SECONDS, board.lead()
    side = board.leader(lead) if lead else max(board.sides.values(), key=lambda side: side.kills)
    apart, level = _tallies(side) if board.is_whole else ([], [])
    if not turn or board.now % RECAP_SECONDS > RECAP_SECONDS / 2 or not (lead or apart or level):
        return
    is_ahead = bool(lead and abs(lead.gold) >= EVEN_GOLD)
    sentences = {
        " {team} lead by about {lead} gold.": is_ahead,
        " The gold is almost level.": lead and not is_ahead,
        " They have {apart}." if is_ahead else " {team} have {apart}.": apart,
        " {Level} are even.": level,
    }
    standing = "".join(sentence for sentence, holds in sentences.items() if holds)
    openings = "Here's where we stand after {when}.", "A recap at {when}.", "{when} gone."
    fields = {"apart": listed(apart or [""]), "level": listed(level or [""])}
    fields |= {"lead": gold(lead.gold) if lead else "", "when": minutes(board.now)}
    yield point(URGENT, turn, "|".join(text + standing for text in openings), team=side, **fields)


def comeback(board: Board) -> Iterator[Point]:
    if not (lead := board.lead()) or abs(lead.gold) < EVEN_GOLD:
        return
    side = board.leader(lead)
    since_ahead = takewhile(lambda then: then.of(side) < EVEN_GOLD, reversed(board.leads[:-1]))
    worst = min(since_ahead, key=lambda then: then.of(side), default=lead)
    if worst.of(side) <= -COMEBACK_GOLD:
        wordings = (
            "What a comeback! {team} were {deficit} gold down at {when}, and now they lead. "
            "| {team} have turned it around, from {deficit} gold down at {when}."
        )
        fields = {"deficit": gold(worst.gold), "when": minutes(worst.time)}
        yield point(URGENT + 2, worst, wordings, team=side, **fields)


def swing(board: Board) -> Iterator[Point]:
    if not (lead := board.lead()) or abs(lead.gold) < 100:
        return
    side = board.leader(lead)
    then = next(then for then in board.leads if lead.time - then.time <= SWING_SECONDS)
    if abs(change := lead.of(side) - then.of(side)) >= SWING_GOLD:
        wordings = (
            "A swing of {swing} gold in {span}, and {team} lead by {lead}. "
            "| {team} have gained {swing} gold in {span}, and they lead by {lead}."
            if change > 0
            else "{rivals} have clawed back {swing} gold in {span}, and trail by {lead}. "
            "| A swing of {swing} gold in {span} brings {rivals} within {lead}."
        )
        span = counted(max(1, round((lead.time - then.time) / 60)), "minute")
        fields = {"swing": gold(change), "span": span, "lead": gold(lead.gold)}
        yield point(URGENT + 1, lead, wordings, team=side, rivals=side.rivals, **fields)


def gold_lead(board: Board) -> Iterator[Point]:
    lead = board.lead()
    if not lead or lead.time < 150 or board.now % RECAP_SECONDS < 2 * FRAME_SECONDS:
        return
    side, when = board.leader(lead), minutes(lead.time)
    if abs(lead.gold) < EVEN_GOLD:
        wordings = "At {when}, the gold is almost level. | {when} in, and the gold is almost level."
        yield point(1.3, lead.time // 600, wordings, when=when)
    else:
        wordings = (
            "At {when}, {team} lead by about {lead} gold. "
            "| {when} in, and {team} are about {lead} gold up. "
            "| {rivals} trail by about {lead} gold at {when}."
        )
        about = side, lead.gold // 1000
        yield point(
            1.8, about, wordings, team=side, rivals=side.rivals, lead=gold(lead.gold), when=when
        )


def gold_trend(board: Board) -> Iterator[Point]:
    lead = board.lead()
    if not (lead and (then := board.lead_at(lead.time - TREND_SECONDS + 5))):
        return
    side = board.leader(lead)
    now, before = lead.of(side), then.of(side)
    if before < 2 * EVEN_GOLD or now < 100:
        return
    if now > 1.5 * before:
        wordings = (
            "The lead for {team} was {before} gold at {when}, and it has grown to {now}. "
            "| {team} are snowballing: {before} gold ahead at {when}, and {now} now."
        )
    elif now < 0.6 * before:
        wordings = (
            "The lead for {team} was {before} gold at {when}, and it has shrunk to {now}. "
            "| {team} are letting it slip: {before} gold ahead at {when}, and only {now} now."
        )
    elif abs(now - before) < 0.2 * before:
        wordings = "The lead for {team} was {before} gold at {when}, and is stuck at {now}."
    else:
        return
    amounts = {"before": gold(before), "now": gold(now), "when": minutes(then.time)}
    yield point(2.2, (wordings, lead.time // 720), wordings, team=side, **amounts)


def richest(board: Board) -> Iterator[Point]:
    if (frame := board.frame()) and frame.time > 400:
        a = max(frame.of, key=lambda player: frame.of[player].gold)
        wordings = (
            "The richest player in the game is {billed}, who has earned about {gold} gold. "
            "| Follow the money, and you get to {billed}: the richest here, at about {gold} gold."
        )
        if earned := frame.of[a].gold:
            yield point(1.3, a, wordings, a=a, billed=a.billed, gold=gold(earned))


def unspent(board: Board) -> Iterator[Point]:
    frame = board.frame(within=25)
    for a, snapshot in frame.of.items() if frame else ():
        if frame and snapshot.unspent >= FULL_PURSE and a.since("purchase", frame.time) > 30:
            wordings = (
                "{a} is sitting on about {gold} unspent gold, and will want to get to the shop. "
                "| There's some {gold} unspent gold in {a}'s pocket, and it's no use in a fight. "
                "| {a} is due a trip home, with around {gold} unspent gold."
            )
            about = a, a.latest.get("purchase")
            yield point(
                1 + snapshot.unspent / 3000, about, wordings, a=a, gold=gold(snapshot.unspent)
            )


TOPICS = [
    Topic(recap, 0, most=30),
    Topic(comeback, 0),
    Topic(swing, 170, most=12),
    Topic(gold_lead, 170),
    Topic(gold_trend, 280),
    Topic(richest, 300),
    Topic(unspent, 150, most=7),
]
