"""Football, from StatsBomb's open data: one array of events a match, with `lineups.json`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from lpc.errors import SourceError
from lpc.games.base import PHASE_SECONDS, Game, LogFiles, Role, stretches
from lpc.games.generic import opens_with_event
from lpc.games.narration import Beat, Phrase, Weight, aside, number, say
from lpc.games.resaved import BY_COLUMN, without_nulls
from lpc.games.statsbomb import read_events
from lpc.records import Entity, Event, Match

SHOOT_OUT = 5
FINAL_THIRD = 80  # of a pitch 120 long, which each team attacks from left to right
BIG_CHANCE = 0.3  # expected goals
SPELL_SECONDS, SPELL_ATTACKS = 240, 4
BULKY = frozenset(
    ["id", "index", "type", "related_events", "freeze_frame", "lineup", "key_pass_id"]
)
# In a table saved column by column, the first fills the head.
SORTED_FIRST = ("50_50", "bad_behaviour", "ball_receipt", "ball_recovery", "related_events")
PARTICLES = frozenset(
    ["van", "von", "de", "der", "den", "di", "da", "del", "el", "le", "la", "ben"]
)
CLUB_WORDS = frozenset(["United", "City", "Hotspur", "Albion", "Wanderers", "AFC", "FC", "WFC"])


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
        timed = read_events(files.text)
        raw = [entry for _, entry in timed]
        teams = list(dict.fromkeys(entry["team"]["name"] for entry in raw))
        if len(teams) != 2:
            raise SourceError(f"a match has two teams, and this has {len(teams)}")
        players = _players(raw, without_nulls(files.details), teams)
        by_id = {entry["id"]: entry for entry in raw if "id" in entry}
        periods: dict[int, list[Event]] = {}
        for clock, entry in timed:
            periods.setdefault(entry["period"], []).append(_event(clock, entry, players, by_id))
        if files.period is not None and files.period not in periods:
            raise SourceError(f"it has no period {files.period}, only {sorted(periods)}")

        # The clock restarts each period. A whole match has them laid end to end.
        events: list[Event] = []
        starts, end = [], 0.0
        for period in sorted(periods) if files.period is None else [files.period]:
            starts.append(end)
            events += [e._replace(clock=round(e.clock + end, 3)) for e in periods[period]]
            end = max(event.clock for event in events)
        earlier = [
            e for period, own in periods.items() if period < (files.period or 0) for e in own
        ]
        context: dict[str, Any] = {
            "goals": [_goal(event, teams) for event in earlier if _is_goal(event)]
        }
        context["last_period"] = max(periods)
        sides = [_team(name) for name in teams]
        return Match(
            "football", sides, list(players.values()), events, end, context, restarts=starts[1:]
        )

    def facts(self, event: Event) -> tuple[str, ...]:
        kinds = {
            "goal": _is_goal(event),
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

    def remarks(self, event: Event, sides: Mapping[str, str | None]) -> list[str]:
        own = event.attributes
        flagged = {"header": own.get("body_part") == "Head", "cross": own.get("cross")}
        return [own.get("kind", ""), *(word for word, holds in flagged.items() if holds)]

    def curve(self, match: Match) -> tuple[str, list[tuple[float, float]]]:
        teams = [team.name for team in match.teams]
        lead = sum(1 if team == teams[0] else -1 for team, _ in match.context["goals"])
        points: list[tuple[float, float]] = [(0, lead)]
        for goal in filter(_is_goal, match.events):
            points.append((goal.clock, lead))
            lead += 1 if _goal(goal, teams)[0] == teams[0] else -1
            points.append((goal.clock, lead))
        return "Lead in goals", [*points, (match.end, lead)]

    def states(self, match: Match, clocks: list[float]) -> Iterator[dict[str, Any]]:
        teams = [team.name for team in match.teams]
        goals, latest = Counter(team for team, _ in match.context["goals"]), match.events[0]
        for _, events in stretches(match.events, clocks):
            goals.update(_goal(event, teams)[0] for event in events if _is_goal(event))
            latest = events[-1] if events else latest
            score = "-".join(str(goals[team]) for team in teams)
            yield {"phase": latest.attributes["minute"] * 60 // PHASE_SECONDS, "score": score}

    def beats(self, match: Match) -> Iterator[Beat]:
        story = Story(match)
        for event in match.events:
            # An event's outcome is known only once the ball has arrived.
            flight = event.attributes.get("duration", 0) if event.type in ("Shot", "Pass") else 0
            for weight, phrases, evidence in story.tell(event):
                yield Beat(event.clock + flight, weight, phrases, evidence)


def _is_goal(event: Event) -> bool:
    scored = event.type == "Own Goal Against" or (event.type, event.subject) == ("Shot", "Goal")
    return scored and event.attributes["period"] != SHOOT_OUT


def _goal(event: Event, teams: list[str]) -> list[str | None]:
    """The team that it counts for, and its scorer unless it is an own goal."""
    if event.type == "Shot":
        return [event.team, event.actor]
    return [next(team for team in teams if team != event.team), None]


def _team(name: str) -> Entity:
    short = " ".join(word for word in name.split() if word not in CLUB_WORDS)
    spoken = name if short in ("", "Manchester", "Sheffield") else short  # towns with two clubs
    return Entity(name, spoken, aliases=[word for word in name.split()[1:] if len(word) > 3])


def _nickname(player: dict[str, Any]) -> str:
    """Older lineups have none."""
    return str(player.get("player_nickname") or player["player_name"])


def _surname(player: dict[str, Any]) -> str:
    """Of a player in the lineups."""
    words = _nickname(player).split()
    if "Korea" in player.get("country", {}).get("name", ""):  # the family name may be first
        return str(next((word for word in words if "-" not in word), words[0]))
    start = len(words) - 1
    while start > 1 and words[start - 1].lower() in PARTICLES:
        start -= 1
    return " ".join(words[start:])


def _players(raw: list[Any], lineups: Any, teams: list[str]) -> dict[int, Entity]:
    known = {
        e["player"]["id"]: (e["player"]["name"], e["team"]["name"]) for e in raw if "player" in e
    }
    for entry in raw:
        if on := entry.get("substitution", {}).get("replacement"):
            known.setdefault(on["id"], (on["name"], entry["team"]["name"]))
    nicknames: dict[int, str] = {}
    surnames: dict[int, str] = {}
    if lineups is not None:
        listed = {
            p["player_id"]: (p, team["team_name"]) for team in lineups for p in team["lineup"]
        }
        if {team for _, team in listed.values()} != set(teams) or known.keys() - listed.keys():
            raise SourceError("its lineups are from another match: the teams or players differ")
        known |= {key: (player["player_name"], team) for key, (player, team) in listed.items()}
        nicknames = {key: _nickname(player) for key, (player, _) in listed.items()}
        surnames = {key: _surname(player) for key, (player, _) in listed.items()}
    sharers = Counter(surnames.values())
    players = {}
    for key, (name, team) in known.items():
        if nickname := nicknames.get(key):
            surname = surnames[key]
            spoken, aliases = surname if sharers[surname] == 1 else nickname, [nickname, surname]
        else:  # which of several names a player goes by is unknown, so any of them may be heard
            spoken, aliases = name, [word for word in name.split() if len(word) > 3]
        players[key] = Entity(name, spoken, team, aliases)
    return players


def _event(
    clock: float, entry: dict[str, Any], players: dict[int, Entity], by_id: dict[str, Any]
) -> Event:
    """StatsBomb nests each type's own fields under its name. They are flattened here."""
    own: dict[str, Any] = {}
    for value in entry.values():
        if isinstance(value, dict) and "name" not in value:
            own |= {"kind" if key == "type" else key: item for key, item in value.items()}
    plain = {k: v for k, v in entry.items() if not isinstance(v, dict) or "name" in v}
    attributes = {
        key: value["name"] if isinstance(value, dict) else value
        for key, value in (own | plain).items()
        if key not in BULKY
    }

    def name(player: dict[str, Any] | None) -> str | None:
        return (player and players.get(player["id"], Entity(player["name"], "")).name) or None

    provider = name(by_id.get(own.get("key_pass_id", ""), {}).get("player"))
    return Event(
        clock,
        entry["type"]["name"],
        name(entry.get("player")),
        name(own.get("recipient") or own.get("replacement")),
        entry["team"]["name"],
        (provider,) if provider else (),
        attributes.get("card") or attributes.get("outcome"),
        attributes,
    )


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


class Story:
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
        own, kind = event.attributes, event.attributes.get("kind")
        named = (
            self.spoken.get(name or "", name) for name in (event.actor, event.target, event.team)
        )
        who = dict(zip(("a", "b", "team"), named, strict=True))
        who["rivals"] = self.spoken[next(team for team in self.teams if team != event.team)]
        weight, phrases = Weight.ESSENTIAL, list[Phrase]()
        if event.type in ("Half Start", "Half End"):
            phrases = self._whistle(event)
        elif _is_goal(event):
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
        elif event.type == "Foul Committed" and own.get("penalty"):
            phrases = [
                say("Penalty to {rivals}! {a} gives it away. | {a} concedes a penalty!", **who)
            ]
        elif "card" not in own:
            weight, phrases = Weight.PASSING, self._open_play(event, who)
            if self.remarked == (event.type, event.actor):
                return  # one run past three defenders is one remark
            self.remarked = (event.type, event.actor) if phrases else self.remarked
        if "card" in own:
            phrases.append(self._card(own["card"], who))
        if phrases:
            yield weight, phrases, [event]
        if own["period"] != SHOOT_OUT and (event.type == "Shot" or kind == "Corner"):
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
        if (event.type, period) in self.whistles:  # each team logs its own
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
        team, scorer = goal = _goal(event, self.teams)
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
        if (own := self.goals.count(goal)) in (2, 3) and scorer:
            phrases.append(
                aside("That's a hat-trick!" if own == 3 else "That's two for {a}.", **who)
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
        own, outcome = event.attributes, event.subject or ""
        if own.get("kind") == "Penalty":
            return [
                say(
                    "{a} puts the penalty away."
                    if outcome == "Goal"
                    else "{a} fails to convert the penalty!",
                    **who,
                )
            ]
        if own.get("body_part") == "Head":
            attempt = "a header"
        else:
            attempt = "a long-range effort" if own.get("location", [120])[0] < 96 else "a shot"
        wordings = MISSES.get("Saved" if outcome.startswith("Saved") else outcome, MISSES["Off T"])
        if attempt == "a header":
            wordings = wordings.replace("shoots", "gets a header in")
        phrases = [say(wordings, a_try=attempt, **who)]
        if own.get("statsbomb_xg", 0) >= BIG_CHANCE:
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
        own = event.attributes
        if event.type == "Offside":
            wordings = "{a} is offside. | The flag is up against {a}."
        elif event.subject == "Pass Offside" and event.target:
            wordings = "{a} looks for {b}, but the flag is up. | {b} is caught offside."
        elif own.get("kind") == "Corner":
            wordings = (
                "{a} takes the corner for {team}. | Corner to {team}, sent in by {a}. "
                "| {a} with the corner."
            )
        elif event.type == "Foul Committed" and not own.get("advantage"):
            wordings = (
                "Foul by {a}. | {a} gives away a free kick. | A free kick to {rivals}, against {a}."
            )
        elif own.get("cross") and not event.subject and event.target:
            wordings = "{a} crosses, and finds {b}. | The cross from {a} reaches {b}."
        elif own.get("cross"):
            wordings = (
                "{a} crosses, but it comes to nothing. | A cross from {a} finds no team-mate. "
                "| {a} can't pick anyone out."
            )
        elif event.type == "Dribble" and event.subject == "Complete":
            wordings = "{a} beats a defender. | Good feet from {a}. | {a} skips past a challenge."
        elif (
            event.type == "Pass" and event.target and not event.subject and _enters_final_third(own)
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


def _enters_final_third(own: Any) -> bool:
    return bool(own.get("location", [0])[0] < FINAL_THIRD <= own.get("end_location", [0])[0])
