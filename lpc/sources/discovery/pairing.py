"""Works out from file names alone which files of a folder are sources, and what goes with what."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator
from typing import NamedTuple

from lpc.files.location import Location
from lpc.language.tags import closeness
from lpc.records import SourceKind
from lpc.sources.discovery.stills import picture_folders
from lpc.sources.file_names import (
    CAPTIONS,
    FRAMES_FOLDER,
    KIND_FOLDERS,
    SUBTITLE_SUFFIXES,
    TRANSCRIPT,
    VIDEO_SUFFIXES,
    before_tag,
    is_forced,
    is_unfinished,
    title_and_language,
    titles_of,
    video_id,
)


class Contents(NamedTuple):
    """What is known of files beyond their names."""

    timed: Collection[Location]  # subtitles, whatever they are called
    empty: Collection[Location]


class Bundle(NamedTuple):
    kind: SourceKind
    path: Location
    subtitles: Location | None
    members: list[Location]  # every file that it is made of
    details: Location | None = None
    video: Location | None = None  # of a log


def bundle_files(
    files: Collection[Location], contents: Contents, language: str
) -> Iterator[Bundle]:
    stills = picture_folders(files)
    for (folder, text), pictures in stills.items():
        captioned = text is not None and text.name.lower() == CAPTIONS
        numbered = folder.name.lower().endswith(FRAMES_FOLDER) and not captioned
        members = pictures + ([text] if text else [])
        yield Bundle("frames" if numbered else "images", folder, text, members)
    taken = {text for _, text in stills}
    rest = [file for file in files if file not in taken]
    yield from _videos_and_subtitles(rest, contents, language)


def _videos_and_subtitles(
    files: list[Location], contents: Contents, language: str
) -> Iterator[Bundle]:
    videos = [file for file in files if file.suffix in VIDEO_SUFFIXES and not is_unfinished(file)]
    titles = {name for video in videos for name in titles_of(video)}
    texts = [
        file
        for file in files
        if file.suffix in SUBTITLE_SUFFIXES
        or file in contents.timed
        or file.name.lower().endswith(TRANSCRIPT)
    ]
    sharers = Counter((file.parent, before_tag(file)) for file in texts)
    named = {f: title_and_language(f, titles, sharers[f.parent, before_tag(f)] > 1) for f in texts}
    owners: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
    for video in videos:
        for key in _keys(video, titles_of(video)):
            owners[key].append(video)
    # What looks like an id, and is on several titles, is a series' tag.
    for titled in (
        {video: titles_of(video)[0] for video in videos},
        {f: named[f][0] for f in texts},
    ):
        ids = Counter(
            found_id for found_id, _ in {(video_id(file), title) for file, title in titled.items()}
        )
        for shared_id in (found_id for found_id, count in ids.items() if count > 1):
            owners.pop(shared_id, None)

    # By the video that they belong to, or else by their title.
    candidates: defaultdict[Hashable, list[tuple[tuple[int, ...], Location]]] = defaultdict(list)
    for file, (title, tag) in named.items():
        if (rank := closeness(tag, language)) is None or is_forced(file):
            continue
        form = (*SUBTITLE_SUFFIXES, file.suffix).index(file.suffix)
        found = (
            (far, owners[key]) for far, key in enumerate(_keys(file, [title])) if key in owners
        )
        far, nearest_videos = next(found, (0, []))
        for owner in nearest_videos or [(file.parent, title)]:
            candidates[owner].append(
                ((file in contents.empty, file.suffix == ".txt", rank, far, form), file)
            )

    for video in videos:
        subtitles = min(candidates.pop(video))[-1] if video in candidates else None
        yield Bundle("video", video, subtitles, [video, *([subtitles] if subtitles else [])])
    for *_, best in map(min, candidates.values()):
        yield Bundle("subtitles", best, best, [best])


def _keys(file: Location, titles: list[str]) -> Iterator[Hashable]:
    """The ways in which a video and its subtitles can be found to go together, surest first."""
    folder = file.parent
    yield from ((folder, title) for title in titles)
    home = folder.parent if folder.name.lower() in KIND_FOLDERS else folder
    yield from ((home, title, "nearby") for title in titles)
    if found := video_id(file):
        yield found
