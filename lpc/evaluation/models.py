"""Evaluates one of lpc's models: has it commentate, with its ablations, and passes the lines on."""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol, runtime_checkable

from lpc.commentary.moments import Increment, WindowMoment
from lpc.commentary.narrator import Narrator
from lpc.commentary.stream import stream_comments
from lpc.commentary.timeline import Timeline
from lpc.commentary.writer import Candidate, Context, Writer
from lpc.errors import UsageError
from lpc.evaluation.scores import Evaluation
from lpc.progress import Update
from lpc.records import Comment, Match, SourceRow, Window
from lpc.settings import CommentateSettings
from lpc.storage.dataset import Dataset


@runtime_checkable
class WindowModel(Protocol):
    """A trained event model. Named by its shape, so that scoring the narrator needs no torch."""

    @property
    def window_seconds(self) -> float: ...

    def negative_log_likelihood(
        self, match: Match, windows: list[Window], inputs: list[Window]
    ) -> list[float]: ...


def evaluate_model(
    model: Writer, dataset: Dataset, sources: list[SourceRow], update: Update = lambda *_: None
) -> Evaluation:
    def commentate(timeline: Timeline) -> list[Comment]:
        return _comments(model, timeline)

    if "events" not in model.kinds:
        from lpc.evaluation import frames  # here, since it imports torch

        if isinstance(model, frames.FrameWriter):
            return frames.evaluate_descriptions(model, dataset, sources, update)
        if isinstance(model, frames.FrameRetriever):
            return frames.evaluate_queries(model, dataset, sources, update)
        return frames.evaluate_lines(dataset, sources, commentate, update)

    from lpc.evaluation.events import evaluate_lines

    def systems(timeline: Timeline) -> dict[str, list[Comment]]:
        if isinstance(model, WindowModel):
            return _with_ablations(model, timeline)
        names = ["model", "narrator"] if type(model) is Narrator else ["model"]
        return dict.fromkeys(names, commentate(timeline))

    if not isinstance(model, WindowModel):
        return evaluate_lines(dataset, sources, systems, update)
    if dataset.settings["window"] != (window := model.window_seconds):
        raise UsageError(f"the run learned windows of {window:g} s; ingest with that --window")
    return evaluate_lines(dataset, sources, systems, update, model.negative_log_likelihood)


def validation_scores(model: Any, dataset: Dataset, sources: list[SourceRow]) -> dict[str, float]:
    """For a model's last choices in training. One that retrieves lines is scored on that alone."""
    from lpc.evaluation import frames

    evaluate = (
        frames.evaluate_queries if isinstance(model, frames.FrameRetriever) else evaluate_model
    )
    scored = evaluate(model, dataset, sources, lambda *_: None)
    return {metric: estimate.value for metric, estimate in scored.model.items()}


def _comments(writer: Writer, timeline: Timeline, guard: bool = True) -> list[Comment]:
    return list(stream_comments(writer, timeline, CommentateSettings(guard=guard)))


def _with_ablations(model: Writer, timeline: Timeline) -> dict[str, list[Comment]]:
    """The same drafts three ways: as they are aired, without the guard, and without pacing too."""
    drafts = _Drafts(model)
    systems = {
        "model": _comments(drafts, timeline),
        "unguarded": _comments(drafts, timeline, False),
    }
    first = (line for lines in drafts.by_window.values() for line in lines if line.draft == 0)
    return systems | {"first_draft": [Comment(0, 0, line.text, clock=line.clock) for line in first]}


class _Drafts(Writer):
    """Has a model write each window once, however often it is asked."""

    def __init__(self, model: Writer) -> None:
        self.model, self.people, self.ordinary_words = model, model.people, model.ordinary_words
        self.by_window: dict[float, list[Candidate]] = {}

    def find_moments(self, timeline: Timeline) -> Iterator[Increment[Any]]:
        return self.model.find_moments(timeline)

    def write(self, moments: list[WindowMoment], context: Context) -> Iterable[list[Candidate]]:
        starts = [moment.window.start for moment in moments]
        if starts[0] not in self.by_window:
            self.by_window |= zip(
                starts, map(list, self.model.write(moments, context)), strict=True
            )
        return [self.by_window[start] for start in starts]
