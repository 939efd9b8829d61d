"""`lpc commentate`: timed commentary for each source. Many sources run as a Ray Data job."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from lpc.commands.commentating import (
    Commission,
    Voiced,
    commentaries,
    logs_by_video,
    sources_to_commentate,
)
from lpc.commands.recipes import recipes
from lpc.commentary.answers import ANSWERS_FOLDER
from lpc.errors import UsageError
from lpc.files.location import Location, PathLike
from lpc.files.text import clock
from lpc.models import model_class
from lpc.models.loading import writer_class
from lpc.outputs.commentary import finished_lines, output_files, output_stems, write_commentary
from lpc.outputs.labels import counted
from lpc.outputs.summary import Problem, Result, first_few
from lpc.progress import note, progress
from lpc.records import Comment, Source, Usage
from lpc.settings import CommentateSettings, resolve
from lpc.sources.discovery.access import require_readable
from lpc.storage.receipts import Subject, require_replaceable
from lpc.storage.run import Run

NO_USAGE = Usage()


@dataclass(frozen=True)
class Commentated(Result):
    folder: str
    lines: dict[str, int]  # by the stem of the files written
    problems: list[Problem]
    voiced: bool = False
    skipped: int = 0  # of the sources in `lines`, those that were already done
    usage: Usage = NO_USAGE

    @property
    def exit_status(self) -> int:
        return super().exit_status if self.lines else 1

    def rows(self) -> Iterator[str]:
        yield (
            f"Wrote {counted(sum(self.lines.values()), 'line')} for "
            f"{counted(len(self.lines), 'source')} to {self.folder} (.srt, .vtt, "
            f".jsonl{', .voiced.*' * self.voiced})."
        )
        if self.usage != NO_USAGE:
            yield f"  It took {_spent(self.usage)}."
        if self.skipped:
            yield f"  {counted(self.skipped, 'source')} already done in this way"
        if silent := [stem for stem, count in self.lines.items() if not count]:
            yield (
                f"No line fitted {counted(len(silent), 'source')}. A higher --talkativeness, a "
                "larger --writer, or a model trained on more of that game, may find some:"
            )
            yield from first_few([f"  {stem}" for stem in silent])
        yield from map(str, self.problems)


@dataclass(frozen=True)
class Rehearsed(Result):
    """What a dry run found."""

    sources: int  # that are not done yet
    usage: Usage
    problems: list[Problem]

    def rows(self) -> Iterator[str]:
        yield f"Would commentate {counted(self.sources, 'source')}, with {_spent(self.usage)}."
        if self.usage.requests:
            yield "  The tokens are an estimate. Each answer is counted at its longest."
        yield from map(str, self.problems)


def _spent(usage: Usage) -> str:
    cached = f"; {counted(usage.cached, 'answer')} came from the cache" if usage.cached else ""
    return (
        f"{counted(usage.requests, 'request')} to a language model ({usage.prompt_tokens:,} "
        f"tokens in and {usage.completion_tokens:,} out{cached})"
    )


def commentate(
    source: PathLike,
    out: PathLike,
    *,
    run: PathLike | None = None,
    config: PathLike | None = None,
    dry_run: bool = False,
    **settings: Any,
) -> Commentated | Rehearsed:
    """Writes `<stem>.srt`, `.vtt` and `.jsonl` for each source."""
    chosen = resolve(CommentateSettings, None, config, settings)
    if not dry_run:
        require_voice(chosen)
    trained = None if run is None else Run.at(run)
    model = trained.read().plan.model if trained else None
    found = sources_to_commentate(source, chosen)
    if not found:
        raise UsageError(f"no videos, images or event logs to commentate in {source}")
    sources = _suited(found, model) if model else _without_cast_videos(found, chosen)
    folder, logs = Location.of(out), logs_by_video(found, chosen)
    commission = Commission(trained, chosen, logs=logs, is_dry_run=dry_run)
    return commentate_sources(sources, output_stems(sources), folder, commission)


def _suited(found: list[Source], model: str) -> list[Source]:
    sources = [source for source in found if source.kind in model_class(model).kinds]
    if len(sources) < len(found):
        left_out = (
            f"{model} cannot commentate {len(found) - len(sources)} of the {len(found)} sources"
        )
        if not sources:
            raise UsageError(f"{left_out}; leave out --run, or give one trained on their kind")
        note(f"{left_out}, which are left out")
    return sources


def _without_cast_videos(found: list[Source], settings: CommentateSettings) -> list[Source]:
    """A log says more than a small model can see, so its video needs no second commentary."""
    cast = set() if settings.writer else {source.video for source in found}
    return [source for source in found if source.path not in cast]


def commentate_sources(
    sources: list[Source], stems: dict[str, str], folder: Location, commission: Commission
) -> Commentated | Rehearsed:
    settings = commission.settings
    for name in set(map(commission.model_for, sources)):
        writer_class(name, settings, commission.run.read().spec if commission.run else {})
    if not commission.is_dry_run:
        folder.require_writable()
    require_readable(sources)
    for source in sources:  # before any work, so that a refusal costs nothing
        for file in output_files(folder, stems[source.key]):
            require_replaceable(file, Subject.of(source))
    voiced = None
    if settings.voice and not commission.is_dry_run:
        if unseen := sum(not source.recording for source in sources):
            note(f"{unseen} of the {len(sources)} sources have no video to speak over")
        voiced = Voiced(folder, stems) if unseen < len(sources) else None
    commission = replace(commission, voiced=voiced, answers=folder / ANSWERS_FOLDER)
    lines, problems, todo, usage = {}, [], [], Usage()
    recipe_of = recipes(sources, commission.run, settings, commission.logs)
    for source in sources:
        stem = stems[source.key]
        is_voiced = bool(voiced and source.recording)
        if (count := finished_lines(folder, stem, recipe_of.get(source.key), is_voiced)) is None:
            todo.append(source)
        else:
            lines[stem] = count
    with progress("commentate") as update:

        def on_line(source: Source, line: Comment) -> None:
            update(done / len(todo), f"{done}/{len(todo)} sources, at {clock(line.end)}")

        done = 0
        for done, (source, result) in enumerate(commentaries(todo, commission, on_line), 1):
            usage += result.usage
            if result.comments is not None and not commission.is_dry_run:
                recipe = None if result.problem else recipe_of.get(source.key)
                subject = Subject.of(source)._replace(recipe=recipe)
                write_commentary(folder, stems[source.key], result.comments, subject)
                lines[stems[source.key]] = len(result.comments)
            if result.problem:
                problems.append(Problem(source.path, result.problem, result.comments is not None))
            update(done / len(todo), f"{done}/{len(todo)} sources")
    if commission.is_dry_run:
        return Rehearsed(len(todo), usage, sorted(problems))
    return Commentated(
        folder.uri,
        dict(sorted(lines.items())),
        sorted(problems),
        bool(voiced),
        len(sources) - len(todo),
        usage,
    )


def require_voice(settings: CommentateSettings) -> None:
    if settings.voice:
        from lpc.outputs.voice import voice_files

        voice_files(settings.voice_model)
