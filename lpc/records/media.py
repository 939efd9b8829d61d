"""What lies on a recording's clock: frames, sound, people's lines and lpc's comments."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from typing import Any, NamedTuple


class Frame(NamedTuple):
    time: float
    image: bytes  # JPEG
    embedding: Any = None  # the image encoder's vector, if a dataset holds it


SPEECH_RATE = 16_000


class Sound(NamedTuple):
    start: float
    samples: bytes  # mono, 16 bits, at SPEECH_RATE


class Line(NamedTuple):
    start: float
    end: float
    text: str


# Who speaks, where there are two: one calls the play, and one explains it.
CASTER, ANALYST = "Caster", "Analyst"


class Chapter(NamedTuple):
    start: float
    title: str


@dataclass(frozen=True)
class Comment:
    """A line of generated commentary, and what it rests on."""

    start: float
    end: float
    text: str
    evidence: list[dict[str, Any]] = field(default_factory=list)
    by: str = "model"  # or "narrator"
    # The game time that it is about, where that is known. It may be spoken a little later.
    clock: float | None = field(default=None, compare=False, repr=False)
    speaker: str | None = None  # only where there are two


@dataclass(frozen=True)
class Usage:
    """What was asked of a language model."""

    requests: int = 0
    cached: int = 0  # answers that were known, and cost no request
    prompt_tokens: int = 0
    completion_tokens: int = 0

    def __add__(self, other: Usage) -> Usage:
        return Usage(*map(sum, zip(astuple(self), astuple(other), strict=True)))


class Commentary(NamedTuple):
    """What came of commentating one source."""

    comments: list[Comment] | None  # None if it failed
    problem: str | None = None  # why it failed, or why part of it has no comments
    usage: Usage = Usage()
    chapters: Sequence[Chapter] = ()  # of a match
    end: float = 0.0  # of the last chapter
