"""When a language model writes: every few seconds, for as long as the picture changes.

Neither the pace nor anything that was said has a part in it, so the same video always asks the
same questions, and their answers can be kept.
"""

import io
import math
from collections.abc import Iterator

from PIL import Image, ImageChops

from lpc.commentary.moments import Increment, SceneMoment, frame_moments
from lpc.commentary.timeline import Timeline
from lpc.records import Frame

# About what a line of ten words takes, with its rest, at the default pace.
GAP_SECONDS = 5
PATIENCE_SECONDS = 1
LEAST_ROOM_SECONDS = 1.5
# A picture has changed when this share of its thumbnail differs by this much, out of 255.
THUMBNAIL, CHANGED_SHARE, CHANGED_LEVEL = (64, 36), 0.03, 12
# After this long, a smaller change will do, such as an item that has moved in a menu.
QUIET_SECONDS, STIRRED_SHARE = 10, 0.002


def scene_moments(timeline: Timeline) -> Iterator[Increment[SceneMoment]]:
    last: SceneMoment | None = None
    for offered, until, lasts_until in frame_moments(timeline):
        chosen = []
        for moment in offered:
            if last and round(moment.time - last.time) < GAP_SECONDS:
                continue
            if until == math.inf and moment.time + LEAST_ROOM_SECONDS > lasts_until:
                break
            scene = SceneMoment(
                time=moment.time,
                patience=max(moment.patience, PATIENCE_SECONDS),
                events=timeline.events_during(max(0, moment.time - GAP_SECONDS), moment.time),
                frames=moment.frames,
                earlier=last.picture if last and not timeline.is_stills else None,
            )
            if not last or scene.events or _has_changed(last, scene):
                chosen.append(last := scene)
        yield Increment(chosen, until, lasts_until)


def _has_changed(last: SceneMoment, now: SceneMoment) -> bool:
    difference = ImageChops.difference(_thumbnail(last.picture), _thumbnail(now.picture))
    share = sum(difference.convert("L").histogram()[CHANGED_LEVEL:]) / math.prod(THUMBNAIL)
    return share >= (STIRRED_SHARE if now.time - last.time >= QUIET_SECONDS else CHANGED_SHARE)


def _thumbnail(frame: Frame) -> Image.Image:
    image = Image.open(io.BytesIO(frame.image))
    image.draft("RGB", THUMBNAIL)
    return image.convert("RGB").resize(THUMBNAIL, Image.Resampling.BOX)
