"""`lpc search`: the moments that fit some words or a picture. Starts no cluster."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from lpc.errors import SourceError, UsageError, cause_of, unknown
from lpc.execution.capacity import CORES
from lpc.files.location import Location, PathLike
from lpc.files.text import clock
from lpc.outputs.summary import Problem, Result
from lpc.records import now
from lpc.search_index.archive import CHANNELS, Archive, Hit, archive_at
from lpc.search_index.footage import NoFootageError, picture_of, video_of
from lpc.sources.file_names import stem
from lpc.storage.receipts import Subject, write_with_receipt, writing_with_receipt

CLIP_BEFORE_SECONDS, CLIP_AFTER_SECONDS = 5, 15


class Excerpt(NamedTuple):
    path: str
    time: float
    text: str
    score: float
    match: str | None = None  # for a log: the teams, and any period


class Card(NamedTuple):
    """A hit on the page."""

    hit: Hit
    jpeg: bytes | None
    clip: str | None  # a link
    remarks: list[str]


@dataclass(frozen=True)
class Searched(Result):
    moments: list[Excerpt]  # best first
    written: list[str]
    problems: list[Problem]
    notes: list[str]  # why a moment has no clip, where that is no fault

    def as_json(self) -> list[dict[str, Any]]:
        return [{k: v for k, v in m._asdict().items() if v is not None} for m in self.moments]

    def rows(self) -> Iterator[str]:
        for path, time, text, score, match in self.moments:
            where = f"{path}  {match}" if match else path
            yield f"{score:.2f}  {where}  {clock(time)}  {text}".rstrip()
        yield from [] if self.moments else ["Nothing found."]
        yield from (f"Wrote {file}" for file in self.written)
        yield from self.notes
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
    """Brings the dataset's index up to date first. It stays open, so later calls are quick."""
    if bool(query.strip()) == (image is not None):
        raise UsageError("give either words to search for or an --image")
    if only not in (None, *CHANNELS):
        raise unknown("channel", str(only), CHANNELS)
    if top < 1:
        raise UsageError("--top must be 1 or more")
    archive = archive_at(Location.of(dataset), CORES)
    example = None if image is None else _example(Location.of(image), archive)
    hits = archive.find_like(example, top) if example else archive.find(query, top, only)
    cut = {hit: _clip(hit, archive, Location.of(clips)) for hit in hits} if clips else {}
    written = [clip.uri for clip in cut.values() if isinstance(clip, Location)]
    if page:
        from lpc.outputs.report import render

        file = Location.of(page)
        cards = [_card(hit, archive, cut.get(hit), file) for hit in hits]
        title = query or Location.of(image or "").name
        about = {"dataset": archive.dataset.root.name, "made": now()}
        html = render("search.html", query=title, example=example, cards=cards, **about)
        write_with_receipt(file, html.encode())
        written.append(file.uri)
    problems, notes = [], []
    for hit, why in cut.items():
        if isinstance(why, NoFootageError):
            notes.append(f"  no clip of {hit.source.name} at {clock(hit.time)}: {why}")
        elif isinstance(why, Exception):
            problems.append(Problem(hit.source.path, cause_of(why)))
    moments = [Excerpt(h.source.path, h.time, h.text, h.score, h.match) for h in hits]
    return Searched(moments, written, problems, notes)


def _example(file: Location, archive: Archive) -> bytes:
    from lpc.sources.images import read_image, to_jpeg

    try:
        return to_jpeg(read_image(file, archive.dataset.settings["frame_size"]))
    except SourceError as error:
        raise UsageError(f"{file}: {error}") from error


def _clip(hit: Hit, archive: Archive, folder: Location) -> Location | Exception:
    from lpc.outputs.playable import write_playable  # here, since it imports av

    try:
        video = video_of(hit, archive)
        title = re.sub(r"[^\w .-]+", "_", stem(video))[:60].lstrip(".")
        clip = folder / f"{title}-{hit.source.source_id[:6]}-{hit.time:.0f}s.mp4"
        span = max(0, hit.time - CLIP_BEFORE_SECONDS), hit.time + CLIP_AFTER_SECONDS
        with writing_with_receipt(clip, Subject.of(hit.source)) as draft:
            write_playable(video, draft, span)
    except (NoFootageError, SourceError) as error:
        return error
    return clip


def _card(hit: Hit, archive: Archive, clip: Location | Exception | None, page: Location) -> Card:
    jpeg, link, remarks = None, None, []
    try:
        jpeg = picture_of(hit, archive)
    except NoFootageError as why:
        remarks.append(f"There is no picture, since {why}.")
    if isinstance(clip, Location) and clip.is_local == page.is_local:
        link = quote(os.path.relpath(clip.path, page.parent.path).replace(os.sep, "/"))
    elif isinstance(clip, Location):
        remarks.append(f"Its clip is {clip}.")
    elif clip and jpeg:
        remarks.append(f"There is no clip, since {clip}.")
    return Card(hit, jpeg, link, remarks)
