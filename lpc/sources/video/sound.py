"""A video's sound, as stretches that a speech model can take one at a time."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from lpc.errors import SourceError
from lpc.files.location import Location
from lpc.records import SPEECH_RATE, Sound
from lpc.sources.video.container import Video, open_video

STRETCH_SECONDS = 120
# A stretch ends at the quietest tenth of a second near its end, so that no word is cut.
CUT_WITHIN_SECONDS = 10
# Timestamps that jump by more than this are a gap in the recording, not rounding.
GAP_SECONDS = 0.3

Samples = NDArray[np.int16]


class Resampler:
    """One audio stream's packets to samples in one form, each run with the container's time."""

    def __init__(self, sample_format: str, layout: str, rate: int) -> None:
        self.wanted, self.time = (sample_format, layout, rate), 0.0
        self.given: object = None

    def __call__(self, packet: Any) -> Iterator[tuple[float, Any]]:
        frames = []
        with suppress(av.FFmpegError):  # a damaged packet is a gap
            frames = packet.decode()
        for frame in frames:
            self.time = self.time if frame.time is None else frame.time
            # A stream can change its rate or its channels, as at an advert.
            if self.given != (given := (frame.format.name, frame.layout.name, frame.rate)):
                self.given, self.resampler = given, av.AudioResampler(*self.wanted)
            for resampled in self.resampler.resample(frame):
                yield self.time, resampled.to_ndarray()
                self.time += resampled.samples / resampled.rate


def stretches(file: Location, track: int) -> Iterator[Sound]:
    """Mono, on the player's clock. Tracks count from 1. A silent film gives nothing."""
    with open_video(file) as video:
        start, held, count = 0.0, list[Samples](), 0
        for time, samples in _samples(video, track):
            if count and abs(time - start - count / SPEECH_RATE) > GAP_SECONDS:
                yield Sound(start, np.concatenate(held).tobytes())
                held, count = [], 0
            start = start if count else time
            held.append(samples)
            if (count := count + len(samples)) >= STRETCH_SECONDS * SPEECH_RATE:
                whole = np.concatenate(held)
                cut = _quietest(whole)
                yield Sound(start, whole[:cut].tobytes())
                start, held, count = start + cut / SPEECH_RATE, [whole[cut:]], count - cut
        if count:
            yield Sound(start, np.concatenate(held).tobytes())


def _samples(video: Video, track: int) -> Iterator[tuple[float, Samples]]:
    tracks = video.container.streams.audio
    if not tracks:
        return
    if track > len(tracks):
        raise SourceError(f"it has no audio track {track}, only {len(tracks)}")
    if (stream := tracks[track - 1]).codec_context is None:
        raise SourceError(f"there is no decoder for its audio track {track}")
    resampler = Resampler("s16", "mono", SPEECH_RATE)
    for packet in video.all_packets():
        if packet.stream_index == stream.index:
            yield from ((time - video.origin, channels[0]) for time, channels in resampler(packet))


def _quietest(samples: Samples) -> int:
    step = SPEECH_RATE // 10
    ending = samples[-CUT_WITHIN_SECONDS * SPEECH_RATE :].astype(np.float32).reshape(-1, step)
    return len(samples) - ending.size + int(np.square(ending).sum(1).argmin()) * step + step // 2
