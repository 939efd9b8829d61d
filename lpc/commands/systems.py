"""Opens what `lpc evaluate` is to score: a run, or a folder of anyone's subtitles."""

from collections.abc import Sequence
from dataclasses import dataclass

from lpc.commands.subtitle_folders import detailed_form, files_for, stems_of
from lpc.commentary.narrator import Narrator
from lpc.commentary.timeline import Timeline
from lpc.commentary.writer import Writer
from lpc.errors import SourceError, UsageError
from lpc.evaluation.scores import Commentate
from lpc.files.location import Location
from lpc.files.text import counted
from lpc.ingestion.seen import unseen
from lpc.models.defaults import scorable_sources
from lpc.models.loading import load_model
from lpc.models.trainable import Trainable
from lpc.outputs.commentary import read_comments
from lpc.progress import note
from lpc.records import Comment, SourceRow
from lpc.sources.subtitles import read_lines
from lpc.storage.dataset import Dataset
from lpc.storage.receipts import Subject
from lpc.storage.run import FINISHED, PLAN, Run


@dataclass(frozen=True)
class System:
    speaker: Writer | Commentate
    sources: list[SourceRow]  # those that it can fairly be scored on
    title: str
    about: str
    subject: Subject
    lack: str  # why it may have no sources


@dataclass(frozen=True)
class _Subtitles:
    sources: list[SourceRow]
    files: dict[str, Location]  # by the id of their source

    def __call__(self, source: SourceRow, _: Timeline | None = None) -> list[Comment]:
        return _comments(self.files[source.source_id], source)

    @property
    def by(self) -> str:
        lines = (line for source in self.sources for line in self(source))
        return next((line.by for line in lines if line.by != Narrator.by), Narrator.by)


def is_run(place: Location) -> bool:
    return (place / PLAN).exists() or (place / FINISHED).exists()


def names_for(places: Sequence[Location], taken: Sequence[str]) -> list[str]:
    """Each folder's name, with as much of its path as it takes to tell it from the others."""
    names = [place.name for place in places]
    if len({*names, *taken}) < len(names) + len(taken):
        names = [f"{place.parent.name}/{place.name}" for place in places]
    return names if len(set(names)) == len(set(places)) else list(map(str, places))


def open_system(place: Location, dataset: Dataset, split: str) -> System:
    if is_run(place):
        return _trained(Run(place), dataset, split)
    if not place.is_folder():
        raise UsageError(f"{place} is neither a run nor a folder of subtitles")
    return _subtitled(place, dataset, split)


def _trained(run: Run, dataset: Dataset, split: str) -> System:
    plan, _, training = run.read()
    model = load_model(run)
    for role in model.encoder_roles if isinstance(model, Trainable) else ():
        if plan.encoders[role]["revision"] != dataset.encoders[role]["revision"]:
            raise UsageError(
                f"the run's {role} encoder is {plan.encoders[role]}, and the dataset's is "
                f"{dataset.encoders[role]}; their vectors cannot be compared"
            )
    sources = [row for row in scorable_sources(type(model), dataset) if split in ("all", row.split)]
    if split == "test":
        # Another dataset may have put a video in its test split that this run learned from.
        new = unseen(run, dataset, sources)
        if len(new) < len(sources):
            note(f"left out {len(sources) - len(new)} test sources that the run was trained on")
        sources = new
    trained = training.finished_at or "by an earlier version of lpc"
    about = f"The run {run.root.name}, trained {trained}"
    lack = f"--split {split} has no unseen {model.needs}"
    return System(model, sources, plan.model, about, run.as_subject(), lack)


def _subtitled(folder: Location, dataset: Dataset, split: str) -> System:
    rows = [row for row in dataset.finished() if row.kind == "events" or (row.frames and row.pairs)]
    wanted = [row for row in rows if split in ("all", row.split)]
    paired = zip(wanted, files_for(folder, wanted), strict=True)
    files = {row.source_id: file for row, file in paired if file}
    found = [row for row in wanted if row.source_id in files]
    kinds = {row.kind == "events" for row in found}
    if missing := [r for r in wanted if r.source_id not in files and (r.kind == "events") in kinds]:
        note(
            f"{folder} has nothing for {counted(len(missing), 'source')}, such as {missing[0].name}"
        )

    example = f", such as {stems_of(wanted[0])[0]}.srt" if wanted else ""
    lack = f"{folder} has no subtitles named after a source in --split {split}{example}"
    about = f"The subtitles in {folder.name}"
    return System(_Subtitles(found, files), found, folder.name, about, Subject(folder.uri), lack)


def _comments(file: Location, source: SourceRow) -> list[Comment]:
    if detailed := detailed_form(file):  # which also says which lines are the narrator's
        return read_comments(detailed)
    try:
        lines = read_lines(file) if file.read_bytes().strip() else []
    except SourceError as error:
        raise UsageError(f"cannot read the subtitles for {source.name}: {error}") from None
    return [Comment(*line) for line in lines]
