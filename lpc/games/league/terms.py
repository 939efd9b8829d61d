"""Riot's names for things, and the words that players use for them."""

import re
from collections import Counter
from typing import NamedTuple

from lpc.records import Entity

BLUE, RED = "Blue", "Red"
SIDES = {100: BLUE, 200: RED}
OTHER = {BLUE: RED, RED: BLUE}

KILL, SPECIAL_KILL = "CHAMPION_KILL", "CHAMPION_SPECIAL_KILL"
BUILDING, MONSTER = "BUILDING_KILL", "ELITE_MONSTER_KILL"
GAME_END = "GAME_END"

BARON, ELDER, VOIDGRUB = "Baron", "Elder Dragon", "Voidgrub"
MONSTERS = {"BARON_NASHOR": BARON, "RIFTHERALD": "Rift Herald", "HORDE": VOIDGRUB}
DRAGONS = {"FIRE": "Infernal", "AIR": "Cloud", "WATER": "Ocean", "EARTH": "Mountain"}
NEXUS_TOWER = "Nexus tower"
CLASSIC, ARAM = "CLASSIC", "ARAM"
SURRENDER, REMAKE, ABORT = "surrender", "remake", "abort"
TOP, JUNGLE, MID, BOT, SUPPORT = ROLES = "top", "jungle", "mid", "bot", "support"
POSITIONS = dict(zip(("TOP", "JUNGLE", "MIDDLE", "BOTTOM", "UTILITY"), ROLES, strict=True))
# Internal names that are more than the real name without its spaces.
INTERNAL_NAMES = {
    "MonkeyKing": "Wukong",
    "FiddleSticks": "Fiddlesticks",
    "Leblanc": "LeBlanc",
    "Belveth": "Bel'Veth",
    "Chogath": "Cho'Gath",
    "Kaisa": "Kai'Sa",
    "Khazix": "Kha'Zix",
    "KogMaw": "Kog'Maw",
    "KSante": "K'Sante",
    "RekSai": "Rek'Sai",
    "Velkoz": "Vel'Koz",
}


def champion_name(internal: str) -> str | None:
    return INTERNAL_NAMES.get(internal) or re.sub(r"(?<=[a-z])(?=[A-Z])", " ", internal) or None


def with_article(subject: str | None) -> str:
    """A building or a monster, as it stands in a sentence."""
    if subject in (BARON, "Atakhan"):
        return subject
    vague = {"tower": "a tower", "inhibitor": "an inhibitor", NEXUS_TOWER: f"a {NEXUS_TOWER}"}
    return vague.get(subject or "") or f"the {subject or 'objective'}"


def monster_name(kind: str, element: str | None) -> str:
    if kind != "DRAGON":
        return MONSTERS.get(kind, kind.replace("_", " ").title())
    element = (element or "").upper().removesuffix("_DRAGON")
    return f"{DRAGONS.get(element, element.title())} Dragon" if element else "dragon"


def building_name(is_tower: bool, lane: str | None, tier: str | None) -> str:
    if not is_tower:
        return f"{lane} inhibitor" if lane else "inhibitor"
    return NEXUS_TOWER if tier == "nexus" else " ".join(filter(None, [lane, tier, "tower"]))


class Participant(NamedTuple):
    side: str
    name: str | None = None
    champion: str | None = None


def roster(participants: list[Participant]) -> tuple[list[Entity], list[Entity]]:
    """The teams and the players. Professionals' names start with their team's tag."""
    tags = {}
    for side in (BLUE, RED):
        names = [player.name or "" for player in participants if player.side == side]
        starts = Counter(name.split()[0] for name in names if len(name.split()) > 1)
        tags[side] = next((tag for tag, count in starts.items() if count >= 4), None)
    if tags[BLUE] == tags[RED]:
        tags = dict.fromkeys(tags)
    teams = [Entity(side, tag or f"{side} side") for side, tag in tags.items()]

    def short(player: Participant) -> str | None:
        tag = tags[player.side]
        words = (player.name or "").split()
        return " ".join(words[1:] if words[:1] == [tag] else words)

    wanted = [short(player) or player.champion for player in participants]
    players, slots = [], Counter[str]()
    for player, spoken in zip(participants, wanted, strict=True):
        slots[player.side] += 1
        if not spoken or wanted.count(spoken) > 1:
            name = spoken = f"{player.side} {slots[player.side]}"
        else:
            name = player.name or spoken
        aliases = [player.champion] if player.champion else []
        players.append(Entity(name, spoken, player.side, aliases, player.champion))
    return teams, players


def possessive(name: str) -> str:
    return f"{name}'" if name.endswith("s") else f"{name}'s"


def gold(amount: float) -> str:
    """To the nearest hundred, as a scoreboard shows it."""
    return f"{round(abs(amount), -2):,.0f}"
