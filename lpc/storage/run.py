"""A run folder: all that is needed to use a trained model elsewhere.

`training.json` says what is being trained there. `run.json` is written last, and marks the model
as finished.
"""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from lpc.errors import UsageError
from lpc.files.location import Location, PathLike
from lpc.records import digest, now
from lpc.settings import IngestSettings
from lpc.storage.metadata import is_taken, read_metadata, write_metadata
from lpc.storage.receipts import Subject, withdraw
from lpc.storage.tables import SHARD_FILE

PLAN = "training.json"
FINISHED = "run.json"
# All that lpc writes below a run for its clusters and their models.
PARTS = (
    rf"clusters/(clusters\.json|medoids\.safetensors|assignments/{SHARD_FILE})"
    r"|members/\d+/((training|run|spec)\.json|(model|checkpoint)\.safetensors)"
)


@dataclass(frozen=True)
class Plan:
    """What is trained, on what. Training resumes only under an equal plan."""

    model: str
    settings: dict[str, Any]
    dataset: str = field(compare=False)  # where it was
    data_version: str
    ingest: dict[str, Any]
    encoders: dict[str, dict[str, str]]
    seen: list[str]  # ids and versions of the sources used for training or validation
    dataset_id: str = field(default="", compare=False)  # format 1 has none

    @classmethod
    def of(cls, stored: dict[str, Any]) -> Plan:
        return cls(**stored | {"ingest": IngestSettings().essentials() | stored["ingest"]})


@dataclass(frozen=True)
class Training:
    """How a training went. The defaults are those of a model that learns nothing."""

    examples: int = 0
    workers: int = 0
    kept_epoch: int = 0
    history: list[dict[str, float]] = field(default_factory=list)  # each epoch's losses
    note: str = ""
    finished_at: str = field(default="", compare=False)  # format 1 has none

    @property
    def losses(self) -> dict[str, float]:
        """Of the epoch whose weights were kept."""
        return self.history[self.kept_epoch - 1] if self.history else {}


class FinishedRun(NamedTuple):
    plan: Plan
    spec: dict[str, Any]  # what the model took from its data
    training: Training


@dataclass(frozen=True)
class Run:
    root: Location
    is_member: bool = False  # of a model that has one for each cluster

    @classmethod
    def at(cls, path: PathLike) -> Run:
        return cls(Location.of(path))

    @property
    def weights(self) -> Location:
        return self.root / "model.safetensors"

    @property
    def checkpoint(self) -> Location:
        return self.root / "checkpoint.safetensors"

    @property
    def spec(self) -> Location:
        """What the model took from its data, until `run.json` has it."""
        return self.root / "spec.json"

    @property
    def clusters(self) -> Location:
        return self.root / "clusters"

    @property
    def seen(self) -> Location:
        """The content and marks of the sources that the model learned from."""
        return self.root / "seen" / "sources.parquet"

    @property
    def evaluation(self) -> Location:
        return self.root / "evaluation"

    def as_subject(self) -> Subject:
        plan = self.read().plan
        return Subject(self.root.uri, digest(plan.model, plan.settings, plan.data_version))

    def member(self, cluster: int) -> Run:
        return Run(self.root / "members" / str(cluster), is_member=True)

    def copy_to(self, other: Run) -> None:
        """Replaces the other's model, and leaves whatever else the user keeps there."""
        mine, theirs = self.root / FINISHED, other.root / FINISHED
        if theirs.exists() and theirs.read_bytes() == mine.read_bytes():
            return
        other.unfinish()
        other.root.delete_files(PARTS)
        files = sorted(
            self.root.files(recursive=True), key=lambda file: file == self.root / FINISHED
        )
        for file in files:
            if not file.name.startswith("."):
                file.copy_to(other.root / file.uri.removeprefix(f"{self.root}/"))

    def started_plan(self) -> Plan | None:
        """The plan of the last training started here, or None if the folder is free."""
        if is_taken(self.root / PLAN, "an lpc run"):
            return Plan.of(read_metadata(self.root / PLAN, "an lpc run"))
        return None

    def start(self, plan: Plan) -> None:
        self.checkpoint.delete()
        if self._has_members():  # they are replaced one by one, so the whole must go
            self.unfinish()
            self.root.delete_files(PARTS)
        write_metadata(self.root / PLAN, asdict(plan))

    def has_work(self) -> bool:
        return self.is_finished() or self.checkpoint.exists() or self._has_members()

    def _has_members(self) -> bool:
        return bool((self.root / "members").files(recursive=True))

    def is_finished(self) -> bool:
        return (self.root / FINISHED).exists()

    def unfinish(self) -> None:
        """Withdraws the model and its reports, which must not pass for those of the next model."""
        withdraw(self.evaluation)
        (self.root / FINISHED).delete()

    def finish(self, plan: Plan, spec: dict[str, Any], training: Training) -> None:
        training = replace(training, finished_at=now())
        values = {**asdict(plan), "spec": spec, "result": asdict(training)}
        write_metadata(self.root / FINISHED, values)
        self.spec.delete()
        self.checkpoint.delete()

    def read(self) -> FinishedRun:
        if not self.is_finished() and (self.root / PLAN).exists():
            raise UsageError(f"training has not finished in {self.root}; repeat it to resume")
        values = read_metadata(self.root / FINISHED, "an lpc run")
        spec, result = values.pop("spec"), values.pop("result")
        return FinishedRun(Plan.of(values), spec, Training(**result))
