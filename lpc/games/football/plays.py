"""Each event of a match as a sentence, with the score after it."""

from collections import Counter
from collections.abc import Iterator

from lpc.games.football.terms import SHOOT_OUT, goal_credit, is_goal, is_sending_off
from lpc.games.plays import Play, joined, plain_play
from lpc.records import Event, Match

PERIODS = {
    1: "first half",
    2: "second half",
    3: "extra time, first half",
    4: "extra time, second half",
    SHOOT_OUT: "shoot-out",
}
PERIOD_WORDS = {1: "firsthalf", 2: "secondhalf", 3: "extratime", 4: "extratime", 5: "shootout"}
MISSES = {
    "Saved": ("is saved", "saved"),
    "Saved to Post": ("is saved onto the post", "saved post woodwork"),
    "Saved Off Target": ("is saved", "saved"),
    "Blocked": ("is blocked", "blocked"),
    "Post": ("hits the woodwork", "hits post bar crossbar woodwork"),
}
OFF_TARGET = "goes off target", "wide offtarget"
CARDS = {
    "Yellow Card": ("is shown a yellow card", "yellow card booked booking"),
    "Second Yellow": ("is sent off for a second yellow card", "second yellow red card sent off"),
    "Red Card": ("is shown a red card", "straight red card sent off"),
}
RESTARTS = {
    "Corner": ("a corner", "corner cornerkick"),
    "Free Kick": ("a free kick", "freekick"),
    "Goal Kick": ("a goal kick", "goalkick"),
    "Throw-in": ("a throw-in", "throw throwin"),
    "Kick Off": ("the kick-off", "kickoff"),
}
# The log has these a second time, for the other team.
ECHOES = ("Own Goal For",)


def plays(match: Match, routine: frozenset[str]) -> Iterator[Play]:
    names, teams = match.spoken_names(), [team.name for team in match.teams]
    goals = Counter(team for team, _ in match.context["goals"])
    lost_at = match.context.get("lost_at")
    for event in match.events:
        if event.type in routine or event.type in ECHOES:
            continue
        team, more = event.team, ""
        knows_score = lost_at is None or event.clock < lost_at
        if is_goal(event):
            team = goal_credit(event, teams)[0]
            goals[team] += 1
            if knows_score and goals.total() == 1:
                more = "first opening opener"
            elif knows_score and goals[teams[0]] == goals[teams[1]]:
                more = "equaliser equalizer"
        sentence, words = _told(event, team, names)
        period = event.attributes["period"]
        players = event.actor, event.target if event.type == "Substitution" else None
        yield Play(
            event,
            sentence,
            team,
            (joined(words, more, *players, team, *(names.get(n or "") for n in (*players, team))),),
            joined(event.target, *event.others, PERIOD_WORDS.get(period)),
            is_key=is_goal(event) or is_sending_off(event) or _is_penalty_kick(event),
            score=(goals[teams[0]], goals[teams[1]]) if knows_score else None,
            period=PERIODS.get(period),
        )


def _is_penalty_kick(event: Event) -> bool:
    return event.type == "Shot" and event.attributes.get("kind") == "Penalty"


def _told(event: Event, credited: str | None, names: dict[str, str]) -> tuple[str, str]:
    """Its sentence, and the words for what happened."""
    attributes = event.attributes
    a, b, team = (names.get(name or "", name) for name in (event.actor, event.target, credited))
    a = a or "A player"
    if event.type == "Own Goal Against":
        return f"An own goal by {a}, for {team}.", "own goal"
    if event.type == "Shot":
        return _shot(event, a, team)
    concedes = bool(attributes.get("penalty")) and event.type == "Foul Committed"
    if card := CARDS.get(attributes.get("card", "")):
        sentence = f"{a} of {team} {'concedes a penalty and ' * concedes}{card[0]}."
        return sentence, joined(card[1], "Foul" in event.type and "foul", concedes and "penalty")
    if concedes:
        return f"{a} of {team} concedes a penalty.", "foul concedes penalty"
    if attributes.get("penalty"):
        return f"{a} wins a penalty for {team}.", "wins won penalty"
    if event.type == "Substitution":
        return f"{b} replaces {a} for {team}.", "substitution substitute sub replaces"
    if event.type == "Pass":
        restart, words = RESTARTS.get(attributes.get("kind", ""), ("", ""))
        verb = f"takes {restart}" if restart else "crosses" if "cross" in attributes else "passes"
        outcome = ", but gives it away" if event.subject else f" to {b}" * bool(b)
        if event.subject == "Pass Offside":
            outcome, words = ", but it is offside", f"{words} offside"
        return f"{a} {verb}{outcome}.", joined("pass", words, "cross" in attributes and "cross")
    what = event.type.replace("Goal Keeper", "Goalkeeper action")
    kind = attributes.get("kind", "") if event.type == "Duel" else ""
    return plain_play(event._replace(type=what, subject=None), names).sentence, joined(what, kind)


def _shot(event: Event, player: str, team: str | None) -> tuple[str, str]:
    kind = event.attributes.get("kind")
    noun = {"Penalty": "penalty", "Free Kick": "free kick"}.get(kind or "", "shot")
    noun = "header" if event.attributes.get("body_part") == "Head" else noun
    words = joined("shot", noun.replace(" ", ""), noun == "header" and "headed")
    if event.subject == "Goal":
        manner = "" if noun == "shot" else f" with a {noun}"
        goal = "goal" if is_goal(event) else ""  # a kick in a shoot-out is none
        return f"{player} scores for {team}{manner}.", joined(words, goal, "scores")
    outcome, more = MISSES.get(event.subject or "", OFF_TARGET)
    return f"A {noun} by {player} for {team} {outcome}.", joined(words, more, "missed")
