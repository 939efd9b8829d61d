"""What `commentate` and `review` share: each source's commentary, made here or on Ray."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from lpc.commentary.stream import stream_comments
from lpc.commentary.writer import Writer
from lpc.errors import SetupError, cause_of
from lpc.execution import runtime
from lpc.execution.capacity import CORES
from lpc.execution.commentate import commentate_on_ray
from lpc.files.location import Location, PathLike
from lpc.models import UNTRAINED_MODEL
from lpc.models.loading import load_model, model_bytes, untrained_model
from lpc.plugins import Registrations
from lpc.records import Comment, Commentary, Source
from lpc.settings import CommentateSettings
from lpc.sources.discovery import discover
from lpc.sources.discovery.identity import identify
from lpc.sources.timelines import open_timeline
from lpc.storage.receipts import Subject, writing_with_receipt
from lpc.storage.run import Run

if TYPE_CHECKING:
    from lpc.outputs.voice import Voice

# Below this much input, starting Ray takes longer than the work.
WORTH_RAY_BYTES = 200 * 2**20


class Voiced(NamedTuple):
    """Where the videos with a voice-over go."""

    folder: Location
    stems: dict[str, str]


def sources_to_commentate(path: PathLike, settings: CommentateSettings) -> list[Source]:
    found = discover(path, settings.language)
    return identify([source for source in found.sources if source.kind != "subtitles"], found.index)


class Commentate:
    def __init__(
        self, run: Run | None, settings: CommentateSettings, voiced: Voiced | None, threads: int
    ) -> None:
        self.run, self.settings, self.voiced, self.threads = run, settings, voiced, threads
        self.plugins = Registrations()  # for Ray's workers

    # Not in the constructor, so that it is loaded where it is used.
    @cached_property
    def model(self) -> Writer:
        if self.run:
            self.run.root.require_shared()
            return load_model(self.run)
        return untrained_model(UNTRAINED_MODEL)

    @cached_property
    def voice(self) -> Voice:
        from lpc.outputs.voice import Voice

        return Voice(self.settings.voice_model)

    def speak(self, source: Source, comments: list[Comment], stem: Location) -> None:
        from lpc.outputs.remux import rewrite, suffix_for
        from lpc.outputs.voice import VoiceOver

        video = Location(str(source.recording))
        file = Location(f"{stem}.voiced{suffix_for(video)}")
        with writing_with_receipt(file, Subject.of(source)) as draft:
            mixer = VoiceOver(self.voice, comments)
            rewrite(video, draft, file.suffix, mixer=mixer, subtitles=comments)

    def __call__(self, source: Source) -> Commentary:
        model = self.model
        try:
            timeline = open_timeline(source, self.settings, model.sampling, self.threads)
            comments = list(stream_comments(model, timeline, self.settings))
        except SetupError:
            raise
        except Exception as error:  # one bad source must not stop the others
            return Commentary(None, cause_of(error))
        try:
            if self.voiced and source.recording:
                self.voiced.folder.require_shared()
                self.speak(source, comments, self.voiced.folder / self.voiced.stems[source.key])
        except Exception as error:  # the lines are still worth having
            return Commentary(comments, f"it has no voice-over: {cause_of(error)}")
        return Commentary(comments, timeline.damage)


def commentaries(
    sources: list[Source],
    run: Run | None,
    settings: CommentateSettings,
    voiced: Voiced | None = None,
) -> Iterator[tuple[Source, Commentary]]:
    small = sum(source.size for source in sources) < WORTH_RAY_BYTES
    if len(sources) <= 1 or (small and not runtime.is_available()):
        return zip(sources, map(Commentate(run, settings, voiced, CORES), sources), strict=True)
    return commentate_on_ray(Commentate(run, settings, voiced, 1), sources, model_bytes(run))
