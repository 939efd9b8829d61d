"""What the analyst talks about. Each topic is a function from the board to points to make."""

from collections.abc import Iterator

from lpc.files.text import counted
from lpc.games.agenda import URGENT, Point, Topic, point
from lpc.games.football.board import Board, Side
from lpc.games.football.statsbomb import KICK_OFFS
from lpc.games.narration import listed, number

SPELL_SECONDS, SPELL_SHOTS = 420, 3
# For each statistic: the least that is worth a remark, the step to the next, and the words.
FORM = {
    "shots": (3, 2, "{a} has had {n} attempts now. | That's {n} attempts today for {a}."),
    "chances": (2, 2, "{a} has created {n} chances. | That makes {n} chances set up by {a}."),
    "dribbles": (3, 2, "{a} has beaten an opponent {n} times, and is a real handful."),
    "ball won": (
        4,
        3,
        "{a} has won the ball {n} times. | Good work from {a}, who has won the ball {n} times.",
    ),
    "clearances": (5, 4, "{a} has been busy, with {n} clearances. | {a} has made {n} clearances."),
    "saves": (3, 2, "{a} has made {n} stops. | {a} is being kept busy, with {n} stops."),
    "fouled": (3, 2, "{a} has been fouled {n} times. | They keep fouling {a}: {n} times now."),
    "crosses": (4, 3, "{a} has sent in {n} crosses. | {a} keeps delivering, with {n} crosses."),
}


def _duel(board: Board, statistic: str) -> tuple[Side, int, int]:
    """The side with more of it, how many it has, and how many its rivals have."""
    side = max(board.sides.values(), key=lambda side: board.tally.amount(side, statistic))
    return side, board.tally.count(side, statistic), board.tally.count(side.rivals, statistic)


def formation(board: Board) -> Iterator[Point]:
    for side in (side for side in board.sides.values() if side.formation):
        front = [
            player
            for player in side.players
            if "Forward" in (board.starters.get(player.name) or "")
        ]
        if board.minute >= 5:
            wordings = "{team} have changed shape, to {shape}. | It's now {shape} for {team}."
        elif front:
            wordings = "{team} line up in {shape} formation, with {front} up front."
        else:
            wordings = "{team} line up in {shape} formation."
        fields = {"shape": f"a {side.formation}", "front": listed(front or [""])}
        if board.minute < 5 or side.reshaped_at > board.now - 120:
            yield point(URGENT, (side, side.formation), wordings, team=side, **fields)


def time_check(board: Board) -> Iterator[Point]:
    minute, since_kick_off = board.minute, board.minute - KICK_OFFS[board.period]
    if 10 <= since_kick_off < 45 and minute % 10 < 2:
        wordings = (
            "{minutes} minutes gone, and it's {score}. "
            "| If you're just joining us, it's {score} after {minutes} minutes. "
            "| After {minutes} minutes, it's {score}."
        )
        about = board.period, minute // 10
        yield point(URGENT, about, wordings, minutes=minute, score=board.score)


def passing(board: Board) -> Iterator[Point]:
    side, ours, theirs = _duel(board, "completed")
    if ours >= 40:
        wordings = (
            "{team} are seeing more of the ball, with {ours} completed passes to {theirs}. "
            "| The ball has belonged to {team}: {ours} completed passes to {theirs}."
            if ours > 1.25 * theirs
            else "The ball has been shared: {team} have {ours} completed passes to {theirs}."
        )
        yield point(2, board.minute // 15, wordings, team=side, ours=ours, theirs=theirs)


def shooting(board: Board) -> Iterator[Point]:
    side, ours, theirs = _duel(board, "shots")
    if ours == theirs >= 3:
        yield point(2.2, ours // 2, "Both sides have had {ours} attempts.", ours=ours)
    elif ours >= 3:
        wordings = (
            "{team} have had {ours} attempts to {theirs}, with {aimed} on target. "
            "| It's {ours} attempts to {theirs} for {team}, who have put {aimed} on target."
        )
        aimed = board.tally.count(side, "on target") or "none"
        fields = {"ours": ours, "theirs": theirs, "aimed": aimed}
        yield point(2.2, (ours + theirs) // 4, wordings, team=side, **fields)


def chance_quality(board: Board) -> Iterator[Point]:
    side, _, _ = _duel(board, "expected")
    ours, theirs = (board.tally.amount(team, "expected") for team in (side, side.rivals))
    if ours - theirs >= 0.4:
        wordings = (
            "The better chances have fallen to {team}: {ours} to {theirs} in expected goals. "
            "| On expected goals, {team} are ahead by {ours} to {theirs}."
            if side.goals >= side.rivals.goals
            else "{team} are behind, yet they have had the better chances: {ours} to {theirs} in "
            "expected goals."
        )
        amounts = {"ours": f"{ours:.1f}", "theirs": f"{theirs:.1f}"}
        yield point(2.2, int(2 * (ours + theirs)), wordings, team=side, **amounts)


def territory(board: Board) -> Iterator[Point]:
    side, ours, theirs = _duel(board, "entries")
    if ours >= max(8, 1.5 * theirs):
        wordings = (
            "{team} have the territory, with {ours} passes into the final third to {theirs}. "
            "| It's being played at one end: {team} have {ours} passes into the final third to "
            "{theirs}."
        )
        yield point(1.6, board.minute // 20, wordings, team=side, ours=ours, theirs=theirs)


def flank(board: Board) -> Iterator[Point]:
    for side in board.sides.values():
        total = board.tally.count(side, "entries")
        for wing in ("left", "right"):
            if (part := board.tally.count(side, f"entries {wing}")) >= max(6, 0.6 * total):
                wordings = (
                    "{team} favour the {wing}: {part} of their {total} passes into the final third "
                    "have gone that way."
                )
                yield point(
                    1.8, (side, wing), wordings, team=side, wing=wing, part=part, total=total
                )


def set_pieces(board: Board) -> Iterator[Point]:
    for statistic, verb in (("corners", "had"), ("fouls", "committed")):
        side, ours, theirs = _duel(board, statistic)
        if ours >= max(4, theirs + 2):
            wordings = "{team} have {verb} {ours} {what} to {theirs}."
            fields = {"verb": verb, "what": statistic, "ours": ours, "theirs": theirs}
            yield point(1.3, (statistic, ours // 4), wordings, team=side, **fields)


def pressure(board: Board) -> Iterator[Point]:
    recent = [shot for shot in board.shots[-9:] if board.now - shot.clock <= SPELL_SECONDS]
    if len(recent) >= SPELL_SHOTS and len({shot.team for shot in recent}) == 1:
        side = board.sides[recent[0].team or ""]
        wordings = (
            "{team} are turning the screw, with the last {n} attempts of the match. "
            "| This is a real spell of pressure: {team} have had the last {n} attempts."
        )
        yield point(3, recent[0].clock, wordings, team=side, n=number(len(recent)))


def player_form(board: Board) -> Iterator[Point]:
    for side in board.sides.values():
        for a in board.on_pitch(side):
            for statistic, (least, step, wordings) in FORM.items():
                if (n := board.tally.count(a, statistic)) >= least:
                    about = a, statistic, (n - least) // step
                    yield point(1.4 + n / least / 2, about, wordings, a=a, n=number(n))


def playmaker(board: Board) -> Iterator[Point]:
    for side in board.sides.values():
        ranked = sorted(side.players, key=lambda player: -board.tally.count(player, "completed"))
        best, second, *_ = *(board.tally.count(player, "completed") for player in ranked), 0, 0
        if best > max(11, second) and board.is_on(ranked[0].name):
            wordings = (
                "{a} has completed {completed} of {passes}, the most for {team}. "
                "| The ball goes through {a} for {team}: {completed} of {passes} completed."
            )
            a, about = ranked[0], (side, board.minute // 20)
            passes = counted(board.tally.count(a, "passes"), "pass")
            yield point(1.5, about, wordings, a=a, team=side, completed=best, passes=passes)


def accuracy(board: Board) -> Iterator[Point]:
    for side in board.sides.values():
        for a in board.on_pitch(side):
            completed, passes = (board.tally.count(a, key) for key in ("completed", "passes"))
            if a is side.keeper or passes < 15 or 0.65 < completed / passes < 0.85:
                continue
            wordings = (
                "{a} has been tidy, completing {completed} of {passes} passes. "
                "| {a} rarely wastes it: {completed} of {passes} passes completed. "
                "| It's {completed} of {passes} passes completed for {a}, which keeps things "
                "ticking."
                if completed / passes > 0.65
                else "{a} has completed only {completed} of {passes} passes. "
                "| It isn't sticking for {a}: {completed} of {passes} passes completed."
            )
            yield point(0.7, (a, board.period), wordings, a=a, completed=completed, passes=passes)


def partnership(board: Board) -> Iterator[Point]:
    for (a, b), times in board.pairs.most_common(4):
        if times >= 6 and board.is_on(a) and board.is_on(b):
            wordings = (
                "{a} has found {b} {n} times{span}. | {a} to {b} is a theme: {n} passes{span}."
            )
            names = {"a": board.players[a], "b": board.players[b]}
            span = " in this period" * board.has_earlier_periods
            yield point(1.2, (a, b), wordings, n=number(times), span=span, **names)


def on_a_booking(board: Board) -> Iterator[Point]:
    for side in board.sides.values():
        for a in board.on_pitch(side):
            if board.tally.count(a, "booked") and (n := board.tally.count(a, "fouls")) >= 2:
                wordings = "{a} has been cautioned and has committed {n} fouls, so must take care."
                yield point(2.4, (a, n), wordings, a=a, n=number(n))


def since_change(board: Board) -> Iterator[Point]:
    """What a substitution has done, some minutes on."""
    for change in board.changes:
        side = board.sides[change.event.team or ""]
        ours = board.tally.count(side, "shots") - change.shots
        theirs = board.tally.count(side.rivals, "shots") - change.conceded
        if (
            480 < board.now - change.event.clock < 900
            and abs(ours - theirs) >= 2
            and change.event.target
        ):
            wordings = "Since {a} joined the match, {team} have had {ours} to {theirs}."
            if change.event.subject != "Injury":
                wordings += " It's working." if ours > theirs else " It hasn't helped yet."
            fields = {
                "a": board.players[change.event.target],
                "ours": counted(ours, "attempt") if ours else "no attempts",
            }
            yield point(
                2.6, change.event.clock // 300, wordings, team=side, theirs=theirs, **fields
            )


def best_player(board: Board) -> Iterator[Point]:
    worth = {"goals": 8, "chances": 2, "saves": 2, "on target": 1, "dribbles": 1, "ball won": 1}
    nouns = {"goals": "goal", "saves": "stop", "shots": "attempt", "dribbles": "dribble"}

    def merit(name: str | None) -> float:
        return sum(board.tally.count(name, statistic) * n for statistic, n in worth.items())

    name = max(board.players, key=merit, default=None)
    counts = {noun: board.tally.count(name, statistic) for statistic, noun in nouns.items()}
    counts["attempt"] *= counts["attempt"] > max(1, counts["goal"])
    deeds = [counted(n, noun) for noun, n in counts.items() if n][:2]
    if chances := board.tally.count(name, "chances"):
        deeds.append(f"{counted(chances, 'chance')} made")
    if deeds:
        wordings = "The pick of the players has been {a}, with {deeds}."
        yield point(1, None, wordings, a=board.players[name], deeds=listed(deeds))


TOPICS = [
    Topic(formation, 0),
    Topic(time_check, 0, most=12),
    Topic(passing, 600),
    Topic(shooting, 500),
    Topic(chance_quality, 700),
    Topic(territory, 900),
    Topic(flank, 600),
    Topic(set_pieces, 500),
    Topic(pressure, 500),
    Topic(player_form, 120, most=30),
    Topic(playmaker, 400),
    Topic(accuracy, 240, most=20),
    Topic(partnership, 600),
    Topic(on_a_booking, 200),
    Topic(since_change, 200),
]
# At half time and at full time.
SUMMARY = [shooting, chance_quality, passing, best_player]
