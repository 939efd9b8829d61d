"""`lpc search`: the moments that best fit some words or a picture. Starts no cluster."""

import re
from typing import Literal

from lpc.errors import SourceError, UsageError, unknown
from lpc.finding.archive import CHANNELS, Archive, Hit, archive_at
from lpc.outputs.remux import rewrite, suffix_for
from lpc.outputs.report import render
from lpc.outputs.results import Moment, Problem, Searched
from lpc.sources.images import read_image, to_jpeg
from lpc.sources.names import stem
from lpc.storage.location import Location, PathLike
from lpc.storage.receipts import Subject, write_own, writing_own

CLIP_BEFORE_SECONDS, CLIP_AFTER_SECONDS = 5, 15


def search(
    dataset: PathLike,
    query: str = "",
    *,
    image: PathLike | None = None,
    only: Literal["said", "events", "screen"] | None = None,
    top: int = 10,
    page: PathLike | None = None,
    clips: PathLike | None = None,
) -> Searched:
    """The dataset stays in memory, so later calls are quick."""
    if bool(query.strip()) == (image is not None):
        raise UsageError("give either words to search for or an --image")
    if only not in (None, *CHANNELS):
        raise unknown("channel", str(only), CHANNELS)
    if top < 1:
        raise UsageError("--top must be 1 or more")
    archive = archive_at(Location.of(dataset))
    if image is None:
        hits = archive.find(query, top, only)
    else:
        hits = archive.find_like(_example(Location.of(image), archive), top)
    written, problems = _cut(hits, archive, Location.of(clips)) if clips else ([], [])
    if page:
        shown = [(hit, archive.frame_at(hit)) for hit in hits]
        title = query or Location.of(image or "").name
        write_own(Location.of(page), render("search.html", query=title, hits=shown).encode())
        written.append(Location.of(page).uri)
    moments = [Moment(hit.source.path, hit.time, hit.text, hit.score) for hit in hits]
    return Searched(moments, written, problems)


def _example(file: Location, archive: Archive) -> bytes:
    try:
        return to_jpeg(read_image(file, archive.dataset.settings["frame_size"]))
    except SourceError as error:
        raise UsageError(f"{file}: {error}") from error


def _cut(hits: list[Hit], archive: Archive, folder: Location) -> tuple[list[str], list[Problem]]:
    written, problems = [], []
    for hit in hits:
        source = archive.recording_of(hit.source)
        try:
            if source is None or source.kind != "video":
                raise SourceError("it has no video to cut a clip from")
            video, start = Location(source.path), max(0, hit.time - CLIP_BEFORE_SECONDS)
            title = re.sub(r"[^\w .-]+", "_", stem(video))[:60].lstrip(".")
            clip = folder / f"{title}-{source.source_id[:6]}-{hit.time:.0f}s{suffix_for(video)}"
            with writing_own(clip, Subject.of(source)) as draft:
                rewrite(video, draft, clip.suffix, span=(start, hit.time + CLIP_AFTER_SECONDS))
            written.append(clip.uri)
        except (SourceError, FileNotFoundError) as error:
            problems.append(Problem(hit.source.path, str(error)))
    return written, problems
