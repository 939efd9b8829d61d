"""Gives one log its recording, its details and its offset, with no manifest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lpc.errors import UsageError
from lpc.files.location import Location, PathLike
from lpc.files.text import parse_seconds
from lpc.records import Source
from lpc.sources.discovery import discover

type Time = float | str


@dataclass(frozen=True)
class Companions:
    video: PathLike | None = None
    offset: Time | Sequence[Time] | None = None  # one for each period
    details: PathLike | None = None
    period: int | str | None = None

    def __bool__(self) -> bool:
        return any(value is not None for value in vars(self).values())

    @property
    def offsets(self) -> list[float]:
        given = self.offset if isinstance(self.offset, list | tuple) else [self.offset]
        try:
            times = [parse_seconds(str(time)) for time in given if time is not None]
        except ValueError as error:
            raise UsageError(f"--offset {error}") from error
        if times != sorted(set(times)) or not all(map(math.isfinite, times)):
            raise UsageError("give each period's --offset in order, with the first period's first")
        return times

    def attached_to(self, sources: list[Source], language: str) -> Source:
        """The one log among the sources, with these in place of what was found beside it."""
        logs = [source for source in sources if source.kind == "events"]
        if len(logs) != 1:
            flag = next(name for name, value in vars(self).items() if value is not None)
            raise UsageError(
                f"--{flag} is for one event log, and SOURCE has {len(logs)}; give the log itself, "
                "or list several in a manifest"
            )
        log = logs[0]
        if offsets := self.offsets:
            log = replace(log, offset=offsets[0], later_offsets=tuple(offsets[1:]))
        if self.period is not None:
            if not str(self.period).isdecimal():
                raise UsageError(f"--period {self.period!r} is not a whole number")
            log = replace(log, period=int(self.period))
        if self.details is not None:
            log = replace(log, details=_file(self.details, "details").uri)
        if self.video is not None:
            file = _file(self.video, "video")
            found = discover(file, language).sources[0]
            if found.kind != "video":
                raise UsageError(f"--video {file} is not a video")
            subtitles = found.subtitles or (None if log.video else log.subtitles)
            log = replace(log, video=file.uri, subtitles=subtitles)
        if log.offset is not None:  # subtitles would only serve to estimate it
            log = replace(log, subtitles=None)
        paths = filter(None, (log.path, log.details, log.subtitles, log.video))
        return replace(log, files={path: Location(path).info() for path in paths})


def _file(path: PathLike, flag: str) -> Location:
    if (file := Location.of(path)).info().kind != "file":
        raise UsageError(f"--{flag} {file} is not a file")
    return file
