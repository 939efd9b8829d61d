"""Names for champion and item ids, from Riot's Data Dragon files."""

import re
from functools import cache
from typing import Any, NamedTuple

from lpc.errors import SourceError
from lpc.files.location import Location
from lpc.files.text import parse_file, parse_json

# Completed items cost at least this, and their components less.
MAJOR_ITEM_GOLD = 2200

Patch = tuple[int, int]


class Item(NamedTuple):
    name: str
    is_major: bool


def patch_of(text: str) -> Patch | None:
    found = re.search(r"(\d+)\.(\d+)", text)
    return (int(found[1]), int(found[2])) if found else None


class DataDragon:
    def __init__(self, files: list[Location]) -> None:
        self.champions: dict[int, str] = {}
        self.item_files: dict[Patch, dict[str, Any]] = {}
        for file in files:
            content = parse_file(file, parse_json)
            entries = content.get("data", {}) if isinstance(content, dict) else {}
            first: dict[str, Any] = next(iter(entries.values()), {})
            if "key" in first and "title" in first:
                self.champions |= {int(entry["key"]): entry["name"] for entry in entries.values()}
            elif "plaintext" in first:
                self.item_files[patch_of(content.get("version", file.name)) or (0, 0)] = entries
        priced = (item for entries in self.item_files.values() for item in entries.values())
        self.major = {
            i["name"] for i in priced if i.get("gold", {}).get("total", 0) >= MAJOR_ITEM_GOLD
        }

    @staticmethod
    @cache
    def at(path: str | None) -> DataDragon:
        if path is None:
            return DataDragon([])
        place = Location.of(path)
        inside = place.files(recursive=True) if place.is_folder() else {}
        named = [f for f in inside if re.fullmatch(r"(champion|item).*\.json", f.name, re.I)]
        names = DataDragon(named if place.is_folder() else [place])
        if not names.champions and not names.item_files:
            raise SourceError(f"{path} has no Data Dragon champion.json or item.json")
        return names

    def items(self, patch: Patch | None) -> dict[int, Item]:
        """Riot reuses item ids, so they are read from the patch nearest to the game's."""
        season, number = patch or max(self.item_files, default=(0, 0))
        nearest = min(
            self.item_files, key=lambda p: abs((p[0] - season) * 24 + p[1] - number), default=(0, 0)
        )
        entries = self.item_files.get(nearest, {}).items()
        named = ((int(key), item["name"]) for key, item in entries if key.isdecimal())
        # Further apart than a season, an id may be another item, so none is worth remarking on.
        major = self.major if abs(nearest[0] - season) <= 1 else set()
        return {key: Item(name, name in major) for key, name in named}
