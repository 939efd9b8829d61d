"""Tells how a game ended, where it turned, and who made the difference."""

from collections.abc import Iterator

from lpc.files.text import counted
from lpc.games.league import terms
from lpc.games.league.board import FRAME_SECONDS, Board, Player, Side
from lpc.games.league.fights import Fight
from lpc.games.narration import Phrase, aside, minutes, say

# No Nexus falls this early, so a shorter game with a "winner" may have been remade.
REMAKE_SECONDS = 5 * 60
# A timeline that ends this long before its details say is cut short.
CUT_SHORT_SECONDS = 60
CALLED_OFF = terms.REMAKE, terms.ABORT
TURNING_SECONDS, TURNING_GOLD = 180, 1500


def has_result(board: Board) -> bool:
    """Whether the details name a winner that counts."""
    return bool(board.context["winner"]) and board.context.get("ending") not in CALLED_OFF


def is_decided(board: Board, winner: Side | None) -> bool:
    """Whether the log shows a game that was played to a result."""
    is_called_off = board.context.get("ending") in CALLED_OFF
    was_played = board.now >= REMAKE_SECONDS or bool(winner and winner.took("nexus"))
    return bool(winner) and was_played and not is_called_off


def is_cut_short(board: Board) -> bool:
    """The stated length may count pauses, so a Nexus that has just been laid bare overrules it."""
    towers = [e for e in board.taken if e.subject == terms.NEXUS_TOWER]
    is_at_nexus = len(towers) > 1 and board.now - towers[-1].clock < CUT_SHORT_SECONDS
    return _unlogged_seconds(board) > CUT_SHORT_SECONDS and not is_at_nexus


def _unlogged_seconds(board: Board) -> float:
    return float(board.context.get("stated_end", 0)) - board.now


def result(board: Board, winner: Side | None, is_logged: bool) -> list[Phrase]:
    ending = board.context.get("ending")
    # A V4 timeline has no event for the end, and may stop a little before or after it.
    rest = 0 if is_logged else _unlogged_seconds(board)
    length = board.now + rest * (abs(rest) <= CUT_SHORT_SECONDS)
    fields = {"team": winner, "rivals": winner and winner.rivals, "length": minutes(length)}
    if ending == terms.ABORT:
        return [say("This game has been aborted, and there is no result.")]
    if ending == terms.REMAKE:
        return [say("It's a remake. The game is called off, and there is no result.")]
    if not (winner and is_decided(board, winner)):
        is_early = board.now < REMAKE_SECONDS
        return [say("The game is over almost before it began." if is_early else "That's the game!")]
    if rest > CUT_SHORT_SECONDS:  # the timeline and the details disagree on the length
        wordings = "And that's the game! {team} take the win."
    elif ending == terms.SURRENDER:
        wordings = "{rivals} surrender, and {team} win it in {length}."
    else:
        wordings = (
            "And that's the game! {team} win it in {length}. "
            "| It's over! {team} take the win after {length}."
        )
    kills = {"ours": counted(winner.kills, "kill"), "theirs": winner.rivals.kills}
    total = aside("{team} finish with {ours} to {theirs}.", team=winner, **kills)
    return [say(wordings, **fields), *[total] * (board.is_whole and bool(board.kills))]


def review(board: Board, winner: Side, fights: list[Fight]) -> Iterator[tuple[str, Phrase]]:
    """Each remark, with what kind it is."""
    if board.is_whole:
        yield from (("turning_point", phrase) for phrase in _turning_point(board, winner, fights))
        yield from (("lead", phrase) for phrase in _lead(board, winner))
        yield from (("player_of_the_game", phrase) for phrase in _best_player(board, winner))


def _turning_point(board: Board, winner: Side, fights: list[Fight]) -> Iterator[Phrase]:
    """The won fight or Baron that moved the gold most, counting less once the game was won."""
    moments = [(event.clock, "the Baron") for event in winner.took("baron")]
    for fight in fights:
        side, won, lost = fight.score()
        if side is winner and won >= lost + 2:
            moments.append((fight.start, f"the fight{board.where(fight.kills[0].position)}"))
    options = []
    for time, what in moments:
        before, after = board.lead_at(time), board.lead_at(time + TURNING_SECONDS)
        if before and after and (gain := after.of(winner) - before.of(winner)) >= TURNING_GOLD:
            doubt = 1 + max(0, before.of(winner)) / (2 * TURNING_GOLD)
            options.append((gain / doubt, time, what, gain, after.time))
    if options:
        _, time, what, gain, until = max(options)
        wordings = (
            "The turning point was {what} at {when}: by {until}, {team} had gained {gain} gold. "
            "| Look back to {what} at {when} for the turning point: by {until}, it had swung "
            "{gain} gold to {team}."
        )
        times = {"when": minutes(time), "until": minutes(until)}
        yield say(wordings, what=what, team=winner, gain=terms.gold(gain), **times)


def _lead(board: Board, winner: Side) -> Iterator[Phrase]:
    if not (last := board.lead()):
        return
    worst = min(board.leads, key=lambda lead: lead.of(winner))
    behind = [lead.time for lead in board.leads if lead.of(winner) <= 0]
    if worst.of(winner) <= -2 * TURNING_GOLD:
        wordings = "And remember, {team} were {gold} gold down at {when}. What a way back."
        yield say(wordings, team=winner, gold=terms.gold(worst.gold), when=minutes(worst.time))
    elif last.of(winner) > TURNING_GOLD and behind and behind[-1] + FRAME_SECONDS < last.time:
        since = next(lead.time for lead in board.leads if lead.time > behind[-1])
        wordings = "{team} were ahead in gold at {when}, and never gave that lead back."
        yield say(wordings, team=winner, when=minutes(since))


def _best_player(board: Board, winner: Side) -> Iterator[Phrase]:
    frame = board.frame()
    dealt = {player: frame.of[player].damage if frame else 0 for player in winner.players}

    def merit(player: Player) -> float:
        takedowns = (player.kills + player.assists / 2 - player.deaths / 2) / max(1, winner.kills)
        return takedowns + dealt[player] / max(1, sum(dealt.values()))

    if winner.kills:
        best = max(winner.players, key=merit)
        wordings = (
            "In this win for {team}, the player of the game is {billed}, with {kills}, {deaths} "
            "and {assists}. | {team} have the win, and {billed} is the player of the game: "
            "{kills}, {deaths} and {assists}."
        )
        tallies = {
            f"{noun}s": counted(getattr(best, f"{noun}s"), noun)
            for noun in ("kill", "death", "assist")
        }
        yield say(wordings, a=best, team=winner, billed=best.billed, **tallies)
