"""Calls the ball: who has it, where, and what they do with it."""

from typing import NamedTuple

from lpc.games.football import pitch
from lpc.games.football.board import Board
from lpc.games.football.tally import wins_ball
from lpc.games.football.terms import is_complete_pass
from lpc.games.narration import Phrase, say
from lpc.records import Event

LONG_PASS, LONG_RUN, BACK_PASS = 35, 20, 12  # yards
LONG_MOVE = 8  # passes


class Call(NamedTuple):
    phrase: Phrase
    is_routine: bool  # said only into a silence


def call_of(event: Event, board: Board) -> Call | None:
    notable = _set_piece(event) or _attack(event) or _stoppage(event)
    if not (wordings := notable or _routine(event, board)):
        return None
    start, end = pitch.start_of(event), pitch.end_of(event)
    places = {"here": pitch.where(start), "there": pitch.where(end)}
    wing = pitch.wing_of(start) if start else None
    phrase = say(wordings, **board.cast_of(event), **places, wing=f" from the {wing}" * bool(wing))
    return Call(phrase, not notable)


def _set_piece(event: Event) -> str | None:
    kind, is_found = event.attributes.get("kind"), is_complete_pass(event) and event.target
    if event.type != "Pass" or event.subject == "Pass Offside":
        return None
    if kind == "Corner":
        if is_found and pitch.is_in_box(pitch.end_of(event)):
            return "{a}'s corner finds {b}. | In comes the corner from {a}, and {b} meets it."
        return (
            "{a} takes the corner for {team}. | Corner to {team}, taken by {a}. "
            "| {a} with the corner{wing}."
        )
    if kind == "Free Kick" and pitch.is_in_box(pitch.end_of(event)):
        return "{a} sends the free kick into the box. | The free kick is delivered by {a}."
    return None


def _attack(event: Event) -> str | None:
    attributes, is_found = event.attributes, is_complete_pass(event) and event.target
    start, end = pitch.start_of(event), pitch.end_of(event)
    if attributes.get("cross"):
        if is_found:
            return "{a} crosses{wing}, and finds {b}. | The cross from {a} reaches {b}."
        return (
            "{a} crosses{wing}, but not to a team-mate. | A cross from {a} finds no team-mate. "
            "| {a} can't pick anyone out{wing}. | In from {a}, with no team-mate on the end of it."
        )
    if is_found and attributes.get("technique") == "Through Ball":
        return "{a} slides {b} through! | A lovely ball from {a}, and {b} is in behind!"
    if is_found and pitch.is_in_box(end) and not pitch.is_in_box(start):
        return (
            "{a} finds {b} in the box! | Into the area, {a} to {b}. "
            "| {a} feeds {b}, inside the box."
        )
    if (event.type, event.subject) == ("Dribble", "Complete"):
        return (
            "{a} beats a defender{here}. | Good feet from {a}{here}. "
            "| {a} skips past a challenge. | {a} gets away from a marker{here}."
        )
    return None


def _stoppage(event: Event) -> str | None:
    if event.type == "Offside":
        return "{a} is offside. | The flag is up against {a}."
    if event.subject == "Pass Offside" and event.target:
        return "{a} looks for {b}, but the flag is up. | {b} is caught offside."
    if event.type == "Foul Committed":
        if event.attributes.get("advantage"):
            return "A foul by {a}, but the referee plays the advantage."
        return "Foul by {a}. | {a} gives away a free kick. | A free kick to {rivals}, against {a}."
    if event.type == "Injury Stoppage" and event.actor and not event.attributes.get("in_chain"):
        return "Play is stopped, with {a} hurt. | We have a stoppage for an injury to {a}."
    return None


def _routine(event: Event, board: Board) -> str | None:
    start, end = pitch.start_of(event), pitch.end_of(event)
    if event.type == "Pass":
        return _pass(event, board)
    if wins_ball(event):
        return (
            "{a} wins it for {team}{here}. | Well read by {a}. | {a} steps in and takes it away."
            if event.type == "Interception"
            else "{a} wins the tackle{here}. | A good challenge from {a}."
        )
    if event.type == "Carry" and start and end and end[0] - start[0] >= LONG_RUN:
        return (
            "{a} carries it forward for {team}. | {a} drives forward. "
            "| There's room for {a} to run. | Here comes {a}."
        )
    if event.type == "Goal Keeper" and event.attributes.get("kind") == "Collected":
        return "{a} gathers it. | Safe hands from {a}." if event.subject != "Fail" else None
    return {
        "Clearance": "{a} clears. | Away by {a}. | {a} gets it clear for {team}.",
        "Dispossessed": "{a} is robbed of it{here}. | {a} loses out{here}.",
        "Miscontrol": "A heavy touch from {a}{here}. | {a} can't bring it under control.",
    }.get(event.type)


def _pass(event: Event, board: Board) -> str | None:
    attributes, kind = event.attributes, event.attributes.get("kind")
    if event.subject == "Out":
        return "{a} puts that out of play. | That runs out of play from {a}."
    if event.subject == "Incomplete":
        return (
            "{a} goes long, but finds no team-mate. | A long ball from {a} doesn't come off."
            if attributes.get("length", 0) >= LONG_PASS
            else "{a} gives it away{here}. | {a} can't find a team-mate{here}."
        )
    if event.subject or not event.target:
        return None
    if restart := {
        "Throw-in": "{a} throws it in to {b}. | A throw for {team}, and {a} finds {b}.",
        "Goal Kick": "{a}'s goal kick finds {b}. | {a} restarts, and {b} has it.",
        "Free Kick": "{a} takes the free kick, to {b}. | {team} restart, {a} to {b}.",
        "Kick Off": "{a} kicks off for {team}.",
    }.get(kind or ""):
        return restart
    start, end = pitch.start_of(event), pitch.end_of(event)
    if start and end and end[0] < start[0] - BACK_PASS:
        return (
            "{a} goes back to {b}. | {team} start again, with {b}. "
            "| No way forward for {a}, so it's back to {b}. | {a} drops it back to {b}."
        )
    if attributes.get("switch"):
        return "{a} switches it to {b}{there}. | A change of play from {a}, over to {b}."
    if pitch.crosses_line(event, pitch.FINAL_THIRD):
        return (
            "{a} finds {b}{there}. | {team} come forward, {a} to {b}. "
            "| {a} picks out {b}{there}. | Forward from {a}, to {b}{there}."
        )
    if start and end and end[0] - start[0] >= LONG_PASS:
        return "{a} goes long, and finds {b}. | A long one from {a} reaches {b}{there}."
    if sum(map(is_complete_pass, board.move)) >= LONG_MOVE:
        return (
            "Patient from {team}, with {b} on it now. | Still {team}, and it's {b}{there}. "
            "| {team} keep it moving, {a} to {b}."
        )
    return (
        "{a} to {b}{there}. | Now {b}{there}. | {b} has it for {team}{there}. "
        "| {a}, on to {b}. | It's with {b}{there}. | {team} have it{there}, with {b}."
    )
