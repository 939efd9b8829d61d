"""`lpc review`: pages on which to watch, compare and rate commentary."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from lpc.commands.commentating import Commission, commentaries, logs_by_video, sources_to_commentate
from lpc.commands.companions import Companions, Time
from lpc.commands.systems import is_run, names_for
from lpc.commentary.answers import ANSWERS_FOLDER
from lpc.errors import UsageError, cause_of
from lpc.evaluation.scores import HUMAN
from lpc.files.location import Location, PathLike
from lpc.files.s3 import presigned
from lpc.files.text import counted
from lpc.models import UNTRAINED_MODELS, model_class
from lpc.outputs.commentary import output_stems, read_commentary
from lpc.outputs.playable import playable_copy
from lpc.outputs.report import data_uri
from lpc.outputs.review import INDEX, Page, page_name, write_pages
from lpc.outputs.summary import Problem, Result
from lpc.progress import progress
from lpc.records import Comment, Source
from lpc.settings import CommentateSettings, SamplingSettings, resolve
from lpc.sources.recording import Recording
from lpc.sources.timelines import named_match
from lpc.storage.metadata import claim
from lpc.storage.receipts import require_replaceable
from lpc.storage.run import Run

NARRATOR = UNTRAINED_MODELS["events"]
MOST_STILLS = 600
LONGEST_SHARE_HOURS = 7 * 24  # S3's limit

Tracks = Iterator[tuple[Source, list[Comment] | str]]


@dataclass(frozen=True)
class Reviewed(Result):
    index: str
    pages: int
    problems: list[Problem]

    @property
    def exit_status(self) -> int:
        return super().exit_status if self.pages else 1

    def rows(self) -> Iterator[str]:
        yield from map(str, self.problems)
        yield f"To watch, compare and rate {counted(self.pages, 'source')}, open {self.index}"


def review(
    source: PathLike,
    out: PathLike,
    *,
    run: PathLike | Sequence[PathLike] = (),
    share_hours: float | None = None,
    reference: str = HUMAN,
    config: PathLike | None = None,
    video: PathLike | None = None,
    offset: Time | Sequence[Time] | None = None,
    details: PathLike | None = None,
    period: int | None = None,
    **settings: Any,
) -> Reviewed:
    """Each `run` is a trained model or a folder of commentary. With none, the narrator speaks.

    `reference` is the name shown for the sources' own subtitles.
    """
    chosen, folder = resolve(CommentateSettings, None, config, settings), Location.of(out)
    if chosen.voice:
        raise UsageError("review pages have no voice-over; use `lpc commentate --voice`")
    if share_hours is not None and (folder.is_local or not 0 < share_hours <= LONGEST_SHARE_HOURS):
        raise UsageError(f"--share-hours is for an OUT on s3://, and at most {LONGEST_SHARE_HOURS}")
    sources = sources_to_commentate(source, chosen, Companions(video, offset, details, period))
    systems = _named(Location.each(run), reference)
    claim(folder, "review", r"(index|[0-9a-f]{16})\.html")
    for name in (INDEX, *map(page_name, sources)):
        require_replaceable(folder / name)
    tracks: dict[Source, dict[str, list[Comment]]] = {}
    pages, problems = [], []
    with progress("review") as update:
        for name, place in systems.items():
            for item, said in _said(place, sources, chosen, folder):
                if isinstance(said, str):
                    problems.append(Problem(item.path, said))
                else:
                    tracks.setdefault(item, {})[name] = said
        titles = output_stems(sources)
        for item in filter(tracks.__contains__, sources):
            try:
                pages.append(
                    _page(Page(item, titles[item.key], tracks[item], [], reference), folder, chosen)
                )
            except Exception as error:  # one bad source must not cost the others their pages
                problems.append(Problem(item.path, cause_of(error)))
            update(len(pages) / len(tracks), f"{len(pages)} pages")
    if not pages and not problems:
        raise UsageError(f"nothing in {source} has commentary; give a --run for its kind of source")

    def link(file: Location) -> str:
        if share_hours:
            return presigned(file.path, round(share_hours * 3600))
        return quote(file.uri.removeprefix(f"{folder}/"))

    index = write_pages(folder, pages, link)
    return Reviewed(link(index) if share_hours else index.uri, len(pages), problems)


def _named(places: list[Location], reference: str) -> dict[str, Location | None]:
    names = names_for(places, [reference])
    if absent := [place for place in places if not place.is_folder()]:
        raise UsageError(f"{absent[0]} is neither a run nor a folder of commentary")
    return dict(zip(names, places, strict=True)) or {NARRATOR: None}


def _said(
    place: Location | None, sources: list[Source], settings: CommentateSettings, out: Location
) -> Tracks:
    if place and not is_run(place):
        found = ((source, read_commentary(place, source)) for source in sources)
        yield from ((source, comments) for source, comments in found if comments is not None)
        return
    run = Run(place) if place else None
    kinds = model_class(run.read().plan.model if run else NARRATOR).kinds
    if suitable := [source for source in sources if source.kind in kinds]:
        logs = logs_by_video(sources, settings)
        commission = Commission(run, settings, answers=out / ANSWERS_FOLDER, logs=logs)
        for source, result in commentaries(suitable, commission):
            yield source, str(result.problem) if result.comments is None else result.comments


def _page(page: Page, folder: Location, settings: CommentateSettings) -> Page:
    source = page.source
    video = source.recording
    page = replace(page, video=playable_copy(Location(video), folder) if video else None)
    if source.kind == "events":
        match, lines = named_match(source, settings)
        # A broadcast's other games have separate pages.
        first, last = map(match.timing.recorded, (min(0, match.events[0].clock), match.end))
        return replace(
            page, match=match, human=[n for n in lines or [] if first - 60 < n.start < last + 60]
        )
    recording = Recording(source, SamplingSettings())
    page = replace(page, human=recording.lines(settings.language))
    stills: list[tuple[float, str]] = []
    for time, jpeg, _ in () if video else recording.frames():
        if time >= len(stills) * recording.duration / MOST_STILLS:
            stills.append((time, data_uri(jpeg)))
    return replace(page, stills=stills)
