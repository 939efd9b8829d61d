"""One view of every kind of source that has pictures or speech: its lines, and its frames."""

from collections.abc import Callable, Iterator

from PIL import Image

from lpc.errors import SourceError
from lpc.files.location import Location
from lpc.records import Frame, Line, Sound, Source
from lpc.settings import SamplingSettings
from lpc.sources import images
from lpc.sources.isolation import isolated
from lpc.sources.subtitles import read_lines
from lpc.sources.subtitles.track import track_lines
from lpc.sources.video import sample_frames
from lpc.sources.video.container import open_video
from lpc.sources.video.sound import stretches
from lpc.storage.content import BlockHashes

Pictures = Iterator[tuple[float, Image.Image]]


class Recording:
    """`duration` is an estimate, and `damage` unknown, until the frames have been read."""

    def __init__(self, source: Source, settings: SamplingSettings, threads: int = 1) -> None:
        self.source = source
        self.location = Location(source.path)
        self.settings = settings
        self.threads = threads
        self.duration = 0.0
        self.damage: str | None = None
        self.hashes: BlockHashes = {}  # of a video whose checksum an ingest has yet to learn

    def lines(self, language: str) -> list[Line]:
        if self.source.subtitles is None:
            inside = self._isolated(track_lines, language) if self.source.kind == "video" else ()
            return [line for lines in inside for line in lines]
        if self.source.kind == "images":  # each picture stands for one second
            listed = enumerate(images.captioned_images(Location(self.source.subtitles)))
            return [Line(index, index + 1, text) for index, (_, text) in listed if text]
        lines = read_lines(Location(self.source.subtitles))
        self.duration = lines[-1].end if lines else 0.0
        return lines

    def sound(self, track: int) -> Iterator[Sound]:
        return self._isolated(stretches, track)

    def _isolated[A, T](self, read: Callable[[Location, A], Iterator[T]], choice: A) -> Iterator[T]:
        return isolated(read, self.location, choice, patience=self.settings.stall_seconds)

    def frames(self) -> Iterator[Frame]:
        if self.source.kind == "subtitles":
            return
        steps = isolated(Recording.decode, self, patience=self.settings.stall_seconds)
        for frame, self.duration, self.damage, self.hashes in steps:
            if frame:
                yield frame

    def decode(self) -> Iterator[tuple[Frame | None, float, str | None, BlockHashes]]:
        """In this process: each frame, with the duration and damage as then known."""
        for time, picture in self._video() if self.source.kind == "video" else self._stills():
            yield Frame(time, images.to_jpeg(picture)), self.duration, self.damage, {}
        yield None, self.duration, self.damage, self.hashes

    def _video(self) -> Pictures:
        is_unnamed = self.source.source_id and not self.source.checksum
        with open_video(self.location, self.hashes if is_unnamed else None) as video:
            self.duration = video.stated_length
            segment = self.source.segment
            yield from sample_frames(self.location, video, self.settings, self.threads, segment)
            self.duration, self.damage = round(video.end, 6), video.damage

    def _stills(self) -> Pictures:
        timed = self._timed_files()
        unreadable = []
        self.duration = timed[-1][0] + 1 if timed else 0.0
        for time, file in timed:
            try:
                yield time, images.read_image(file, self.settings.frame_size)
            except SourceError as error:
                unreadable.append(f"{file.name}: {error}")
        if unreadable:
            self.damage = (
                f"{len(unreadable)} of {len(timed)} images cannot be used, "
                f"the first being {unreadable[0]}"
            )
        if len(unreadable) == len(timed):
            raise SourceError(self.damage or "the folder has no images")

    def _timed_files(self) -> list[tuple[float, Location]]:
        if self.source.kind == "frames":
            numbered = reversed(images.numbered_frames(self.location))
            first_of_slot = {int(time * self.settings.fps): (time, f) for time, f in numbered}
            return sorted(first_of_slot.values())
        if self.source.subtitles is None:
            files = images.image_files(self.location)
        else:
            files = [file for file, _ in images.captioned_images(Location(self.source.subtitles))]
        return [(float(index), file) for index, file in enumerate(files)]
