"""Makes a timeline of what a program holds: a picture, timed pictures, or generic events."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from numbers import Real
from typing import Any

from PIL import Image

from lpc.commentary.timeline import Timeline
from lpc.errors import SourceError, UsageError
from lpc.files.text import lower_keys
from lpc.games.generic.reader import generic_match, parse_events
from lpc.records import Event, Frame
from lpc.settings import SamplingSettings
from lpc.sources.images import as_frame, to_jpeg
from lpc.sources.match import in_order, require_short

Gameplay = Image.Image | Iterable[tuple[float, Image.Image]] | Iterable[Mapping[str, Any]]
EXPECTED = "a PIL image, a list of (time, image), or a list of events as dicts"


def timeline_of(gameplay: Gameplay, sampling: SamplingSettings, is_live: bool) -> Timeline | None:
    """None for an empty list. What `is_live` is read as it comes, and must be in order of time."""
    if isinstance(gameplay, Image.Image):
        return Timeline(list(_frames([(0.0, gameplay)], sampling)), is_stills=True)
    if isinstance(gameplay, Mapping | bytes) or not isinstance(gameplay, Iterable):
        raise UsageError(f"a commentator takes {EXPECTED}, not a {type(gameplay).__name__}")
    items: Iterator[Any] = iter(gameplay)
    try:
        first = next(items)
    except StopIteration:
        return None
    items = chain([first], items)
    if isinstance(first, Mapping):
        if is_live:
            return Timeline.growing(generic_match([]), _events(items), generic_match)
        return Timeline(match=in_order(generic_match(list(_events(items)))))
    timed = map(_timed_picture, items)
    if is_live:
        return Timeline(_frames(timed, sampling), frames_at_once=1)
    return Timeline(_frames(sorted(timed, key=lambda pair: pair[0]), sampling))


def _events(items: Iterable[Any]) -> Iterator[Event]:
    def rows() -> Iterator[tuple[str, dict[str, Any]]]:
        for number, item in enumerate(items, 1):
            if not isinstance(item, Mapping):
                raise SourceError(f"event {number} is a {type(item).__name__}, and not a dict")
            # A table's empty cell is NaN, which must not become a player of that name.
            filled = {str(key): value for key, value in item.items() if not _is_nan(value)}
            if filled:
                yield f"event {number}", lower_keys(filled)

    periods = set()
    for event in parse_events(rows()):
        periods.add(str(event.attributes.get("period")))
        if len(periods) > 1:
            raise SourceError("the events are of several periods; give one period at a time")
        require_short(abs(event.clock))
        yield event


def _is_nan(value: Any) -> bool:
    return isinstance(value, float) and math.isnan(value)


def _timed_picture(item: Any) -> tuple[float, Image.Image]:
    match item:
        case (Real() as time, Image.Image() as picture):
            if not 0 <= float(time) < math.inf:
                raise UsageError(f"a picture's time must be seconds from the start, not {time}")
            return float(time), picture
    raise UsageError(f"a commentator takes {EXPECTED}, and this list has a {type(item).__name__}")


def _frames(
    timed: Iterable[tuple[float, Image.Image]], sampling: SamplingSettings
) -> Iterator[Frame]:
    """The first picture of each interval, at the rate and size that the model was trained on."""
    latest, interval = 0.0, None
    for time, picture in timed:
        if time < latest:
            raise UsageError(
                f"a picture at {time:g} s came after one at {latest:g} s; a stream of pictures "
                "must be in order of time"
            )
        latest = time
        if interval != (interval := int(time * sampling.fps)):
            yield Frame(time, to_jpeg(as_frame(picture, sampling.frame_size)))
