"""Makes a timeline of a source's files, or of its rows in a dataset."""

from collections.abc import Iterator

from lpc.commentary.timeline import Timeline
from lpc.files.location import Location
from lpc.records import Frame, Line, Source, SourceRow
from lpc.settings import CommentateSettings, SamplingSettings
from lpc.sources.file_names import IMAGE_SUFFIXES, stem
from lpc.sources.match import load_match
from lpc.storage.dataset import Dataset
from lpc.storage.matches import read_match
from lpc.storage.tables import embeddings, lines_in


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
            timeline.match, _ = load_match(log, settings.data_dragon, language=settings.language)
        return timeline
    timeline.match, lines = load_match(source, settings.data_dragon, language=settings.language)
    timeline.lines = lines or ()
    if source.video:
        timeline.frames = frames(Source("video", source.video, source.video))
    return timeline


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
