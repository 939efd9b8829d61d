"""League of Legends, from Riot's timelines and Live Client data."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any, ClassVar

from lpc.games.base import PHASE_SECONDS, Game, LogFiles, Role, stretches
from lpc.games.generic.reader import opens_with_event
from lpc.games.league import forms, live_client, modes, timeline
from lpc.games.league.data_dragon import DataDragon
from lpc.games.league.highlights import highlights
from lpc.games.league.plays import RIFT, plays
from lpc.games.league.story import LeagueStory
from lpc.games.league.terms import BLUE, BUILDING, KILL, MONSTER, RED
from lpc.games.narration import Beat, Story
from lpc.games.plays import Play
from lpc.games.resaved import parse_log
from lpc.records import Event, Match

GOLD_STEP = 2000
PLAYER_KEYS = ("championId", "champLevel", "allInPings", "wardsPlaced", "totalMinionsKilled")
COMMON_TYPES = (KILL, "ITEM_PURCHASED", "SKILL_LEVEL_UP")


class League(Game):
    fact_words: ClassVar[dict[str, str]] = {
        "kill": r"kill(?:s(?! to \d| apiece\b| each\b)|ed)?|first blood"
        r"|takes? down|taken down|shuts? ?down|picks? off|picked off"
        r"|finishes off|cuts down|executed|slain|dies|goes down|aced?",
        "tower": r"towers?|turrets?",
        "inhibitor": r"inhibitors?|inhibs?",
        "dragon": r"dragons?(?! pit)|drakes?|elder",
        "baron": r"baron(?! (?:buff|push|pit))|nashor(?!'s)",
        "herald": r"herald",
        "voidgrub": r"(?:void)?grubs?",
        "atakhan": r"atakhan",
    }
    score_name = "kills"
    routine = frozenset(["ITEM_DESTROYED", "ITEM_SOLD", "ITEM_UNDO", "SKILL_LEVEL_UP", "LEVEL_UP"])

    def role_of(self, head: str) -> Role | None:
        def has(*keys: str) -> bool:
            return any(f'"{key}"' in head for key in keys)

        if opens_with_event(head):  # Riot writes no such file, and other games use its keys too
            return None
        if has("frames", "frameInterval") and has("frameInterval", "events"):
            return "events"
        if has("participantFrames", "activePlayer", "allPlayers", "EventName"):
            return "events"
        if has(*modes.TFT_KEYS[:2]) or (has("participants") and has(*modes.TFT_KEYS)):
            return "events"  # it has no timeline, and is refused by name
        # Keys can come in any order, so any of a match's long lists may fill the head.
        is_match = has("gameCreation", "gameDuration", "participantIdentities") or (
            has("participants", "teams") and has(*PLAYER_KEYS)
        )
        if has("match") and (is_match or has("gameId")):
            return "events"
        if has("timestamp") and has("participantId", "killerId") and has(*COMMON_TYPES):
            return "events"
        if is_match:
            return "details"
        return "names" if has("data", "basic") and has("blurb", "plaintext") else None

    def read(self, files: LogFiles) -> Match:
        log = forms.document(parse_log(files.text))
        if log.keys() & {"allPlayers", "Events", "gameData"}:
            return live_client.read(log)
        details = forms.document(files.details) if files.details else None
        return timeline.read(log, details, DataDragon.at(files.names))

    def facts(self, event: Event) -> tuple[str, ...]:
        if event.type == KILL:
            return ("kill",)
        if event.type in (BUILDING, MONSTER) and event.team:  # with no team, a monster despawned
            subject = (event.subject or "").lower()
            return tuple(kind for kind in self.fact_words if kind in subject)
        return ()

    def plays(self, match: Match) -> Iterator[Play]:
        return plays(match, self.routine)

    def map_of(self, match: Match) -> dict[str, str]:
        return RIFT

    def curve(self, match: Match) -> tuple[str, list[tuple[float, float]]]:
        return "Lead in gold", [(time, blue - red) for time, blue, red in match.context["gold"]]

    def states(self, match: Match, clocks: list[float]) -> Iterator[dict[str, Any]]:
        tally = Counter[tuple[str, str | None]]()
        for clock, events in stretches(match.events, clocks):
            tally.update((kind, event.team) for event in events for kind in self.facts(event))
            gold = [blue - red for time, blue, red in match.context["gold"] if time <= clock + 1]
            yield {
                "phase": int(clock // PHASE_SECONDS),
                "gold_lead": round(sum(gold[-1:]) / GOLD_STEP),
                **{
                    f"{k}_lead": tally[k, BLUE] - tally[k, RED] for k in ("kill", "tower", "dragon")
                },
            }

    def beats(self, match: Match) -> Iterator[Beat]:
        return iter(LeagueStory(match).advance(match, math.inf))

    def story(self, match: Match) -> Story:
        return LeagueStory(match)

    def highlights(self, match: Match) -> Iterator[tuple[float, str]]:
        return highlights(match)
