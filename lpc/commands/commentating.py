"""What `commentate` and `review` share: each source's commentary, made here or on Ray."""

import math
import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from pydantic import SecretStr

from lpc.commands.companions import Companions
from lpc.commentary.answers import Answers
from lpc.commentary.chapters import chapters_of
from lpc.commentary.stream import stream_comments
from lpc.commentary.writer import Writer
from lpc.encoders import hub
from lpc.encoders.hub import Pin
from lpc.errors import LpcError, SetupError, cause_of
from lpc.execution import runtime
from lpc.execution.capacity import CORES
from lpc.execution.commentate import commentate_on_ray
from lpc.files.location import Location, PathLike
from lpc.models import UNTRAINED_MODELS
from lpc.models.language import WRITER_KEY
from lpc.models.loading import load_model, pretrained_models, untrained_model, with_settings
from lpc.plugins import Registrations
from lpc.progress import note
from lpc.records import Comment, Commentary, Match, Source, digest
from lpc.settings import CommentateSettings
from lpc.sources.discovery import discover
from lpc.sources.discovery.identity import identify
from lpc.sources.discovery.logs import LOG_SUFFIXES
from lpc.sources.file_names import stem
from lpc.sources.names import pronunciations, read_names, stand_ins
from lpc.sources.timelines import open_timeline
from lpc.storage.receipts import Subject
from lpc.storage.run import Run

if TYPE_CHECKING:
    from lpc.outputs.voice import Speakers

# Below this much input, starting Ray takes longer than the work.
WORTH_RAY_BYTES = 200 * 2**20

OnLine = Callable[[Source, Comment], None]


class Voiced(NamedTuple):
    """Where the spoken commentary goes."""

    folder: Location
    stems: dict[str, str]


def can_be_voiced(source: Source) -> bool:
    return bool(source.recording) or source.kind == "events"


def sources_to_commentate(
    path: PathLike, settings: CommentateSettings, companions: Companions | None = None
) -> list[Source]:
    read_names(settings.names)  # a fault in it is no source's
    found = discover(path, settings.language)
    sources = [source for source in found.sources if source.kind != "subtitles"]
    if companions:
        sources = [companions.attached_to(sources, settings.language)]
    return identify(sources, found.index)


def logs_by_video(found: list[Source], settings: CommentateSettings) -> dict[str, Source]:
    """A recording of several matches or periods has no one log."""
    if [source.kind for source in found] == ["video"]:  # it was named alone, so look beside it
        video = Location(found[0].path)
        for file in (video.parent / f"{stem(video)}{suffix}" for suffix in LOG_SUFFIXES):
            with suppress(LpcError):  # it may be no log
                found = found + (sources_to_commentate(file, settings) if file.exists() else [])
    uses = Counter(source.video for source in found)
    return {source.video: source for source in found if source.video and uses[source.video] == 1}


@dataclass(frozen=True)
class Commission:
    """Who is to commentate, and how."""

    run: Run | None
    settings: CommentateSettings
    voiced: Voiced | None = None
    answers: Location | None = None  # the folder in which a language model's are kept
    logs: dict[str, Source] = field(default_factory=dict)  # by the path of their video
    is_dry_run: bool = False

    @cached_property
    def trained(self) -> str | None:
        return self.run.read().plan.model if self.run else None

    def model_for(self, source: Source) -> str:
        return self.trained or UNTRAINED_MODELS[source.kind]

    def subject_for(self, source: Source) -> Subject:
        writer = self.settings.writer and f" with {self.settings.writer.rstrip('/').split('/')[-1]}"
        return Subject.of(source)._replace(system=self.model_for(source) + (writer or ""))

    def pretrained(self, sources: list[Source]) -> list[Pin]:
        names = sorted(set(map(self.model_for, sources)))
        pins = (pin for n in names for pin in pretrained_models(n, self.run, self.settings))
        return list({pin["name"]: pin for pin in pins}.values())

    def weight_bytes(self, sources: list[Source]) -> float:
        """Of all that a worker loads. The narrator has none."""
        stored = self.run.weights.info().size if self.run else 0
        return stored + sum(map(hub.weight_bytes, self.pretrained(sources)))

    def shared_by(self, workers: int) -> Commission:
        share = {"writer_requests": max(1, self.settings.writer_requests // workers)}
        return replace(self, settings=self.settings.model_copy(update=share))


def announce_downloads(pins: list[Pin], verb: str = "Downloading") -> None:
    for pin in (pin for pin in pins if not hub.is_at_hand(pin)):
        size = hub.weight_bytes(pin)
        amount = f" ({size / 1e9:.1f} GB)" if math.isfinite(size) else ""
        note(f"{verb} {pin['name']}{amount} from Hugging Face, once.")


class Commentate:
    def __init__(self, commission: Commission, threads: int, on_line: OnLine | None = None) -> None:
        self.commission, self.threads, self.on_line = commission, threads, on_line
        self.writers: dict[str, Writer] = {}
        self.plugins = Registrations()  # for Ray's workers
        # Ray would log the key if it were in the workers' runtime environment.
        self.key = SecretStr(
            os.environ.get(WRITER_KEY, "") if commission.settings.writer_url else ""
        )

    def writer_for(self, source: Source) -> Writer:
        """Not in the constructor, so that it is loaded where it is used."""
        name, run = self.commission.model_for(source), self.commission.run
        if name not in self.writers:
            if key := self.key.get_secret_value():
                os.environ[WRITER_KEY] = key
            if run:
                run.root.require_shared()
            model = load_model(run) if run else untrained_model(name)
            self.writers[name] = with_settings(model, name, self.commission.settings)
        return self.writers[name]

    @cached_property
    def speakers(self) -> Speakers:
        from lpc.outputs.voice import Speakers

        return Speakers(self.commission.settings)

    def speak(
        self, source: Source, match: Match | None, said: Commentary, target: Location
    ) -> None:
        from lpc.outputs.remux import suffix_for
        from lpc.outputs.voice import write_voiced

        video = Location(source.recording) if source.recording else None
        file = Location(f"{target}.voiced{suffix_for(video) if video else '.m4a'}")
        sounds = pronunciations(read_names(self.commission.settings.names), match)
        speech = self.speakers.voice_over(
            said.comments or [], sounds, stand_ins(match) if match else {}
        )
        write_voiced(video, file, speech, said.chapters, Subject.of(source))

    def __call__(self, source: Source) -> Commentary:
        writer, commission = self.writer_for(source), self.commission
        settings, folder = commission.settings, commission.answers
        name = f"{digest(source.content or source.key)}.json"
        file = folder / name if folder and writer.asks_language_model else None
        answers, comments = Answers(file, commission.is_dry_run), []
        try:
            log = commission.logs.get(source.path) if writer.asks_language_model else None
            timeline = open_timeline(source, settings, writer.sampling, self.threads, log)
            for comment in stream_comments(writer, timeline, settings, answers):
                comments.append(comment)
                if self.on_line:
                    self.on_line(source, comment)
        except SetupError:
            raise
        except Exception as error:  # one bad source must not stop the others
            return Commentary(None, cause_of(error), answers.usage)
        finally:
            answers.save()
        said = Commentary(comments, timeline.damage, answers.usage)
        if source.kind == "events":
            last = max(
                [1, timeline.log.timing.recorded(timeline.log.end), *(c.end for c in comments)]
            )
            end = timeline.duration if math.isfinite(timeline.duration) else last
            said = said._replace(chapters=chapters_of(timeline.log, end), end=end)
        try:
            if (voiced := commission.voiced) and can_be_voiced(source):
                voiced.folder.require_shared()
                self.speak(source, timeline.match, said, voiced.folder / voiced.stems[source.key])
        except Exception as error:  # the lines are still worth having
            return said._replace(problem=f"it has no voice-over: {cause_of(error)}")
        return said


def commentaries(
    sources: list[Source], commission: Commission, on_line: OnLine | None = None
) -> Iterator[tuple[Source, Commentary]]:
    """`on_line` is called only for work that is done in this process."""
    settings = commission.settings
    verb = "Would download" if commission.is_dry_run else "Downloading"
    announce_downloads(commission.pretrained(sources), verb)
    small = sum(source.size for source in sources) < WORTH_RAY_BYTES
    if len(sources) <= 1 or (small and not runtime.is_available()):
        return zip(sources, map(Commentate(commission, CORES, on_line), sources), strict=True)
    return commentate_on_ray(
        lambda workers, threads: Commentate(commission.shared_by(workers), threads),
        sources,
        0 if commission.is_dry_run else commission.weight_bytes(sources),
        settings.writer_requests if settings.writer_url else len(sources),
    )
