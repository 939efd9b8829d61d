"""Pairs event logs with their details files and their recordings, by name or id."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from lpc.files.location import Location
from lpc.sources.discovery.pairing import Bundle
from lpc.sources.file_names import KIND_FOLDERS, stem, title_of

LOG_SUFFIXES = frozenset([".json", ".jsonl", ".ndjson"])

_ROLE_WORDS = re.compile(
    r"(?<![a-z])(?:timelines?|match(?:es)?|details?|events?|lineups?)+(?![a-z])"
)
_GAME_NUMBER = re.compile(r" (?:game|g|map|set) \d{1,2}$")

Key = tuple[Location, str]


def bare(name: str) -> str:
    apart = re.sub(r"(?<=[a-z])(?=Timeline|Match|Detail|Event|Lineup)", " ", name).lower()
    return " ".join(re.findall(r"\d+|[^\W\d_]+", _ROLE_WORDS.sub(" ", apart)))


def series_of(bare_title: str) -> str:
    return _GAME_NUMBER.sub("", bare_title)


def home_of(file: Location) -> Location:
    """The file's folder, or the parent of a folder that only sorts by kind, like `events/`."""
    folder = file.parent
    return (
        folder if bare(folder.name) and folder.name.lower() not in KIND_FOLDERS else folder.parent
    )


def folders_beside(files: Iterable[Location]) -> set[Location]:
    """Where these files' companions may be."""
    parents = {file.parent: file for file in files}
    homes = set(map(home_of, parents.values()))
    names = (*KIND_FOLDERS, "lineups", "matches", "match", "details")
    # One listing, since on S3 asking after each name takes several requests.
    by_kind = {child for home in homes for child in home.folders() if child.name.lower() in names}
    return {*parents, *homes, *by_kind}


def key_of(file: Location, title: str | None = None) -> Key:
    """Equal for `a_timeline.json` and `a.json`, and for `events/a.json` and `lineups/a.json`."""
    return home_of(file), bare(stem(file) if title is None else title)


def with_logs(bundles: list[Bundle], roles: Mapping[Location, str | None]) -> Iterator[Bundle]:
    """Adds the logs, each with its details and with any subtitles of the same name."""
    details: dict[Key, list[Location]] = {}
    for file in (file for file, role in roles.items() if role == "details"):
        details.setdefault(key_of(file), []).append(file)
    spoken: dict[Key, list[Bundle]] = {}
    for bundle in (other for other in bundles if other.kind in ("video", "subtitles")):
        title = title_of(bundle.path) if bundle.kind == "subtitles" else stem(bundle.path)
        for spelling in {title, re.sub(r"\s*\[[\w-]{11}\]$", "", title)}:
            spoken.setdefault(key_of(bundle.path, spelling), []).append(bundle)
    taken = set()
    for file in (file for file, role in roles.items() if role == "events"):
        nearest = sorted(details.get(key_of(file), []), key=lambda f: f.parent != file.parent)
        closest = nearest[0] if nearest else None
        home, title = key = key_of(file)
        # `final_game2.json` is one of the games in `final.srt`.
        heard = spoken.get(key) or spoken.get((home, series_of(title)), [])
        speech = min(heard, key=lambda b: (not b.subtitles, len(stem(b.path))), default=None)
        subtitles = speech.subtitles if speech else None
        video = speech.path if speech and speech.kind == "video" else None
        if speech and not video:
            taken.add(speech.path)
        members = [member for member in (file, closest, subtitles) if member]
        yield Bundle("events", file, subtitles, members, closest, video)
    yield from (bundle for bundle in bundles if bundle.path not in taken)


def lacks_details(bundle: Bundle) -> bool:
    return bundle.kind == "events" and not bundle.details


def with_details_by_id(
    bundles: list[Bundle], details: Iterable[Location], id_of: Callable[[Location], str]
) -> Iterator[Bundle]:
    """For logs whose details file has another name."""
    homes = {home_of(bundle.path) for bundle in bundles if lacks_details(bundle)}
    spare = sorted(set(details) - {bundle.details for bundle in bundles}, reverse=True)
    by_id = {(home_of(f), id_of(f)): f for f in spare if home_of(f) in homes and id_of(f)}
    for bundle in bundles:
        is_asked = by_id and lacks_details(bundle)
        if file := is_asked and by_id.get((home_of(bundle.path), id_of(bundle.path))):
            bundle = bundle._replace(details=file, members=[*bundle.members, file])
        yield bundle
