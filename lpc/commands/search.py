"""`lpc search`: the moments that best fit some words or a picture. Starts no cluster."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from lpc.errors import SourceError, UsageError, unknown
from lpc.files.location import Location, PathLike
from lpc.files.text import clock
from lpc.outputs.remux import rewrite, suffix_for
from lpc.outputs.report import render
from lpc.outputs.summary import Problem, Result
from lpc.search_index.archive import CHANNELS, Archive, Hit, archive_at
from lpc.sources.file_names import stem
from lpc.sources.images import read_image, to_jpeg
from lpc.storage.receipts import Subject, write_with_receipt, writing_with_receipt

CLIP_BEFORE_SECONDS, CLIP_AFTER_SECONDS = 5, 15


class Excerpt(NamedTuple):
    path: str
    time: float
    text: str
    score: float


@dataclass(frozen=True)
class Searched(Result):
    moments: list[Excerpt]  # best first
    written: list[str]
    problems: list[Problem]

    def as_json(self) -> list[dict[str, Any]]:
        return [moment._asdict() for moment in self.moments]

    def rows(self) -> Iterator[str]:
        for path, time, text, score in self.moments:
            yield f"{score:.2f}  {path}  {clock(time)}  {text}".rstrip()
        yield from [] if self.moments else ["Nothing was found."]
        yield from (f"Wrote {file}" for file in self.written)
        yield from map(str, self.problems)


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
        write_with_receipt(
            Location.of(page), render("search.html", query=title, hits=shown).encode()
        )
        written.append(Location.of(page).uri)
    moments = [Excerpt(hit.source.path, hit.time, hit.text, hit.score) for hit in hits]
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
            with writing_with_receipt(clip, Subject.of(source)) as draft:
                rewrite(video, draft, clip.suffix, span=(start, hit.time + CLIP_AFTER_SECONDS))
            written.append(clip.uri)
        except (SourceError, FileNotFoundError) as error:
            problems.append(Problem(hit.source.path, str(error)))
    return written, problems
