"""The narrator's story of a match: goals, chances, cards, changes and spells of pressure."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from lpc.games.football.terms import SHOOT_OUT, goal_credit, is_goal
from lpc.games.narration import Phrase, Weight, aside, number, say
from lpc.records import Event, Match

FINAL_THIRD = 80  # of a pitch 120 long, which each team attacks from left to right
BIG_CHANCE = 0.3  # expected goals
SPELL_SECONDS, SPELL_ATTACKS = 240, 4
Told = Iterator[tuple[Weight, list[Phrase], list[Event]]]
MISSES = {
    "Saved": "{a} shoots, and it's saved. | {A_try} from {a}, and the keeper saves. "
    "| {a} tests the keeper with {a_try}. | Saved! {a} is denied.",
    "Blocked": "{a} shoots, but it's blocked. | {A_try} from {a} is charged down. "
    "| A defender gets in the way of {a_try} from {a}.",
    "Post": "{a} hits the woodwork with {a_try}! | Off the frame! {A_try} from {a}.",
    "Off T": "{a} shoots, and it's off target. | {A_try} from {a} misses the target. "
    "| {a} tries {a_try}, but can't hit the target. "
    "| {A_try} by {a}, and it won't trouble the keeper.",
}


class FootballStory:
    """Follows a match event by event, and says what each one means so far."""

    def __init__(self, match: Match) -> None:
        self.spoken = match.spoken_names()
        self.teams = [team.name for team in match.teams]
        self.goals: list[list[str | None]] = list(match.context["goals"])
        self.last_period = match.context.get("last_period")
        self.attacks: list[Event] = []
        self.remarked: tuple[str, str | None] | None = None
        self.whistles: set[tuple[str, int]] = set()

    def tell(self, event: Event) -> Told:
        attributes, kind = event.attributes, event.attributes.get("kind")
        named = (
            self.spoken.get(name or "", name) for name in (event.actor, event.target, event.team)
        )
        who = dict(zip(("a", "b", "team"), named, strict=True))
        who["rivals"] = self.spoken[next(team for team in self.teams if team != event.team)]
        weight, phrases = Weight.ESSENTIAL, list[Phrase]()
        if event.type in ("Half Start", "Half End"):
            phrases = self._whistle(event)
        elif is_goal(event):
            phrases = self._goal(event, who)
        elif event.type == "Shot":
            phrases = self._shot(event, who)
        elif event.type == "Substitution":
            wordings = (
                "A change for {team}: {b} replaces {a}. | {a} makes way for {b} for {team}. "
                "| {team} make a substitution, {b} on for {a}. "
                "| {b} comes on for {team}, in place of {a}."
            )
            injured = [aside("That one is forced by injury.")] if event.subject == "Injury" else []
            phrases = [say(wordings, **who), *injured]
        elif event.type == "Foul Committed" and attributes.get("penalty"):
            phrases = [
                say("Penalty to {rivals}! {a} gives it away. | {a} concedes a penalty!", **who)
            ]
        elif "card" not in attributes:
            weight, phrases = Weight.PASSING, self._open_play(event, who)
            if self.remarked == (event.type, event.actor):
                return  # one run past three defenders is one remark
            self.remarked = (event.type, event.actor) if phrases else self.remarked
        if "card" in attributes:
            phrases.append(self._card(attributes["card"], who))
        if phrases:
            yield weight, phrases, [event]
        if attributes["period"] != SHOOT_OUT and (event.type == "Shot" or kind == "Corner"):
            yield from self._pressure(event, who)

    def _score(self) -> tuple[str, list[int], list[str]]:
        """The score in words, and the goals and teams with the leader first."""
        tally = Counter(team for team, _ in self.goals)
        order = sorted(self.teams, key=lambda team: -tally[team])
        high, low = (number(tally[team]) if tally[team] else "nil" for team in order)
        names = [self.spoken[team] for team in order]
        words = (
            f"{high}-{low} to {names[0]}"
            if high != low
            else f"{high}-{'nil' if low == 'nil' else 'all'}"
        )
        return words, [tally[team] for team in order], names

    def _whistle(self, event: Event) -> list[Phrase]:
        period = event.attributes["period"]
        if (event.type, period) in self.whistles:  # each team logs the whistle
            return []
        self.whistles.add((event.type, period))
        score, _, (one, other) = self._score()
        if event.type == "Half Start":
            wordings = {
                1: "We're under way: {one} against {other}. | {one} and {other} get us started.",
                2: "The second half begins, {score}. | Back under way, and it's {score}.",
                SHOOT_OUT: "It comes down to a shoot-out.",
            }.get(period, "Extra time is under way, {score}. | On we go in extra time, {score}.")
        elif period == self.last_period != SHOOT_OUT:
            wordings = "Full time, and it's {score}. | That's the final whistle: {score}."
        else:
            wordings = {
                1: "Half time, and it's {score}. | That's the break, at {score}.",
                SHOOT_OUT: "And that ends the shoot-out.",
            }.get(period, "There's the whistle, and it's {score}. | The whistle goes at {score}.")
        return [say(wordings, score=score, one=one, other=other)]

    def _goal(self, event: Event, who: dict[str, Any]) -> list[Phrase]:
        team, scorer = goal = goal_credit(event, self.teams)
        self.goals.append(goal)
        self.attacks.clear()
        if scorer is None:
            wordings = "It's an own goal by {a}! | An own goal, and it's off {a}!"
        elif event.attributes.get("kind") == "Penalty":
            wordings = "{a} scores the penalty for {team}! | The penalty goes in! {a} scores."
        elif event.attributes.get("body_part") == "Head":
            wordings = "Goal! {a} heads it in for {team}! | {a} scores with a header!"
        else:
            wordings = (
                "Goal! {a} for {team}! | {a} scores for {team}! | {a} finds the net for {team}!"
            )
        phrases = [say(wordings, **who)]
        if event.others:
            helper = self.spoken.get(event.others[0], event.others[0])
            phrases.append(
                aside("{c} set it up. | The assist is from {c}. | Made by {c}.", c=helper)
            )
        if (scored := self.goals.count(goal)) in (2, 3) and scorer:
            phrases.append(
                aside("That's a hat-trick!" if scored == 3 else "That's two for {a}.", **who)
            )
        score, (high, low), (leader, _) = self._score()
        if high == low:
            meaning = "It's the equaliser: {score}. | Level again, at {score}."
        elif leader != self.spoken[team or ""]:
            meaning = "That's one back, and it's {score}. | The gap narrows: {score}."
        elif high - low == 1:
            meaning = "That puts them in front: {score}. | They have the lead, {score}."
        else:
            meaning = "The lead grows: {score}. | It's now {score}."
        return [*phrases, say(meaning if scorer else "That makes it {score}.", score=score)]

    def _shot(self, event: Event, who: dict[str, Any]) -> list[Phrase]:
        attributes, outcome = event.attributes, event.subject or ""
        if attributes.get("kind") == "Penalty":
            return [
                say(
                    "{a} puts the penalty away."
                    if outcome == "Goal"
                    else "{a} fails to convert the penalty!",
                    **who,
                )
            ]
        if attributes.get("body_part") == "Head":
            attempt = "a header"
        else:
            attempt = (
                "a long-range effort" if attributes.get("location", [120])[0] < 96 else "a shot"
            )
        wordings = MISSES.get("Saved" if outcome.startswith("Saved") else outcome, MISSES["Off T"])
        if attempt == "a header":
            wordings = wordings.replace("shoots", "gets a header in")
        phrases = [say(wordings, a_try=attempt, **who)]
        if attributes.get("statsbomb_xg", 0) >= BIG_CHANCE:
            phrases.append(
                aside("What a chance for {team}! | {team} should have made that count.", **who)
            )
        return phrases

    def _card(self, card: str, who: dict[str, Any]) -> Phrase:
        wordings = {
            "Yellow Card": (
                "{a} is booked. | A yellow card for {a} of {team}. | {a} goes into the book."
            ),
            "Second Yellow": "A second yellow, and {a} is sent off! {team} are a player down.",
        }
        return say(
            wordings.get(card, "Red card! {a} is sent off, and {team} are a player down."), **who
        )

    def _open_play(self, event: Event, who: dict[str, Any]) -> list[Phrase]:
        attributes = event.attributes
        if event.type == "Offside":
            wordings = "{a} is offside. | The flag is up against {a}."
        elif event.subject == "Pass Offside" and event.target:
            wordings = "{a} looks for {b}, but the flag is up. | {b} is caught offside."
        elif attributes.get("kind") == "Corner":
            wordings = (
                "{a} takes the corner for {team}. | Corner to {team}, sent in by {a}. "
                "| {a} with the corner."
            )
        elif event.type == "Foul Committed" and not attributes.get("advantage"):
            wordings = (
                "Foul by {a}. | {a} gives away a free kick. | A free kick to {rivals}, against {a}."
            )
        elif attributes.get("cross") and not event.subject and event.target:
            wordings = "{a} crosses, and finds {b}. | The cross from {a} reaches {b}."
        elif attributes.get("cross"):
            wordings = (
                "{a} crosses, but it comes to nothing. | A cross from {a} finds no team-mate. "
                "| {a} can't pick anyone out."
            )
        elif event.type == "Dribble" and event.subject == "Complete":
            wordings = "{a} beats a defender. | Good feet from {a}. | {a} skips past a challenge."
        elif (
            event.type == "Pass"
            and event.target
            and not event.subject
            and _enters_final_third(attributes)
        ):
            wordings = (
                "{a} finds {b} in the final third. | {team} come forward, {a} to {b}. "
                "| {a} picks out {b}. | {a} plays it on to {b}."
            )
        else:
            return []
        return [say(wordings, **who)]

    def _pressure(self, event: Event, who: dict[str, Any]) -> Told:
        recent = [e for e in self.attacks if event.clock - e.clock <= SPELL_SECONDS]
        self.attacks = [*recent, event] if all(e.team == event.team for e in recent) else [event]
        if len(self.attacks) >= SPELL_ATTACKS:
            wordings = (
                "{team} are turning the screw. | This is a real spell of pressure from {team}. "
                "| {rivals} can't get out at the moment. | It's all {team} just now."
            )
            yield Weight.COLOUR, [say(wordings, **who)], self.attacks
            self.attacks = []


def _enters_final_third(attributes: Any) -> bool:
    return bool(
        attributes.get("location", [0])[0] < FINAL_THIRD <= attributes.get("end_location", [0])[0]
    )
