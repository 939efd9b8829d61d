"""Video files to sampled frames, streamed: memory does not grow with a video's length."""

import math
from collections.abc import Iterator
from dataclasses import replace

from PIL import Image

from lpc.errors import SourceError
from lpc.files.location import Location
from lpc.records import WHOLE, Segment
from lpc.settings import SamplingSettings
from lpc.sources.video import decord_decoder, pyav_decoder
from lpc.sources.video.container import Video
from lpc.sources.video.selection import Sampler, held_on_grid

# A picture that starts a moment after the sound still has a frame at zero.
LEAD_IN_SECONDS = 0.2
# Read before a segment, and decoded only if needed: not every keyframe is a whole picture.
RUN_UP_SECONDS = 20


def sample_frames(
    file: Location,
    video: Video,
    settings: SamplingSettings,
    threads: int = 1,
    segment: Segment = WHOLE,
) -> Iterator[tuple[float, Image.Image]]:
    """Upright frames with their times, in order. A video's segments add up to the whole."""
    start = video.start if 0 < video.start < LEAD_IN_SECONDS else 0.0
    sampler = Sampler(settings.fps, settings.sampling == "exact", start)
    if settings.decoder == "decord" or not video.is_seekable:
        if segment.number:
            return
        segment = WHOLE
    sampler = _narrowed(sampler, segment, video.stated_length)
    if sampler.first >= sampler.stop:
        return
    if (seconds := sampler.first / sampler.fps - RUN_UP_SECONDS) > 0:
        video.seek(seconds)
    if settings.decoder == "decord":
        frames = decord_decoder.sample(file, video, sampler, settings.frame_size, threads)
    else:
        frames = pyav_decoder.sample(video, sampler, settings.frame_size, threads)
    if sampler.exact:
        frames = held_on_grid(frames, sampler, lambda: video.end)
    if first := next(frames, None):
        yield first
        yield from frames
    elif segment == WHOLE:
        raise SourceError(no_frames(video.damage))


def no_frames(damage: str | None) -> str:
    return f"no frame can be decoded: {damage or 'its video stream is empty'}"


def _narrowed(sampler: Sampler, segment: Segment, length: float) -> Sampler:
    number, total = segment
    first, stop = (int(length * sampler.fps * n / total) for n in (number, number + 1))
    # A video can be longer than it says, so the last segment has no end.
    return replace(sampler, first=first, stop=stop if number + 1 < total else math.inf)
