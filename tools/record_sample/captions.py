"""Turns what the game reports about a scene into subtitles."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from phrases import OPENERS, REMARKS

PAUSE_SECONDS = 0.2


@dataclass(frozen=True)
class Cue:
    """A sentence and the seconds between which it is shown."""

    start: float
    end: float
    text: str


def describe(
    kind: str, views: Sequence[Sequence[str]], start: float, end: float, rng: random.Random
) -> list[Cue]:
    """Caption a scene, given the nodes in view in each of its frames."""
    late_views = views[len(views) // 2 :]
    remarks = [
        sentence
        for sight, sentences in REMARKS[kind].items()
        if _is_often_in_view(sight, late_views)
        for sentence in sentences
    ]
    opener, other_opener = rng.sample(OPENERS[kind], 2)
    remark = rng.choice(remarks) if remarks else other_opener
    middle = (start + end) / 2
    return [
        Cue(start + PAUSE_SECONDS, middle - PAUSE_SECONDS, opener),
        Cue(middle, end - PAUSE_SECONDS, remark),
    ]


def to_srt(cues: Sequence[Cue]) -> str:
    """Format cues as a SubRip file."""
    return "\n".join(
        f"{number}\n{_timestamp(cue.start)} --> {_timestamp(cue.end)}\n{cue.text}\n"
        for number, cue in enumerate(cues, 1)
    )


def _is_often_in_view(sight: str, views: Sequence[Sequence[str]]) -> bool:
    return sum(any(sight in node for node in view) for view in views) >= len(views) / 3


def _timestamp(seconds: float) -> str:
    whole, millis = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02},{millis:03}"
