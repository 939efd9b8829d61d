"""`lpc.load`: a commentator to call on gameplay that is in memory. It writes no file."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from lpc import plugins
from lpc.commands.commentating import announce_downloads, logs_by_video, sources_to_commentate
from lpc.commentary.stream import stream_comments
from lpc.commentary.timeline import Timeline
from lpc.commentary.writer import Writer
from lpc.errors import UsageError, unknown
from lpc.execution.capacity import CORES
from lpc.files.location import PathLike
from lpc.files.text import clock, counted
from lpc.models import MODELS
from lpc.models.loading import load_model, pretrained_models, untrained_model, with_settings
from lpc.outputs.notebook import table_html
from lpc.progress import note
from lpc.records import Comment
from lpc.settings import CommentateSettings, resolve
from lpc.sources.memory import Gameplay, timeline_of
from lpc.sources.names import read_names, renamed
from lpc.sources.timelines import open_timeline
from lpc.storage.run import Run


class Comments(list[Comment]):
    """A plain list, which a notebook shows as a table."""

    def _repr_html_(self) -> str:
        rows = (
            {"start": clock(c.start), "text": c.text, "by": c.by, "evidence": _evidence(c)}
            for c in self
        )
        return table_html(counted(len(self), "line"), ["start", "text", "by", "evidence"], rows)


@dataclass(frozen=True, repr=False)
class Commentator:
    name: str
    writer: Writer
    settings: CommentateSettings

    def __call__(self, gameplay: Gameplay | Timeline | PathLike, **settings: Any) -> Comments:
        """Takes a PIL image, a list of `(time, image)`, a list of events, or one source's path."""
        return Comments(self._comments(gameplay, settings, is_live=False))

    def stream(
        self, gameplay: Gameplay | Timeline | PathLike, **settings: Any
    ) -> Iterator[Comment]:
        """The same lines, each as soon as it is settled. Reads `gameplay` as it arrives."""
        return self._comments(gameplay, settings, is_live=True)

    def __repr__(self) -> str:
        return f"<{self.name} commentator, for {', '.join(self.writer.kinds)}>"

    def _comments(
        self, gameplay: Gameplay | Timeline | PathLike, changes: dict[str, Any], is_live: bool
    ) -> Iterator[Comment]:
        settings = _settings(None, self.settings.model_dump() | changes)
        writer = with_settings(self.writer, self.name, settings)
        timeline: Timeline | None
        if isinstance(gameplay, Timeline):
            timeline = gameplay
        elif isinstance(gameplay, str | os.PathLike):
            sources = sources_to_commentate(gameplay, settings)
            if len(sources) != 1:
                raise UsageError(f"{gameplay} has {len(sources)} sources; a commentator takes one")
            logs = logs_by_video(sources, settings) if writer.asks_language_model else {}
            log = logs.get(sources[0].path)
            timeline = open_timeline(sources[0], settings, writer.sampling, CORES, log)
        elif (timeline := timeline_of(gameplay, writer.sampling, is_live)) is None:
            return
        else:
            timeline.rename(partial(renamed, table=read_names(settings.names)))
        if "events" not in writer.kinds and timeline.frames == ():
            raise UsageError(f"{self.name} commentates pictures, and was given none")
        yield from stream_comments(writer, timeline, settings)
        if timeline.damage:
            note(f"part of {gameplay} could not be read: {timeline.damage}")


def load(
    run_or_model_name: PathLike, *, config: PathLike | None = None, **settings: Any
) -> Commentator:
    """A run's folder, or a model that needs no training. `settings` are those of `commentate`."""
    chosen, run = _settings(config, settings), Run.at(run_or_model_name)
    name, names = str(run_or_model_name), [*MODELS, *plugins.names("models")]
    if name in names and not run.is_finished():
        model, trained = untrained_model(name), None
    elif run.root.is_folder():
        name, model, trained = run.read().plan.model, load_model(run), run
    else:
        raise unknown("run or model", name, names)
    announce_downloads(pretrained_models(name, trained, chosen))
    return Commentator(name, with_settings(model, name, chosen), chosen)


def _settings(config: PathLike | None, flags: dict[str, Any]) -> CommentateSettings:
    settings = resolve(CommentateSettings, None, config, flags)
    if settings.voice:
        raise UsageError("a commentator writes no file; for a voice-over, use `lpc.commentate`")
    return settings


def _evidence(comment: Comment) -> str:
    def described(item: dict[str, Any]) -> str:
        return " ".join(
            str(value) for key, value in item.items() if key != "clock" and value is not None
        )

    return "; ".join(map(described, comment.evidence))
