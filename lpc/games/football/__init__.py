"""Football, from StatsBomb's open data: one array of events a match, with `lineups.json`."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any, ClassVar

from lpc.games.base import PHASE_SECONDS, Game, LogFiles, Role, stretches
from lpc.games.football.highlights import highlights
from lpc.games.football.plays import plays
from lpc.games.football.reader import read_statsbomb
from lpc.games.football.story import FootballStory
from lpc.games.football.terms import goal_credit, is_goal
from lpc.games.generic.reader import opens_with_event
from lpc.games.narration import Beat, Story
from lpc.games.plays import Play
from lpc.games.resaved import BY_COLUMN
from lpc.records import Event, Match

# In a table saved column by column, the first fills the head.
SORTED_FIRST = ("50_50", "bad_behaviour", "ball_receipt", "ball_recovery", "related_events")


class Football(Game):
    fact_words: ClassVar[dict[str, str]] = {
        "goal": r"scores|has scored|what a goal|goal(?=!)|goal for|own goal|opening goal"
        r"|equali[sz]e[rs]|back of the net|finds the net|it's in",
        "shot": r"shots?|shoots|effort|header|strike|saved?|saves|over the bar|just wide",
        "card": r"yellow|booked|booking|in(?:to)? the book|red card|sent off",
        "substitution": r"substitution|replaces|replaced|com(?:es|ing) (?:on|off)|makes? way",
        "penalty": r"penalty(?! (?:area|box|spot))",
    }
    hint_words: ClassVar[dict[str, str]] = {
        "goal": r"goals?(?![ -](?:kick|line|side))|scor\w+|the net|nil|\d+-\d+|hat-trick",
        "shot": r"shooting|strikes|headers|the post|crossbar|woodwork",
        "card": r"cards?|bookings|sending off|cautioned",
        "substitution": r"substitut\w+|subs?|came on|brought on|taken off|gone off",
        "penalty": r"penalties|the spot",
    }
    score_name = "goals"
    routine = frozenset(["Ball Receipt*", "Carry", "Pressure", "Starting XI", "Tactical Shift"])

    def role_of(self, head: str) -> Role | None:
        def has(*keys: str) -> bool:  # whole, or as `json_normalize` joins them
            return any(f'"{key}"' in head or f'"{key}.' in head for key in keys)

        if not head.lstrip().startswith(("[", "{")) or opens_with_event(head):
            return None
        if has("play_pattern", "possession_team") or (has("tactics") and has("jersey_number")):
            return "events"
        if has("period") and has("timestamp", "minute") and has("Starting XI", "Half Start"):
            return "events"
        if BY_COLUMN.match(head) and has(*SORTED_FIRST):
            return "events"
        return "details" if has("lineup") and has("team_name", "player_name") else None

    def read(self, files: LogFiles) -> Match:
        return read_statsbomb(files)

    def facts(self, event: Event) -> tuple[str, ...]:
        kinds = {
            "goal": is_goal(event),
            "penalty": event.attributes.get("penalty") or event.attributes.get("kind") == "Penalty",
            "card": "card" in event.attributes,
            "shot": event.type == "Shot",
            "substitution": event.type == "Substitution",
        }
        return tuple(kind for kind, holds in kinds.items() if holds)

    def is_anchor(self, event: Event) -> bool:
        return event.type != "Pressure"

    def features(self, event: Event) -> dict[str, str]:
        found = {
            key: event.attributes[key] for key in ("kind", "height") if key in event.attributes
        }
        if place := event.attributes.get("location"):
            found["zone"] = f"{int(place[0] // 20)}{'lcr'[min(2, max(0, int(place[1] // 27)))]}"
        return found | {"cross": "yes"} if event.attributes.get("cross") else found

    def plays(self, match: Match) -> Iterator[Play]:
        return plays(match, self.routine)

    def curve(self, match: Match) -> tuple[str, list[tuple[float, float]]]:
        teams = [team.name for team in match.teams]
        lead = sum(1 if team == teams[0] else -1 for team, _ in match.context["goals"])
        points: list[tuple[float, float]] = [(0, lead)]
        for goal in filter(is_goal, match.events):
            points.append((goal.clock, lead))
            lead += 1 if goal_credit(goal, teams)[0] == teams[0] else -1
            points.append((goal.clock, lead))
        return "Lead in goals", [*points, (match.end, lead)]

    def states(self, match: Match, clocks: list[float]) -> Iterator[dict[str, Any]]:
        teams = [team.name for team in match.teams]
        goals, latest = Counter(team for team, _ in match.context["goals"]), match.events[0]
        for _, events in stretches(match.events, clocks):
            goals.update(goal_credit(event, teams)[0] for event in events if is_goal(event))
            latest = events[-1] if events else latest
            score = "-".join(str(goals[team]) for team in teams)
            yield {"phase": latest.attributes["minute"] * 60 // PHASE_SECONDS, "score": score}

    def beats(self, match: Match) -> Iterator[Beat]:
        return iter(FootballStory(match).advance(match, math.inf))

    def story(self, match: Match) -> Story:
        return FootballStory(match)

    def highlights(self, match: Match) -> Iterator[tuple[float, str]]:
        return highlights(match)
