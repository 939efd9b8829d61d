"""Makes a match of StatsBomb's events and lineups."""

from collections import Counter
from typing import Any

from lpc.errors import SourceError
from lpc.games.base import LogFiles
from lpc.games.football.clubs import short_names
from lpc.games.football.statsbomb import read_events
from lpc.games.football.tally import Tally
from lpc.games.football.terms import goal_credit, is_goal
from lpc.games.resaved import without_nulls
from lpc.records import Entity, Event, Match

BULKY = frozenset(
    ["id", "index", "type", "related_events", "freeze_frame", "lineup", "key_pass_id"]
)
PARTICLES = frozenset(
    ["van", "von", "de", "der", "den", "di", "da", "del", "el", "le", "la", "ben"]
)
LONGEST_SILENCE, MOST_SKIPPED, LEAST_EVENTS = 120, 20, 500


def read_statsbomb(files: LogFiles) -> Match:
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
    played = sorted(periods) if files.period is None else [files.period]
    for period in played:
        starts.append(end)
        events += [e._replace(clock=round(e.clock + end, 3)) for e in periods[period]]
        end = max(event.clock for event in events)
    earlier = [e for period, part in periods.items() if period < (files.period or 0) for e in part]
    context: dict[str, Any] = {
        "goals": [goal_credit(event, teams) for event in earlier if is_goal(event)]
    }
    context["last_period"] = max(periods)
    if lost := _first_loss(timed):
        period, clock = lost
        begun = dict(zip(played, starts, strict=True))
        if period <= played[-1]:
            later = min(number for number in played if number >= period)
            context["lost_at"] = begun[later] + clock * (later == period)
    context["tally"] = Tally.of(earlier).as_json()
    context["starters"] = {
        players[starter["player"]["id"]].name: starter.get("position", {}).get("name")
        for entry in raw
        if entry["type"]["name"] == "Starting XI"
        for starter in entry.get("tactics", {}).get("lineup", ())
        if starter["player"]["id"] in players
    }
    sides = [
        Entity(name, spoken, aliases=[word for word in name.split()[1:] if len(word) > 3])
        for name, spoken in zip(teams, short_names(teams), strict=True)
    ]
    return Match(
        "football", sides, list(players.values()), events, end, context, restarts=starts[1:]
    )


def _first_loss(timed: list[tuple[float, dict[str, Any]]]) -> tuple[int, float] | None:
    """The period and time from which play is missing: a long silence, with numbers skipped."""
    if timed[0][1]["period"] > 1:
        return 1, 0
    if len(timed) < LEAST_EVENTS:  # an extract, such as the shots alone, is silent throughout
        return None
    period, clock, index, kind = 1, 0.0, 0.0, ""
    for next_clock, entry in timed:
        is_same = entry["period"] == period
        is_silent = next_clock - clock * is_same > LONGEST_SILENCE
        next_index = float(entry.get("index", 0))
        if next_index - index > MOST_SKIPPED and (is_silent or not (is_same or kind == "Half End")):
            return period, clock
        period, clock, index, kind = entry["period"], next_clock, next_index, entry["type"]["name"]
    return None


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
    """StatsBomb nests each type's fields under its name. They are flattened here."""
    nested: dict[str, Any] = {}
    for value in entry.values():
        if isinstance(value, dict) and "name" not in value:
            nested |= {"kind" if key == "type" else key: item for key, item in value.items()}
    plain = {k: v for k, v in entry.items() if not isinstance(v, dict) or "name" in v}
    attributes = {
        key: value["name"] if isinstance(value, dict) else value
        for key, value in (nested | plain).items()
        if key not in BULKY
    }

    def name(player: dict[str, Any] | None) -> str | None:
        return (player and players.get(player["id"], Entity(player["name"], "")).name) or None

    provider = name(by_id.get(nested.get("key_pass_id", ""), {}).get("player"))
    return Event(
        clock,
        entry["type"]["name"],
        name(entry.get("player")),
        name(nested.get("recipient") or nested.get("replacement")),
        entry["team"]["name"],
        (provider,) if provider else (),
        attributes.get("card") or attributes.get("outcome"),
        attributes,
    )
