"""Pairs event logs with their details files and their recordings, by name."""

import re
from collections.abc import Iterator, Mapping

from lpc.sources.pairing import KIND_FOLDERS, VIDEO_SUFFIXES, Bundle, stem, title_of
from lpc.storage.location import Location

LOG_SUFFIXES = frozenset([".json", ".jsonl", ".ndjson"])

_ROLE_WORDS = re.compile(r"timelines?|match(?:es)?|details?|events?|lineups?")
_GAME_NUMBER = re.compile(r" (?:game|g|map|set) \d{1,2}$")

Key = tuple[str, str, str]


def bare(name: str) -> str:
    return " ".join(re.findall(r"\d+|[^\W\d_]+", _ROLE_WORDS.sub(" ", name.lower())))


def series_of(bare_title: str) -> str:
    return _GAME_NUMBER.sub("", bare_title)


def folders_beside(file: Location) -> list[Location]:
    """Where a file's companions may be: its own folder, and for `events/`, `lineups/` too."""
    folder, others = file.parent, []
    if file.suffix in LOG_SUFFIXES and not bare(folder.name):
        others = [folder.parent / name for name in ("lineups", "matches", "match", "details")]
    elif file.suffix in VIDEO_SUFFIXES:
        home = folder.parent if folder.name.lower() in KIND_FOLDERS else folder
        others = [home / spelt for name in KIND_FOLDERS[:4] for spelt in (name, name.title())]
    return [folder, *(other for other in others if other.is_folder())]


def key_of(file: Location, title: str | None = None) -> Key:
    """Equal for `a_timeline.json` and `a.json`, and for `events/a.json` and `lineups/a.json`."""
    folder = file.parent.name
    return (
        file.parent.parent.uri,
        folder if bare(folder) else "",
        bare(stem(file) if title is None else title),
    )


def with_logs(bundles: list[Bundle], roles: Mapping[Location, str | None]) -> Iterator[Bundle]:
    """Adds the logs, each with its details and with any subtitles of the same name."""
    details: dict[Key, list[Location]] = {}
    for file in (file for file, role in roles.items() if role == "details"):
        details.setdefault(key_of(file), []).append(file)
    spoken = {
        key_of(b.path, title_of(b.path) if b.kind == "subtitles" else None): b
        for b in bundles
        if b.kind in ("video", "subtitles")
    }
    replaced: dict[Location, Bundle | None] = {}
    for file in (file for file, role in roles.items() if role == "events"):
        nearest = sorted(details.get(key_of(file), []), key=lambda f: f.parent != file.parent)
        own = nearest[0] if nearest else None
        parent, folder, title = key = key_of(file)
        # `final_game2.json` is one of the games in `final.srt`.
        speech = spoken.get(key) or spoken.get((parent, folder, series_of(title)))
        subtitles = speech.subtitles if speech else None
        video = speech.path if speech and speech.kind == "video" else None
        if speech:
            replaced.setdefault(speech.path, speech._replace(log=file) if video else None)
        members = [member for member in (file, own, subtitles) if member]
        yield Bundle("events", file, subtitles, members, own, video)
    yield from filter(None, (replaced.get(bundle.path, bundle) for bundle in bundles))
