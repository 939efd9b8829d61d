"""Names the breaks in a clock that was not mended, since subtitles will not fit past them."""

import math

from av.container import InputContainer

from lpc.sources.video.clock import BACK_SECONDS

# A screen recorder writes no frames while nothing moves, but it does go on writing sound.
GAP_SECONDS, SILENT_GAP_SECONDS = 30.0, 600.0


class Breaks:
    """Times are on the container's clock, and messages on the player's."""

    def __init__(self, container: InputContainer, picture: int, origin: float) -> None:
        self.picture, self.origin = picture, origin
        self.sounds = [stream.index for stream in container.streams.audio]
        self.latest = [math.inf] * len(container.streams)  # infinite until a stream starts
        self.gaps: dict[int, tuple[float, float]] = {}  # the latest in each stream
        self.keyframe = -math.inf

    def at_gap(self, stream: int, end: float) -> str | None:
        self.gaps[stream] = self.latest[stream], end
        heard = [index for index in self.sounds if self.latest[index] < math.inf]
        if not self.gaps.keys() >= {self.picture, *heard}:
            return None
        starts, ends = zip(*(self.gaps[index] for index in (self.picture, *heard)), strict=True)
        if min(ends) - max(starts) <= (GAP_SECONDS if heard else SILENT_GAP_SECONDS):
            return None
        return (
            f"nothing is recorded from {max(starts) - self.origin:.1f} s to "
            f"{min(ends) - self.origin:.1f} s; if its clock jumps there, split it there"
        )

    def at_keyframe(self, time: float, reached: float) -> str | None:
        before, self.keyframe = self.keyframe, time
        if time < before - BACK_SECONDS:
            return (
                f"its clock goes back from {reached - self.origin:.1f} s to "
                f"{time - self.origin:.1f} s, so frames are lost; split it there"
            )
        return None
