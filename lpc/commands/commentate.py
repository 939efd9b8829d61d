"""`lpc commentate`: timed commentary for each source. Many sources run as a Ray Data job."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lpc.commands.commentating import Voiced, commentaries, sources_to_commentate
from lpc.commands.recipes import recipes
from lpc.errors import UsageError
from lpc.files.location import Location, PathLike
from lpc.models import UNTRAINED_MODEL, model_class
from lpc.outputs.commentary import finished_lines, output_files, output_stems, write_commentary
from lpc.outputs.labels import counted
from lpc.outputs.summary import Problem, Result, first_few
from lpc.progress import note, progress
from lpc.records import Source
from lpc.settings import CommentateSettings, resolve
from lpc.sources.discovery.access import require_readable
from lpc.storage.receipts import Subject, require_replaceable
from lpc.storage.run import Run


@dataclass(frozen=True)
class Commentated(Result):
    folder: str
    lines: dict[str, int]  # by the stem of the files written
    problems: list[Problem]
    voiced: bool = False
    skipped: int = 0  # of the sources in `lines`, those that were already done

    @property
    def exit_status(self) -> int:
        return super().exit_status if self.lines else 1

    def rows(self) -> Iterator[str]:
        yield (
            f"Wrote {counted(sum(self.lines.values()), 'line')} for "
            f"{counted(len(self.lines), 'source')} to {self.folder} (.srt, .vtt, "
            f".jsonl{', .voiced.*' * self.voiced})."
        )
        if self.skipped:
            yield f"  {counted(self.skipped, 'source')} already done in this way"
        if silent := [stem for stem, count in self.lines.items() if not count]:
            yield (
                f"No line fitted {counted(len(silent), 'source')}. A higher --talkativeness, or a "
                "model trained on more of that game, may find some:"
            )
            yield from first_few([f"  {stem}" for stem in silent])
        yield from map(str, self.problems)


def commentate(
    source: PathLike,
    out: PathLike,
    *,
    run: PathLike | None = None,
    config: PathLike | None = None,
    **settings: Any,
) -> Commentated:
    """Writes `<stem>.srt`, `.vtt` and `.jsonl` for each source."""
    chosen = resolve(CommentateSettings, None, config, settings)
    require_voice(chosen)
    trained = None if run is None else Run.at(run)
    model = trained.read().plan.model if trained else UNTRAINED_MODEL
    found = sources_to_commentate(source, chosen)
    sources = [source for source in found if source.kind in model_class(model).kinds]
    if not found:
        raise UsageError(f"no videos, images or event logs to commentate in {source}")
    if len(sources) < len(found):
        left_out = (
            f"{model} cannot commentate {len(found) - len(sources)} of the {len(found)} sources"
        )
        if not sources:
            raise UsageError(f"{left_out}; give a model trained on their kind with --run")
        note(f"{left_out}, which are left out")
    return commentate_sources(sources, output_stems(sources), Location.of(out), trained, chosen)


def commentate_sources(
    sources: list[Source],
    stems: dict[str, str],
    folder: Location,
    run: Run | None,
    settings: CommentateSettings,
) -> Commentated:
    folder.require_writable()
    require_readable(sources)
    for source in sources:  # before any work, so that a refusal costs nothing
        for file in output_files(folder, stems[source.key]):
            require_replaceable(file, Subject.of(source))
    voiced = None
    if settings.voice:
        if unseen := sum(not source.recording for source in sources):
            note(f"{unseen} of the {len(sources)} sources have no video to speak over")
        voiced = Voiced(folder, stems) if unseen < len(sources) else None
    lines, problems, todo = {}, [], []
    recipe_of = recipes(sources, run, settings)
    for source in sources:
        stem = stems[source.key]
        is_voiced = bool(voiced and source.recording)
        if (count := finished_lines(folder, stem, recipe_of.get(source.key), is_voiced)) is None:
            todo.append(source)
        else:
            lines[stem] = count
    with progress("commentate") as update:
        for done, (source, result) in enumerate(commentaries(todo, run, settings, voiced), 1):
            if result.comments is not None:
                recipe = None if result.problem else recipe_of.get(source.key)
                subject = Subject.of(source)._replace(recipe=recipe)
                write_commentary(folder, stems[source.key], result.comments, subject)
                lines[stems[source.key]] = len(result.comments)
            if result.problem:
                problems.append(Problem(source.path, result.problem, result.comments is not None))
            update(done / len(todo), f"{done}/{len(todo)} sources")
    return Commentated(
        folder.uri,
        dict(sorted(lines.items())),
        sorted(problems),
        bool(voiced),
        len(sources) - len(todo),
    )


def require_voice(settings: CommentateSettings) -> None:
    if settings.voice:
        from lpc.outputs.voice import voice_files

        voice_files(settings.voice_model)
