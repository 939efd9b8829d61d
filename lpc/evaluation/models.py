"""Evaluates systems: has each commentate, with a model's ablations, and passes the lines on."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile, tee
from typing import Any, Protocol, runtime_checkable

from lpc.commentary.moments import Increment, Moment
from lpc.commentary.narrator import Narrator
from lpc.commentary.pacing import speaking_seconds
from lpc.commentary.stream import stream_comments
from lpc.commentary.timeline import Timeline
from lpc.commentary.writer import Candidate, Context, Writer
from lpc.errors import UsageError
from lpc.evaluation.judge import Judge
from lpc.evaluation.scores import MODEL, Commentate, Evaluation
from lpc.models.trainable import Trainable
from lpc.progress import Update
from lpc.records import Comment, Match, SourceRow, Window
from lpc.settings import CommentateSettings, EvaluateSettings
from lpc.storage.dataset import Dataset


@runtime_checkable
class WindowModel(Protocol):
    """A model of whole windows. Named by its shape, so that scoring the narrator needs no torch."""

    @property
    def window_seconds(self) -> float: ...

    def negative_log_likelihood(
        self, match: Match, windows: list[Window], inputs: list[Window]
    ) -> list[float]: ...


def evaluate_model(
    model: Writer, dataset: Dataset, sources: list[SourceRow], update: Update = lambda *_: None
) -> Evaluation:
    return evaluate_systems({MODEL: model}, dataset, sources, EvaluateSettings(), None, update)


def evaluate_systems(
    systems: Mapping[str, Writer | Commentate],
    dataset: Dataset,
    sources: list[SourceRow],
    settings: EvaluateSettings,
    judge: Judge | None,
    update: Update,
) -> Evaluation:
    """The sources are all logs, or all have frames. A model alone also gets its ablations."""
    speaking = CommentateSettings(words=settings.words)
    alone = next(iter(systems.values())) if len(systems) == 1 else None
    lines = {
        name: _commentating(system, speaking) if isinstance(system, Writer) else system
        for name, system in systems.items()
    }
    if sources[0].kind != "events":
        from lpc.evaluation import frames  # here, since it imports torch

        if isinstance(alone, frames.FrameWriter):
            most = alone.settings.scored_frames
            return frames.evaluate_descriptions(alone, dataset, sources, update, most)
        if isinstance(alone, frames.FrameRetriever):
            return frames.evaluate_queries(alone, dataset, sources, update)
        return frames.evaluate_lines(dataset, sources, lines, update)

    from lpc.evaluation.events import Options, evaluate_lines

    ablations, likelihood = {}, None
    if isinstance(alone, Writer) and isinstance(alone, Trainable):
        drafts = _Drafts(alone)
        lines = dict.fromkeys(systems, _commentating(drafts, speaking))
        unguarded = _commentating(drafts, speaking.model_copy(update={"guard": False}))
        ablations = {"unguarded": unguarded, "first_draft": drafts.first_draft}
    if isinstance(alone, WindowModel):
        if dataset.settings["window"] != (window := alone.window_seconds):
            raise UsageError(f"the run learned windows of {window:g} s; ingest with that --window")
        likelihood = alone.negative_log_likelihood
    narrators = [name for name in systems if getattr(systems[name], "by", None) == Narrator.by]
    options = Options(ablations, likelihood, settings.words, judge, settings.judge_pairs, narrators)
    return evaluate_lines(dataset, sources, lines, update, options)


def validation_scores(model: Any, dataset: Dataset, sources: list[SourceRow]) -> dict[str, float]:
    """For a model's last choices in training. One that retrieves lines is scored on that alone."""
    from lpc.evaluation import frames

    if isinstance(model, frames.FrameWriter):
        most = model.settings.compared_frames
        scored = frames.evaluate_descriptions(model, dataset, sources, lambda *_: None, most)
    elif isinstance(model, frames.FrameRetriever):
        scored = frames.evaluate_queries(model, dataset, sources, lambda *_: None)
    else:
        scored = evaluate_model(model, dataset, sources)
    return {metric: estimate.value for metric, estimate in scored.model.items()}


def _commentating(writer: Writer, settings: CommentateSettings) -> Commentate:
    return lambda _, timeline: list(stream_comments(writer, timeline, settings))


class _Drafts(Writer):
    """Has a model write each moment of a match once, however often it is asked."""

    def __init__(self, model: Writer) -> None:
        self.model, self.glossary = model, model.glossary
        self.writes_capitals = model.writes_capitals
        self.timeline = Timeline()
        self.moments: list[Increment[Any]] = []
        self.written: dict[int, Iterator[Candidate]] = {}  # by the `id` of the moment

    def find_moments(self, timeline: Timeline) -> Iterator[Increment[Any]]:
        if timeline is not self.timeline:
            self.timeline, self.written = timeline, {}
            self.moments = list(self.model.find_moments(timeline))
        return iter(self.moments)

    def write(self, moments: list[Moment], context: Context) -> Iterable[Iterator[Candidate]]:
        if id(moments[0]) not in self.written:
            replayable = (tee(lines, 1)[0] for lines in self.model.write(moments, context))
            self.written |= zip(map(id, moments), replayable, strict=True)
        return [copy.copy(self.written[id(moment)]) for moment in moments]

    def first_draft(self, source: SourceRow, timeline: Timeline) -> Iterator[Comment]:
        """All that the model wrote first, with no guard, no choice among drafts and no pacing."""
        settings = CommentateSettings()
        for moment in (moment for moments in self.moments for moment in moments.items):
            lines = copy.copy(self.written[id(moment)])
            for line in takewhile(lambda line: line.draft < settings.candidates, lines):
                if line.draft == 0:
                    at = (
                        moment.time
                        if line.clock is None
                        else timeline.log.timing.recorded(line.clock)
                    )
                    yield Comment(at, at + speaking_seconds(line.text, settings), line.text)
                    if line.clock is None:  # a moment that is not a window has one line
                        break
