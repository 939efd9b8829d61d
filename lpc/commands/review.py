"""`lpc review`: pages on which to watch, edit, compare and rate commentary."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from lpc.commands.commentating import Commission, commentaries, logs_by_video, sources_to_commentate
from lpc.commands.companions import Companions, Time
from lpc.commands.subtitle_folders import detailed_form, files_for, stems_of
from lpc.commands.systems import is_run, names_for
from lpc.commentary.answers import ANSWERS_FOLDER
from lpc.errors import LpcError, UsageError, cause_of
from lpc.evaluation.scores import HUMAN
from lpc.files.location import Location, PathLike
from lpc.files.s3 import presigned
from lpc.files.text import counted
from lpc.models import UNTRAINED_MODELS, model_class
from lpc.outputs.commentary import output_stems, read_comments
from lpc.outputs.playable import playable_copy
from lpc.outputs.review.folder import ReviewFolder
from lpc.outputs.review.page import Page
from lpc.outputs.summary import Problem, Result, first_few
from lpc.progress import progress
from lpc.records import Comment, Source, digest
from lpc.settings import CommentateSettings, SamplingSettings, resolve
from lpc.sources.file_names import SUBTITLE_SUFFIXES, title_of
from lpc.sources.recording import Recording
from lpc.sources.subtitles.script import read_script
from lpc.sources.timelines import named_match
from lpc.storage.receipts import subject_of
from lpc.storage.run import Run

NARRATOR = UNTRAINED_MODELS["events"]
MOST_STILLS = 600
LONGEST_SHARE_HOURS = 7 * 24  # S3's limit

# A source, the name of its system, and its lines or why it has none.
Tracks = Iterator[tuple[Source, str, list[Comment] | str]]


@dataclass(frozen=True)
class Reviewed(Result):
    index: str
    pages: int
    problems: list[Problem]
    notes: list[str]  # what is not on the pages, and why

    @property
    def exit_status(self) -> int:
        return super().exit_status if self.pages else 1

    def rows(self) -> Iterator[str]:
        yield from first_few([f"  note: {note}" for note in self.notes])
        yield from map(str, self.problems)
        if self.pages:
            yield f"To watch, edit and rate {counted(self.pages, 'source')}, open {self.index}"
        else:
            yield f"No page was made. Any earlier ones are still in {self.index}"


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
    """Each `run` is a trained model or a folder of subtitles. With none, the narrator speaks.

    `reference` is the name shown for the sources' own subtitles.
    """
    chosen, root = resolve(CommentateSettings, None, config, settings), Location.of(out)
    if chosen.voice:
        raise UsageError("review pages have no voice-over; use `lpc commentate --voice`")
    if share_hours is not None and (root.is_local or not 0 < share_hours <= LONGEST_SHARE_HOURS):
        raise UsageError(f"--share-hours is for an OUT on s3://, and at most {LONGEST_SHARE_HOURS}")
    sources = sources_to_commentate(source, chosen, Companions(video, offset, details, period))
    systems = _named(list(dict.fromkeys(Location.each(run))), reference)
    folder = ReviewFolder.claim(root, sources)
    tracks: dict[Source, dict[str, list[Comment]]] = {}
    absent = {item: list(systems) for item in sources}
    pages, problems, notes = 0, [], list[str]()
    with progress("review") as update:
        for system, place in systems.items():
            told = set()
            for item, name, said in _said(system, place, sources, chosen, root):
                told.add(item)
                if isinstance(said, str):
                    problems.append(Problem(item.path, said))
                else:
                    tracks.setdefault(item, {})[name] = said
                    absent[item].remove(system)
            notes += _lack(system, place, told, sources)
        if not tracks and not problems:
            causes = "; ".join(notes)
            raise UsageError(f"nothing in {source} has commentary: {causes}; give another --run")
        titles = output_stems(sources)
        for item in filter(tracks.__contains__, sources):
            page = Page(item, titles[item.key], tracks[item], absent[item], reference)
            try:
                folder.add(_with_media(page, root, chosen))
                pages += 1
            except Exception as error:  # one bad source must not cost the others their pages
                problems.append(Problem(item.path, cause_of(error)))
            update(pages / len(tracks), f"{pages} pages")

    def link(path: str) -> str:
        if share_hours:
            return presigned((root / path).path, round(share_hours * 3600))
        return quote(path)

    index = folder.write_pages(link)
    notes += _unpaired_subtitles(list(tracks), sources)
    return Reviewed(link(index.name) if share_hours else index.uri, pages, problems, notes)


def _named(places: list[Location], reference: str) -> dict[str, Location | None]:
    names = names_for(places, [reference])
    if absent := [place for place in places if not place.is_folder()]:
        raise UsageError(f"{absent[0]} is neither a run nor a folder of commentary")
    return dict(zip(names, places, strict=True)) or {NARRATOR: None}


def _said(
    system: str,
    place: Location | None,
    sources: list[Source],
    settings: CommentateSettings,
    out: Location,
) -> Tracks:
    if place and not is_run(place):
        for source, file in zip(sources, files_for(place, sources), strict=True):
            if file:
                yield source, _name_of(file, system), _read(file)
        return
    run = Run(place) if place else None
    kinds = model_class(run.read().plan.model if run else NARRATOR).kinds
    if suitable := [source for source in sources if source.kind in kinds]:
        logs = logs_by_video(sources, settings)
        commission = Commission(run, settings, answers=out / ANSWERS_FOLDER, logs=logs)
        for source, (comments, problem, *_) in commentaries(suitable, commission):
            yield source, system, str(problem) if comments is None else comments


def _name_of(file: Location, folder: str) -> str:
    """One folder may hold the lines of several models."""
    model = subject_of(file).system
    return f"{model} ({folder})" if model else folder


def _read(file: Location) -> list[Comment] | str:
    try:
        if detailed := detailed_form(file):
            return read_comments(detailed)
        return read_script(file, with_sounds=True) if file.read_bytes().strip() else []
    except LpcError as error:
        return str(error)


def _lack(
    system: str, place: Location | None, told: set[Source], sources: list[Source]
) -> Iterator[str]:
    videos = {source.video for source in told}
    if lacking := [s for s in sources if s not in told and s.path not in videos]:
        first, others = lacking[0], len(lacking) - 1
        lack = f"{system} has nothing for {first.name}" + f" and {others:,} more" * bool(others)
        if place and not is_run(place):
            yield f"{lack} (no file such as {stems_of(first)[0]}.srt)"
        else:
            yield f"{lack} (it does not commentate that kind of source)"


def _unpaired_subtitles(shown: list[Source], sources: list[Source]) -> Iterator[str]:
    """Those beside a log, such as one for each half, that no file's name ties to it."""
    paired = {source.subtitles for source in sources}
    logs = (s for s in shown if s.kind == "events" and not s.subtitles and s.offset is None)
    for folder in sorted({Location(log.path).parent for log in logs}):
        uses = Counter(map(title_of, files := folder.files()))
        for file in files:
            is_alone = file.suffix in SUBTITLE_SUFFIXES and uses[title_of(file)] == 1
            if is_alone and file.uri not in paired:
                yield (
                    f"{file} is not shown, since no log has its name; list it in a manifest with "
                    "its log and its `period`"
                )


def _with_media(page: Page, folder: Location, settings: CommentateSettings) -> Page:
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
    stills: list[tuple[float, Location]] = []
    for time, jpeg, _ in () if video else recording.frames():
        if time >= len(stills) * recording.duration / MOST_STILLS:
            stills.append((time, folder / "stills" / f"{digest(jpeg)}.jpg"))
            stills[-1][1].write_bytes(jpeg)
    return replace(page, stills=stills)
