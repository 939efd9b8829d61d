"""Calls what decides a match, and explains it: goals, chances, cards and changes."""

import math
from collections.abc import Iterator

from lpc.files.text import counted
from lpc.games.football import pitch
from lpc.games.football.board import Board
from lpc.games.football.terms import SHOOT_OUT, is_complete_pass, is_goal, is_sending_off
from lpc.games.narration import Phrase, aside, number, say
from lpc.records import Event

BIG_CHANCE, HALF_CHANCE = 0.25, 0.06  # expected goals
LONG_RANGE, LONG_MOVE = 25, 5  # yards, and passes
MISSES = {
    "Saved": "{a} {shoots}, and it's saved. | {A_try} from {a}, and {keeper} saves. "
    "| {a} tests {keeper} with {a_try}. | Saved! {a} is denied by {keeper}.",
    "Blocked": "{a} {shoots}, but it's blocked. | {A_try} from {a} is charged down. "
    "| Someone gets in the way of {a_try} from {a}.",
    "Post": "{a} hits the woodwork with {a_try}! | Off the frame! {A_try} from {a}.",
    "Off T": "{a} {shoots}, and it's off target. | {A_try} from {a} misses the target. "
    "| {a} tries {a_try}, but can't hit the target. "
    "| {A_try} by {a}, and it won't trouble {keeper}.",
}


def goal(event: Event, board: Board) -> list[Phrase]:
    who, attributes = board.cast_of(event), event.attributes
    if event.type != "Shot":
        wordings = "It's an own goal by {a}! | An own goal, and it's off {a}!"
        return [say(wordings, **who), board.with_score("That makes it {score}.", "It counts.")]
    if attributes.get("kind") == "Penalty":
        wordings = "{a} scores the penalty for {team}! | The penalty goes in! {a} scores."
    elif attributes.get("kind") == "Free Kick":
        wordings = "{a} scores, straight from the free kick!"
    elif attributes.get("body_part") == "Head":
        wordings = "Goal! {a} heads it in for {team}! | {a} scores with a header!"
    else:
        wordings = "Goal! {a} for {team}! | {a} scores for {team}! | {a} finds the net for {team}!"
    phrases = [say(wordings, **who)]
    if not board.knows_score:
        return phrases
    if (scored := board.scorers[event.actor]) > 1:
        wordings = "That's a hat-trick for {a}!" if scored == 3 else "That's {n} for {a}."
        phrases.append(aside(wordings, n=number(scored), **who))
    margin = who["team"].goals - who["rivals"].goals
    if margin == 0:
        meaning = "It's the equaliser: {score}. | Level again, at {score}."
    elif margin < 0:
        meaning = "They pull one back, and it's {score}. | The gap narrows: {score}."
    elif margin == 1:
        meaning = "That puts them in front: {score}. | They have the lead, {score}."
    else:
        meaning = "The lead grows: {score}. | It's now {score}."
    return [*phrases, say(meaning, score=board.score)]


def miss(event: Event, board: Board) -> list[Phrase]:
    who, attributes, outcome = board.cast_of(event), event.attributes, event.subject or ""
    keeper = who["rivals"].keeper or "the keeper"
    if attributes.get("kind") == "Penalty":
        wordings = "{a}'s penalty is saved by {keeper}!" * outcome.startswith("Saved")
        return [say(wordings or "{a} misses the penalty!", keeper=keeper, **who)]
    is_header = attributes.get("body_part") == "Head"
    is_far = math.dist(pitch.start_of(event) or pitch.GOAL, pitch.GOAL) >= LONG_RANGE
    attempt = "a header" if is_header else "a long-range effort" if is_far else "a shot"
    wordings = MISSES.get("Saved" if outcome.startswith("Saved") else outcome, MISSES["Off T"])
    shoots = "gets a header in" if is_header else "shoots"
    return [say(wordings, a_try=attempt, shoots=shoots, keeper=keeper, **who)]


def review_of_shot(event: Event, board: Board) -> list[Phrase]:
    """How the chance was made, and how good it was. An ordinary miss gets nothing."""
    quality, has_scored = event.attributes.get("statsbomb_xg"), is_goal(event)
    if event.type != "Shot" or event.attributes.get("kind") == "Penalty":
        return []
    passes = list(filter(is_complete_pass, board.move))
    is_big = quality is not None and quality >= BIG_CHANCE
    if not (has_scored or is_big or len(passes) >= 2 * LONG_MOVE):
        return []
    phrases = list(_build_up(event, passes, board))
    fields = {"percent": round(100 * (quality or 0)), **board.cast_of(event)}
    if is_big and has_scored:
        wordings = "A chance like that goes in {percent} percent of the time, and {a} took it."
    elif is_big:
        wordings = (
            "That was a big chance. The numbers say it goes in {percent} percent of the time. "
            "| {a} will want that back: it goes in {percent} percent of the time."
        )
    elif has_scored and quality is not None and 0.005 < quality < HALF_CHANCE:
        wordings = "What a finish. From there, it goes in only {percent} percent of the time."
    else:
        return phrases
    return [*phrases, say(wordings, **fields)]


def _build_up(event: Event, passes: list[Event], board: Board) -> Iterator[Phrase]:
    if len(passes) >= LONG_MOVE:
        wordings = (
            "That move had {passes}, starting with {a}{here}. "
            "| It took {passes} to make that, and it began with {a}{here}."
        )
        here, a = pitch.where(pitch.start_of(passes[0])), board.players[passes[0].actor]
        yield say(wordings, passes=counted(len(passes), "pass"), a=a, here=here)
    elif passes and passes[0].attributes.get("kind") == "Corner":
        yield say("It all came from the corner.")
    elif event.attributes.get("play_pattern") == "From Counter":
        yield say("That was a counter-attack.")
    for provider in event.others:
        wordings = "{c} set it up. | The last pass was from {c}. | It was made by {c}."
        yield say(wordings, c=board.players.get(provider, provider))


def card(event: Event, board: Board, was_playing: bool) -> Phrase:
    if not is_sending_off(event):
        wordings = "{a} is booked. | A yellow card for {a} of {team}. | {a} goes into the book."
        return say(wordings, **board.cast_of(event))
    is_second = event.attributes["card"] == "Second Yellow"
    wordings = (
        "A second yellow, and {a} is sent off!" if is_second else "Red card! {a} is sent off."
    )
    if was_playing and event.attributes["period"] != SHOOT_OUT:
        wordings += " {team} lose a player."
    return say(wordings, **board.cast_of(event))


def substitution(event: Event, board: Board) -> list[Phrase]:
    wordings = (
        "A change for {team}: {b} replaces {a}. | {a} makes way, and {b} comes on for {team}. "
        "| {team} make a substitution, {b} on for {a}. | {b} comes on for {team}, in place of {a}."
    )
    injured = [aside("That is forced by injury.")] * (event.subject == "Injury")
    return [say(wordings, **board.cast_of(event)), *injured]


def review_of_change(event: Event, board: Board) -> list[Phrase]:
    """What the departing player did, and where that leaves the team."""
    who, tally = board.cast_of(event), board.tally
    completed, passes = (tally.count(event.actor, key) for key in ("completed", "passes"))
    phrases = []
    if board.has_totals and passes:
        wordings = (
            "{a} goes off having completed {completed} of {passes}. "
            "| {a} completed {completed} of {passes} today."
        )
        phrases.append(say(wordings, completed=completed, passes=counted(passes, "pass"), **who))
    if (
        (position := event.attributes.get("position"))
        and event.subject != "Injury"
        and board.knows_score
    ):
        margin = who["team"].goals - who["rivals"].goals
        aim = (
            "chase the game"
            if margin < 0
            else "protect the lead"
            if margin
            else "try to get in front"
        )
        wordings = (
            "It's the {position} who has gone, as {team} {aim}. "
            "| So {team} change their {position} as they {aim}."
        )
        role = position.lower().replace("center", "centre").replace("midfield", "midfielder")
        phrases.append(say(wordings, position=role + "er" * role.endswith("wing"), aim=aim, **who))
    return phrases
