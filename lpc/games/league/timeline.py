"""Reads Riot's match timelines: V4, V5, esports V5, and a match and its timeline in one file."""

from collections import Counter

from lpc.errors import SourceError
from lpc.games.league import forms, modes, statistics, terms
from lpc.games.league.data_dragon import DataDragon, Item, patch_of
from lpc.games.league.terms import BLUE, BUILDING, KILL, MONSTER, OTHER, RED, SIDES, Participant
from lpc.games.resaved import Json
from lpc.records import Entity, Event, Match

SUMMONERS_RIFT = (1, 2, 11)  # map ids
FIRST_PATCH_WITH_SOULS = (9, 23)
TIERS = {"OUTER": "outer", "INNER": "inner", "BASE": "base", "NEXUS": "nexus"}
LEFT_OUT = frozenset(
    ["type", "victimDamageDealt", "victimDamageReceived"]
)  # most of a file's bytes
PLAYER_FIELDS = (
    "participantId",
    "teamId",
    "playerSubteamId",
    "championId",
    "championName",
    "riotIdGameName",
    "summonerName",
    "teamPosition",
    "gameEndedInSurrender",
    "gameEndedInEarlySurrender",
    *statistics.SPELL_KEYS,
)
# In these, `teamId` is the team that lost the structure.
LOSSES = (BUILDING, "TURRET_PLATE_DESTROYED")


def read(log: Json, details: Json | None, names: DataDragon) -> Match:
    if "timeline" in log:
        details = details or log.get("match")
        log = log["timeline"]
    details = _details(details or {})
    log = forms.document(log.get("info", log))
    modes.check_stated(details)
    if "frames" not in log:
        modes.check_stated(_details(log))
        raise SourceError("it is a match's details, with no timeline; give the timeline file")
    frames = [{**f, "timestamp": forms.milliseconds(f["timestamp"])} for f in log["frames"]]
    raw = forms.restored_events([entry for frame in frames for entry in frame.get("events") or ()])
    raw = forms.each_once(raw)
    if details:
        _check_same_game(log, raw, details)
    participants = _participants(details, names) if details else _unnamed(log, raw)
    teams, entities = terms.roster(list(participants.values()))
    players = dict(zip(participants, entities, strict=True))
    patch = patch_of(details.get("gameVersion", ""))
    items = names.items(patch)
    rift_signs = (e["type"] == MONSTER or e.get("laneType", "MID_LANE") != "MID_LANE" for e in raw)
    on_rift = details["mapId"] in SUMMONERS_RIFT if "mapId" in details else any(rift_signs)
    reader = _EventReader(players, items, on_rift)
    events = list(map(reader.event, raw))
    ending = statistics.ending(log, details)

    # `gameDuration` changed its unit in patch 11.20, so times come from the timeline alone.
    end = max(entry["timestamp"] for entry in (*frames, *raw)) / 1000
    if ending and not events:  # an aborted game may have none
        events = [Event(end, terms.GAME_END)]
    won = (team for team in details.get("teams", []) if team.get("win") in (True, "Win"))
    bought = {event.attributes.get("itemId") for event in events}
    context = {
        "gold": [_gold(frame, players) for frame in frames if frame.get("participantFrames")],
        "winner": next((SIDES.get(team["teamId"]) for team in won), None),
        "souls": patch >= FIRST_PATCH_WITH_SOULS if patch else "participants" in log,
        "major_items": sorted(i.name for key, i in items.items() if i.is_major and key in bought),
        "patch": patch,
        "on_rift": on_rift,
        "mode": statistics.mode(details, on_rift),
        "is_custom": details.get("gameType") == "CUSTOM_GAME",
        "is_mode_stated": bool(details),
        "frame_seconds": float(log.get("frameInterval") or 60_000) / 1000,
        "ending": ending,
        "stated_end": statistics.stated_end(details),
        "frames": statistics.frames(frames, list(players)),
        "damage": statistics.damage(raw, players),
        **statistics.line_ups(details, players, names),
    }
    return Match("league", teams, entities, events, end, context)


def _details(details: Json) -> Json:
    """Without the players' statistics, which are most of it."""
    details = dict(details.get("info") or details)
    if players := details.get("participants"):
        details["participants"] = [
            {key: player.get(key) for key in PLAYER_FIELDS}
            | {"kills": (player.get("stats") or player).get("kills")}
            for player in players
        ]
    return forms.restored(details) or {}


def _check_same_game(log: Json, raw: list[Json], details: Json) -> None:
    if "gameId" in log and "gameId" in details:
        if int(log["gameId"]) != details["gameId"]:
            raise SourceError(
                f"its details are from another game: {details['gameId']}, not {log['gameId']}"
            )
        return
    # A V4 timeline does not say which game it is, but its kills do.
    kills = Counter(entry.get("killerId") for entry in raw if entry["type"] == KILL)
    for player in details["participants"]:
        stated = player.get("kills")
        if stated is not None and int(stated) != kills[player["participantId"]]:
            raise SourceError("its details are from another game: the players' kills differ")


def _unnamed(log: Json, raw: list[Json]) -> dict[int, Participant]:
    modes.check_stated({key: log[key] for key in ("gameMode", "mapId") if key in log})
    count = max(len(frame.get("participantFrames") or ()) for frame in log["frames"])
    count = count or len(log.get("participants", ())) or 10
    modes.check_played(count, raw)
    champions = statistics.champions(raw)
    return {
        n: Participant(BLUE if n <= count / 2 else RED, None, champions.get(n))
        for n in range(1, count + 1)
    }


def _participants(details: Json, names: DataDragon) -> dict[int, Participant]:
    identities = {
        entry["participantId"]: entry.get("player", {})
        for entry in details.get("participantIdentities", [])
    }
    participants = {}
    for entry in details["participants"]:
        if entry["teamId"] not in SIDES:
            modes.refuse(details.get("gameMode"))
        person = identities.get(entry["participantId"], entry)
        participants[entry["participantId"]] = Participant(
            SIDES[entry["teamId"]],
            person.get("riotIdGameName") or person.get("summonerName"),
            names.champions.get(
                entry.get("championId"), terms.champion_name(entry.get("championName", ""))
            ),
        )
    return participants


def _gold(frame: Json, players: dict[int, Entity]) -> list[float]:
    totals = Counter[str | None]()
    for key, entry in frame["participantFrames"].items():
        if entry and (player := players.get(int(entry.get("participantId") or key))):
            totals[player.team] += int(entry.get("totalGold") or 0)
    return [frame["timestamp"] / 1000, totals[BLUE], totals[RED]]


class _EventReader:
    def __init__(self, players: dict[int, Entity], items: dict[int, Item], on_rift: bool) -> None:
        self.players, self.items, self.on_rift = players, items, on_rift

    def event(self, entry: Json) -> Event:
        kind = entry["type"]
        attributes = {key: value for key, value in entry.items() if key not in LEFT_OUT}
        # An id of 0 is no player: a minion, a turret or the game.
        doer = entry.get("killerId") or entry.get("creatorId") or entry.get("participantId") or 0
        actor, victim = self.players.get(doer), self.players.get(entry.get("victimId", 0))
        team = (
            actor.team if actor else SIDES.get(entry.get("teamId") or entry.get("winningTeam", 0))
        )
        if kind in LOSSES and entry.get("teamId") in SIDES:
            team = OTHER[SIDES[entry["teamId"]]]
        elif "killerTeamId" in entry:  # 300 is neither team: the monster despawned
            team = SIDES.get(entry["killerTeamId"], team)
        helpers = (self.players.get(number) for number in entry.get("assistingParticipantIds", ()))
        return Event(
            entry["timestamp"] / 1000,
            kind,
            actor.name if actor else None,
            victim.name if victim else None,
            team,
            tuple(helper.name for helper in helpers if helper),
            self._subject(kind, entry),
            attributes,
        )

    def _subject(self, kind: str, entry: Json) -> str | None:
        if item := self.items.get(entry.get("itemId") or entry.get("beforeId", 0)):
            return item.name
        if kind == MONSTER:
            return terms.monster_name(
                entry.get("monsterType", "MONSTER"), entry.get("monsterSubType")
            )
        if kind == BUILDING:
            # Other maps reuse the Rift's lane and tier names for other things.
            lane = entry.get("laneType", "").partition("_")[0].lower() if self.on_rift else None
            tier = TIERS.get(entry.get("towerType", "").partition("_")[0]) if self.on_rift else None
            return terms.building_name(
                entry.get("buildingType") != "INHIBITOR_BUILDING", lane, tier
            )
        return entry.get("killType") or entry.get("wardType") or entry.get("name")
