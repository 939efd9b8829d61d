"""`lpc commentate`: timed commentary for each source. Many sources run as a Ray Data job."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pickle import dumps, loads
from typing import TYPE_CHECKING, Any, NamedTuple

from lpc.errors import SetupError, UsageError, cause_of
from lpc.models import UNTRAINED_MODEL, model_class
from lpc.models.base import Commentator, load_model
from lpc.outputs.commentary import output_files, output_stems, write_commentary
from lpc.outputs.results import Commentated, Problem
from lpc.pipelines import runtime, wiring
from lpc.progress import note, progress
from lpc.records import Comment, Commentary, Source
from lpc.settings import CommentateSettings, resolve
from lpc.sources.access import require_readable
from lpc.sources.discovery import discover
from lpc.sources.identity import identify
from lpc.storage.location import Location, PathLike
from lpc.storage.receipts import Subject, require_replaceable, writing_own
from lpc.storage.run import Run

if TYPE_CHECKING:
    from lpc.outputs.voice import Voice

# Below this much input, starting a cluster takes longer than the work.
WORTH_A_CLUSTER_BYTES = 200 * 2**20
ACTORS_PER_GPU = 8


class Voiced(NamedTuple):
    """Where the videos with a voice-over go."""

    folder: Location
    stems: dict[str, str]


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


def sources_to_commentate(path: PathLike, settings: CommentateSettings) -> list[Source]:
    found = discover(path, settings.language)
    return identify([source for source in found.sources if source.kind != "subtitles"], found.index)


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
        if unseen := sum(not own.recording for own in sources):
            note(f"{unseen} of the {len(sources)} sources have no video to speak over")
        voiced = Voiced(folder, stems) if unseen < len(sources) else None
    lines, problems = {}, []
    with progress("commentate") as update:
        for done, (source, result) in enumerate(commentaries(sources, run, settings, voiced), 1):
            if isinstance(result, str):
                problems.append(Problem(source.path, result))
            else:
                write_commentary(folder, stems[source.key], result.comments, Subject.of(source))
                lines[stems[source.key]] = len(result.comments)
                if result.damage:
                    problems.append(Problem(source.path, result.damage, partial=True))
            update(done / len(sources), f"{done}/{len(sources)} sources")
    return Commentated(folder.uri, dict(sorted(lines.items())), sorted(problems), bool(voiced))


def require_voice(settings: CommentateSettings) -> None:
    if settings.voice:
        from lpc.outputs.voice import voice_files

        voice_files(settings.voice_model)


class Commentate:
    def __init__(
        self, run: Run | None, settings: CommentateSettings, voiced: Voiced | None
    ) -> None:
        self.run, self.settings, self.voiced = run, settings, voiced

    # Not in the constructor, whose errors Ray reports only as a dead actor.
    @cached_property
    def model(self) -> Commentator:
        if self.run:
            self.run.root.require_shared()
            return load_model(self.run)
        untrained = model_class(UNTRAINED_MODEL)
        return untrained(untrained.Settings(), {})

    @cached_property
    def voice(self) -> Voice:
        from lpc.outputs.voice import Voice

        return Voice(self.settings.voice_model)

    def speak(self, source: Source, comments: list[Comment], stem: Location) -> None:
        from lpc.outputs.remux import rewrite, suffix_for
        from lpc.outputs.voice import VoiceOver

        video = Location(str(source.recording))
        file = Location(f"{stem}.voiced{suffix_for(video)}")
        with writing_own(file, Subject.of(source)) as draft:
            mixer = VoiceOver(self.voice, comments)
            rewrite(video, draft, file.suffix, mixer=mixer, subtitles=comments)

    def result(self, source: Source) -> tuple[Source, Commentary | str]:
        """The commentary, or the cause of there being none."""
        model = self.model
        try:
            commentary = model.commentate(source, self.settings)
        except SetupError:
            raise
        except Exception as error:  # one bad source must not cost the others theirs
            return source, cause_of(error)
        try:
            if self.voiced and source.recording:
                self.voiced.folder.require_shared()
                self.speak(
                    source, commentary.comments, self.voiced.folder / self.voiced.stems[source.key]
                )
        except Exception as error:  # the lines are still worth having
            return source, replace(commentary, damage=f"it has no voice-over: {cause_of(error)}")
        return source, commentary

    def __call__(self, row: dict[str, bytes]) -> Iterator[dict[str, bytes]]:
        yield from ({"item": dumps(self.result(source))} for source in loads(row["item"]))


def commentaries(
    sources: list[Source],
    run: Run | None,
    settings: CommentateSettings,
    voiced: Voiced | None = None,
) -> Iterator[tuple[Source, Commentary | str]]:
    arguments = run, settings, voiced
    small = sum(source.size for source in sources) < WORTH_A_CLUSTER_BYTES
    if len(sources) == 1 or (small and not runtime.has_cluster()):
        yield from map(Commentate(*arguments).result, sources)
        return
    with runtime.cluster() as cluster, wiring.streaming_data(), wiring.plain_errors():
        import ray.data

        # Decoding is most of the work, so each core gets an actor, and they share any GPUs.
        actors = max(
            1, min(len(sources), int(cluster.cpus), cluster.gpus * ACTORS_PER_GPU or len(sources))
        )
        results = wiring.source_rows(sources, actors).flat_map(
            wiring.with_plugins(Commentate),
            fn_constructor_args=arguments,
            compute=ray.data.ActorPoolStrategy(
                min_size=1, max_size=actors, initial_size=actors, max_tasks_in_flight_per_actor=1
            ),
            num_cpus=1,
            num_gpus=1 / ACTORS_PER_GPU if cluster.gpus else 0,
        )
        yield from (loads(row["item"]) for row in results.iter_rows())
