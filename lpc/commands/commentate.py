"""`lpc commentate`: timed commentary for each source. Many sources run as a Ray Data job."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from lpc.commands.commentated import Commentated, Rehearsed
from lpc.commands.commentating import (
    Commission,
    Voiced,
    can_be_voiced,
    commentaries,
    logs_by_video,
    sources_to_commentate,
)
from lpc.commands.companions import Companions, Time
from lpc.commands.follow import STANDARD_INPUT, follow_game, is_url
from lpc.commands.recipes import recipes
from lpc.commentary.answers import ANSWERS_FOLDER
from lpc.errors import UsageError
from lpc.files.location import Location, PathLike
from lpc.files.text import clock
from lpc.models import model_class
from lpc.models.loading import writer_class
from lpc.outputs.commentary import (
    finished_lines,
    output_files,
    output_stems,
    write_chapters,
    write_commentary,
)
from lpc.outputs.summary import Problem
from lpc.progress import note, progress
from lpc.records import Comment, Source, Usage
from lpc.settings import CommentateSettings, resolve
from lpc.sources.discovery.access import require_readable
from lpc.storage.receipts import Subject, require_replaceable
from lpc.storage.run import Run


def commentate(
    source: PathLike,
    out: PathLike,
    *,
    run: PathLike | None = None,
    config: PathLike | None = None,
    dry_run: bool = False,
    video: PathLike | None = None,
    offset: Time | Sequence[Time] | None = None,
    details: PathLike | None = None,
    period: int | None = None,
    follow: bool = False,
    certificate: PathLike | None = None,
    on_line: Callable[[Comment], None] | None = None,
    **settings: Any,
) -> Commentated | Rehearsed:
    """Writes `<stem>.srt`, `.vtt` and `.jsonl` for each source, and for a log its chapters.

    `video`, `offset`, `details` and `period` are those of one log. With `follow`, the source is a
    growing log, `-` or a Live Client's URL, and `on_line` is given each line when it is due.
    """
    chosen = resolve(CommentateSettings, None, config, settings)
    trained = None if run is None else Run.at(run)
    companions = Companions(video, offset, details, period)
    if follow:
        live = Commission(trained, chosen, is_dry_run=dry_run)
        return follow_game(source, Location.of(out), live, companions, certificate, on_line)
    if certificate or on_line or is_url(source) or str(source) == STANDARD_INPUT:
        raise UsageError("a URL, standard input, a certificate and on_line are for --follow")
    if not dry_run:
        require_voice(chosen)
    model = trained.read().plan.model if trained else None
    found = sources_to_commentate(source, chosen, companions)
    if not found:
        raise UsageError(f"no videos, images or event logs to commentate in {source}")
    sources = _suited(found, model) if model else _without_cast_videos(found, chosen)
    folder, logs = Location.of(out), logs_by_video(found, chosen)
    commission = Commission(trained, chosen, logs=logs, is_dry_run=dry_run)
    return commentate_sources(sources, output_stems(sources), folder, commission)


def _suited(found: list[Source], model: str) -> list[Source]:
    sources = [source for source in found if source.kind in model_class(model).kinds]
    # A log and its video are one game, which needs only one commentary.
    covered = {path for source in sources for path in (source.path, source.video) if path}
    if others := sum(covered.isdisjoint((source.path, source.video)) for source in found):
        left_out = f"{model} cannot commentate {others} of the {len(found)} sources"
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
        for file in output_files(folder, stems[source.key], source.kind == "events"):
            require_replaceable(file, Subject.of(source))
    voiced = None
    if settings.voice and not commission.is_dry_run:
        if unseen := sum(not can_be_voiced(source) for source in sources):
            note(f"{unseen} of the {len(sources)} sources have no video to speak over")
        voiced = Voiced(folder, stems) if unseen < len(sources) else None
    commission = replace(commission, voiced=voiced, answers=folder / ANSWERS_FOLDER)
    lines, problems, todo, usage = {}, [], [], Usage()
    recipe_of = recipes(sources, commission.run, settings, commission.logs)
    for source in sources:
        stem = stems[source.key]
        is_voiced = bool(voiced and can_be_voiced(source))
        if (
            count := finished_lines(folder, stem, recipe_of.get(source.key), source, is_voiced)
        ) is None:
            todo.append(source)
        else:
            lines[stem] = count
    with progress("commentate") as update:

        def show(source: Source, line: Comment) -> None:
            update(done / len(todo), f"{done}/{len(todo)} sources, at {clock(line.end)}")

        done = 0
        for done, (source, result) in enumerate(commentaries(todo, commission, show), 1):
            usage += result.usage
            if result.comments is not None and not commission.is_dry_run:
                recipe = None if result.problem else recipe_of.get(source.key)
                subject = commission.subject_for(source)._replace(recipe=recipe)
                write_commentary(folder, stems[source.key], result.comments, subject)
                if result.chapters:
                    write_chapters(folder, stems[source.key], result.chapters, result.end, subject)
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
        from lpc.outputs.voice import require_voices

        if not settings.is_english and "voice_model" not in settings.model_fields_set:
            raise UsageError("the default voice speaks only English; give a --voice-model")
        require_voices(settings, has_analyst=settings.casters > 1)
