"""Opens a video, finds its main stream, and reads its packets on the clock that a player uses."""

import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from lpc.errors import SourceError
from lpc.files.location import Location
from lpc.limits import PIXELS, RECORDING_SECONDS
from lpc.sources.video.breaks import GAP_SECONDS, Breaks
from lpc.sources.video.clock import Clock, can_break
from lpc.sources.video.fragments import FragmentClock, has_broken_fragments
from lpc.storage.content import BlockHashes, HashingReader

READ_SIZE = 1 << 20
# Formats that state their length. The rest only estimate it from the bit rate.
STATES_LENGTH = ("mov", "matroska", "avi", "flv")
CUT_OFF_SECONDS = 1.0
# Formats with an index, in which a seek lands where it should.
SEEKABLE = ("mov", "matroska")
OPTIONS = {
    "protocol_whitelist": "none",  # so that a playlist named like a video cannot fetch anything
    "merge_pmt_versions": "1",  # after a break, MPEG-TS may carry its streams under new ids
}
# A format ignores another's options, and the format is not known until the file is open.
warnings.filterwarnings("ignore", category=av.error.UnusedOptionWarning, module=__name__)


class Video:
    def __init__(self, container: InputContainer, in_broken_fragments: bool = False) -> None:
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.disposition & Disposition.attached_pic:
            raise SourceError("it has no video stream; was only the audio downloaded?")
        if stream.codec_context is None:
            raise SourceError("there is no decoder for its video codec; convert it to H.264")
        require_small(stream.codec_context.width, stream.codec_context.height)
        stream.codec_context.options = {"max_pixels": str(PIXELS)}  # its size can change
        self.container = container
        self.stream = stream
        self.origin = (container.start_time or 0) / av.time_base
        self.stated_length = (container.duration or 0) / av.time_base
        self.clock: Clock | None = None
        if can_break(container):
            self.clock = Clock(container, stream.index, self.origin)
        elif in_broken_fragments:
            self.clock = FragmentClock(container, stream.index, self.origin)
        else:  # in the others, it may count a jump
            _require_short(self.stated_length)
        self.tick = float(stream.time_base or 0)
        self.frame_length = float(1 / (stream.guessed_rate or Fraction(25)))
        self.start = 0.0 if stream.start_time is None else self.seconds(stream.start_time)
        self.end = 0.0  # of the frames read so far
        self.damage: str | None = None

    def seconds(self, timestamp: int) -> float:
        return round(timestamp * self.tick - self.origin, 6)

    @property
    def is_seekable(self) -> bool:
        has_index = self.container.format.name.startswith(SEEKABLE) and self.stated_length > 0
        return has_index and not self.clock

    def seek(self, seconds: float) -> None:
        """Back to a keyframe. Where a cut-off file has none, reading finds out where it ends."""
        if self.clock:  # the time of a packet depends on every break before it
            return
        with suppress(av.FFmpegError):
            self.container.seek(round((seconds + self.origin) / self.tick), stream=self.stream)

    def note_damage(self, cause: str | None) -> None:
        self.damage = self.damage or cause

    def stored_size(self, shorter_side: int) -> tuple[int, int]:
        """Width and height with square pixels, before any rotation."""
        context = self.stream.codec_context
        width = context.width * float(self.stream.sample_aspect_ratio or 1)
        return fit(width, context.height, shorter_side)

    def all_packets(self) -> Iterator[Any]:
        """Of every stream, on one unbroken clock. Ends quietly at damage, and notes it."""
        return self.clock.mended(self._demuxed()) if self.clock else self._demuxed()

    def _demuxed(self) -> Iterator[Any]:
        try:
            yield from (packet for packet in self.container.demux() if packet.size)
        except av.FFmpegError as error:
            self.note_damage(f"it cannot be read past {self.end:.1f} s ({error.strerror})")

    def packets(self) -> Iterator[Any]:
        """The main stream's packets."""
        reached = 0.0  # by any stream: the sound may outlast the picture
        main = self.stream.index
        breaks = Breaks(self.container, main, self.origin)
        ticks = [float(stream.time_base or 0) for stream in self.container.streams]
        latest = breaks.latest
        for packet in self.all_packets():
            index = packet.stream_index
            time = shown_at(packet) * ticks[index]
            end = time + (packet.duration or 0) * ticks[index]
            if end > reached:
                reached = end
            if time - latest[index] > GAP_SECONDS:
                self.note_damage(breaks.at_gap(index, time))
            latest[index] = time
            if index == main:
                if packet.is_keyframe and not packet.is_discard and packet.pts is not None:
                    self.note_damage(breaks.at_keyframe(time, self.end + self.origin))
                end += 0 if packet.duration else self.frame_length
                self.end = max(self.end, end - self.origin)
                _require_short(self.end)
                yield packet
        # A stated length may count from zero or from the first timestamp, and counts any jump.
        reached += max(0, -self.origin) + (self.clock.skipped if self.clock else 0)
        states_length = self.container.format.name.startswith(STATES_LENGTH)
        if states_length and self.stated_length - reached > CUT_OFF_SECONDS:
            self.damage = (
                f"it is cut off at {self.end:.1f} s of {self.stated_length:.1f} s; "
                "download it again"
            )


def shown_at(packet: Any, otherwise: int = 0) -> int:
    """In its stream's ticks. AVI gives only the time of decoding, and a raw stream neither."""
    stamp = packet.dts if packet.pts is None else packet.pts
    return otherwise if stamp is None else stamp


def _require_short(seconds: float) -> None:
    if seconds > RECORDING_SECONDS:
        raise SourceError(f"it lasts past the limit of {RECORDING_SECONDS // 3600} hours")


def require_small(width: int, height: int) -> None:
    if width * height > PIXELS:
        raise SourceError(f"its {width}x{height} pixels are past the limit of {PIXELS:,}")


def fit(width: float, height: float, shorter_side: int) -> tuple[int, int]:
    scale = min(1.0, shorter_side / max(1, min(width, height)))
    return max(1, round(width * scale)), max(1, round(height * scale))


@contextmanager
def open_video(file: Location, hashes: BlockHashes | None = None) -> Iterator[Video]:
    """`hashes` gains those of the blocks that are read."""
    with file.open_long() as stream:
        if stream.size() == 0:
            raise SourceError("the file is empty; download it again")
        reader = stream if hashes is None else HashingReader(stream, hashes)
        with _opened(reader) as container:
            if not has_broken_fragments(container):
                yield Video(container)
                return
        # In order of time, all of the picture after a restart would come before its sound.
        reader.seek(0)
        with _opened(reader, interleaved_read="0") as container:
            yield Video(container, in_broken_fragments=True)


def length_of(file: Location) -> float:
    """Of its picture, in seconds."""
    with open_video(file) as video:
        if video.is_seekable and video.stream.duration:
            return video.start + video.stream.duration * video.tick
        if video.is_seekable:  # the container's length may be that of a longer soundtrack
            video.seek(video.stated_length)
        deque(video.packets(), maxlen=0)
        return video.end or video.stated_length


def _opened(stream: Any, **options: str) -> InputContainer:
    try:
        return av.open(
            stream,
            "r",
            buffer_size=READ_SIZE,
            container_options=OPTIONS | options,
        )
    except (av.FFmpegError, OSError) as error:
        if "AWS Error" in str(error):  # the store's fault, not the file's
            raise
        raise SourceError(
            "it is not a video, or it is cut off before its index; download it again "
            f"({error.strerror or error})"
        ) from error
