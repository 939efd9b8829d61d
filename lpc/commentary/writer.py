"""What every model is to the commentary: given moments, it offers lines."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from lpc.commentary.answers import Answers
from lpc.commentary.moments import Increment, beat_moments, frame_moments
from lpc.commentary.timeline import Timeline
from lpc.games.mentions import Glossary
from lpc.records import Comment
from lpc.settings import CommentateSettings, SamplingSettings, Settings

Spec = dict[str, Any]  # what a model took from its training data, as JSON


class Candidate(NamedTuple):
    """A line that could be said."""

    text: str
    # What it rests on. Without this, the guard looks for evidence in the log, or drops the line.
    evidence: list[dict[str, Any]] | None = None
    clock: float | None = None  # for a window's lines: the game time of this one
    draft: int = 0  # which of the writer's attempts it is from
    # For one event's lines: the writer finds that it tells the event, in words that no list has.
    tells_event: bool = False
    by: str | None = None  # who wrote it, if not its writer
    speaker: str | None = None  # which of two casters says it


@dataclass
class Context:
    """One commentary in progress. Pacing keeps `said` and `now` up to date."""

    timeline: Timeline
    settings: CommentateSettings
    answers: Answers = field(default_factory=Answers)  # of a language model
    said: deque[Comment] = field(default_factory=deque)  # in the last minutes, oldest first
    now: float = 0.0  # when the next line would start
    told: set[int] = field(default_factory=set)  # major events that need no more words, by `id`
    _kept: dict[Any, Any] = field(default_factory=dict)

    def keep[T](self, make: Callable[..., T], *arguments: Any) -> T:
        """What a writer remembers between batches: `make(*arguments)`, called only once."""
        if make not in self._kept:
            self._kept[make] = make(*arguments)
        kept: T = self._kept[make]
        return kept


class NoSettings(Settings):
    stage = "train"


class Writer(ABC):
    """It opens no file, and leaves the truth to the guard and the timing to pacing."""

    Settings: ClassVar[type[Settings]] = NoSettings
    kinds: ClassVar[tuple[str, ...]]  # the kinds of source that it can commentate
    needs: ClassVar[str] = "sources of its kind"  # what it is trained or scored on, in words
    by: ClassVar[str] = "model"
    asks_language_model: ClassVar[bool] = False  # so it takes a writer, a persona and a language

    glossary = Glossary()  # for the guard: what it learned of names, and of how events are told
    writes_capitals = True  # one that learned from automatic captions may not

    def __init__(self, settings: Any = None, spec: Spec | None = None) -> None:
        super().__init__()
        self.settings: Any = settings or self.Settings()
        self.spec = spec or {}

    @classmethod
    def pretrained(cls, spec: Spec) -> list[dict[str, str]]:
        """The name and revision of each model that it loads. Their sizes decide its GPU share."""
        return []

    @classmethod
    def downloads(cls, spec: Spec, settings: CommentateSettings) -> list[dict[str, str]]:
        """The same, for a writer whose language model the settings choose."""
        return cls.pretrained(spec)

    @classmethod
    def around(cls, other: Any) -> Writer:
        """Itself, with whatever it can use of the model that it stands in for."""
        raise NotImplementedError

    @property
    def sampling(self) -> SamplingSettings:
        """How many frames it wants, and how large."""
        return SamplingSettings(**self.spec.get("sampling", {}))

    def find_moments(self, timeline: Timeline) -> Iterator[Increment[Any]]:
        """By default, the beats of the game's story for a log, and otherwise each frame."""
        return beat_moments(timeline) if "events" in self.kinds else frame_moments(timeline)

    @abstractmethod
    def write(self, moments: list[Any], context: Context) -> Iterable[Iterable[Candidate]]:
        """For each moment, what could be said, best first. That may be nothing.

        A moment's candidates may be a generator. It runs only if there is time to speak, and
        `context` then has every line before it.
        """
