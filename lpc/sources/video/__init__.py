"""Video files to sampled frames, streamed: memory does not grow with a video's length."""

from collections.abc import Iterator

from PIL import Image

from lpc.errors import SourceError
from lpc.settings import SamplingSettings
from lpc.sources.video import decord_decoder, pyav_decoder
from lpc.sources.video.container import Video
from lpc.sources.video.selection import Sampler, held_on_grid
from lpc.storage.location import Location

# A picture that starts a moment after the sound still has a frame at zero.
LEAD_IN_SECONDS = 0.2


def sample_frames(
    file: Location, video: Video, settings: SamplingSettings, threads: int = 1
) -> Iterator[tuple[float, Image.Image]]:
    """Upright frames with their times, in order."""
    start = video.start if 0 < video.start < LEAD_IN_SECONDS else 0.0
    sampler = Sampler(settings.fps, settings.sampling == "exact", start)
    if settings.decoder == "decord":
        frames = decord_decoder.sample(file, video, sampler, settings.frame_size, threads)
    else:
        frames = pyav_decoder.sample(video, sampler, settings.frame_size, threads)
    if sampler.exact:
        frames = held_on_grid(frames, sampler, lambda: video.end)
    first = next(frames, None)
    if first is None:
        raise SourceError(f"no frame can be decoded: {video.damage or 'its video stream is empty'}")
    yield first
    yield from frames
