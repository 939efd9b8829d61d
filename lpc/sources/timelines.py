"""Makes a timeline of a source's files, or of its rows in a dataset."""

import math
from collections.abc import Iterator

from lpc.commentary.timeline import Timeline
from lpc.errors import SourceError, cause_of
from lpc.files.location import Location
from lpc.progress import note
from lpc.records import Frame, Line, Match, Source, SourceRow
from lpc.settings import CommentateSettings, SamplingSettings
from lpc.sources.file_names import IMAGE_SUFFIXES, stem
from lpc.sources.match import load_match
from lpc.sources.names import misspellings, read_names, renamed
from lpc.storage.dataset import Dataset
from lpc.storage.matches import read_match
from lpc.storage.tables import embeddings, lines_in

SAME_LENGTH_SECONDS = 15


def open_timeline(
    source: Source,
    settings: CommentateSettings,
    sampling: SamplingSettings,
    threads: int = 1,
    log: Source | None = None,
) -> Timeline:
    """A log's video is decoded only if something reads the timeline's frames.

    `log` is that of a video, whose events then come with its frames.
    """
    # One image file is decoded as a video, but has no length for a line to fit in.
    is_stills = source.kind == "images" or Location(source.path).suffix in IMAGE_SUFFIXES
    timeline = Timeline(game=source.game, title=stem(Location(source.path)), is_stills=is_stills)

    def frames(pictures: Source) -> Iterator[Frame]:
        from lpc.sources.recording import Recording  # here, since it imports av

        decoding = sampling.model_copy(update={"decoder": settings.decoder})
        recording = Recording(pictures, decoding, threads)
        yield from recording.frames()
        timeline.damage = recording.damage
        if not timeline.is_stills:
            timeline.duration = recording.duration

    if source.kind != "events":
        timeline.frames = frames(source)
        if log:
            try:
                timeline.match, _ = named_match(log, settings)
            except NoOffsetError as error:
                note(f"{log.path} is left out, since {error}")
        return timeline
    timeline.match, lines = named_match(source, settings)
    timeline.lines = lines or ()
    if source.video:
        timeline.frames = frames(Source("video", source.video, source.video))
        timeline.duration = _length_of(source.video)
        if source.offset is not None:
            _check_offsets(source, timeline.match, timeline.duration)
    return timeline


class NoOffsetError(SourceError):
    """Nothing shows where a game starts in its recording."""


def named_match(log: Source, settings: CommentateSettings) -> tuple[Match, list[Line] | None]:
    match, lines = load_match(log, settings.data_dragon, language=settings.language)
    if log.video and log.offset is None and lines is None:
        _require_game_alone(log.video, match)
    table = read_names(settings.names)
    for doubt in misspellings(match, table):
        note(doubt)
    return renamed(match, table), lines


def _require_game_alone(video: str, match: Match) -> None:
    """Only a recording of the game and nothing else can do without an offset."""
    name = Location(video).name
    if match.restarts or abs(_length_of(video) - match.end) > SAME_LENGTH_SECONDS:
        raise NoOffsetError(
            f"it needs an offset: the time in {name} at which the game's clock is at zero. Give "
            "--offset, such as --offset 1:23 or --offset 0, or the `offset` in a manifest"
        )
    note(f"{name} is as long as its game, so they are taken to start together; or give --offset")


def _length_of(video: str) -> float:
    from lpc.sources.video.container import length_of  # here, since it imports av

    try:
        return length_of(Location(video))
    except (SourceError, OSError) as error:  # as in ingest, a bad video does not fail its log
        note(f"the cast is not cut to {video}, since {cause_of(error)}")
        return math.inf


def _check_offsets(log: Source, match: Match, duration: float) -> None:
    if not (match.timing.recorded(0) < duration and match.timing.recorded(match.end) >= 0):
        raise NoOffsetError(
            f"at an offset of {log.offset:g} s, none of the game is in its video. The offset is "
            "negative if the recording began after the game"
        )
    # A recording has an interval where a log has none.
    restarts = match.restarts[len(log.later_offsets) :]
    if any(0 < match.timing.recorded(restart) < duration for restart in restarts):
        raise NoOffsetError(
            "its clock restarts each period, and its video goes on past the end of one. Repeat "
            "--offset for each period's start in the video, or cast one with --period"
        )


def stored_timeline(dataset: Dataset, source: SourceRow) -> Timeline:
    """Its frames come with their embeddings. A match's lines are those paired with its play."""
    if source.kind == "events":
        match, windows = read_match(dataset, source)
        lines = [
            Line(at := match.timing.recorded(start), at + end - start, text)
            for window in windows
            for start, end, text in window.lines or []
        ]
        return Timeline(match=match, lines=lines)

    def frames() -> Iterator[Frame]:
        for rows in dataset.stream("frames", source, ["time", "image", "embedding"]):
            columns = rows["time"].to_pylist(), rows["image"].to_pylist(), embeddings(rows)
            yield from map(Frame, *columns, strict=True)

    spoken = lines_in(dataset.read("lines", source, list(Line._fields))) if source.lines else ()
    timeline = Timeline(frames() if source.frames else (), lines=spoken, game=source.game)
    timeline.is_stills = source.kind == "images"
    if not timeline.is_stills:
        timeline.duration = source.duration
    return timeline
