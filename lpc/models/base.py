"""What every commentator offers to the pipelines. Those that learn are in `network`."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

from lpc.models import model_class
from lpc.progress import Update
from lpc.records import Commentary, Evaluation, Source, SourceRow
from lpc.settings import CommentateSettings, Settings
from lpc.storage.dataset import Dataset
from lpc.storage.location import Location
from lpc.storage.run import Run

Spec = dict[str, Any]


class Commentator(ABC):
    Settings: ClassVar[type[Settings]]
    kinds: ClassVar[tuple[str, ...]]  # the kinds of source that it can commentate
    needs: ClassVar[str]  # what it learns from or is scored on, in words for an error message
    learns: ClassVar[bool] = False
    member: ClassVar[str | None] = None  # the model that it has one of for each cluster
    encoder_roles: ClassVar[tuple[str, ...]] = ()  # the dataset's encoders that it depends on
    ingest_with: ClassVar[dict[str, Any]] = {}  # settings that would remove an `obstacle`
    needs_validation: ClassVar[bool] = False  # without it, it keeps its starting weights

    def __init__(self, settings: Any, spec: Spec) -> None:
        super().__init__()
        self.settings = settings
        self.spec = spec

    @classmethod
    def usable(cls, dataset: Dataset) -> list[SourceRow]:
        rows = (row for row in dataset.finished() if row.kind in cls.kinds)
        return [row for row in rows if row.pairs or not cls.learns]

    @classmethod
    def training_sources(cls, dataset: Dataset) -> tuple[list[SourceRow], list[SourceRow]]:
        """Those to train on, and those to validate on."""
        usable = cls.usable(dataset) if cls.learns else []
        train, validation = ([r for r in usable if r.split == s] for s in ("train", "validation"))
        return train, validation

    @classmethod
    def obstacle(cls, dataset: Dataset) -> str | None:
        """Why it cannot work with the way that a dataset was ingested, if it cannot."""
        return None

    @classmethod
    def make_spec(cls, settings: Any, dataset: Dataset, train: list[SourceRow]) -> Spec:
        """What the model takes from its data, such as sizes or a vocabulary, as JSON."""
        return {}

    @classmethod  # noqa: B027
    def save_assets(cls, folder: Location, dataset: Dataset, train: list[SourceRow]) -> None:
        """Writes whatever the model needs beside its weights."""

    @abstractmethod
    def evaluate(
        self, dataset: Dataset, sources: list[SourceRow], update: Update
    ) -> Evaluation: ...

    @abstractmethod
    def commentate(self, source: Source, settings: CommentateSettings) -> Commentary: ...

    def restored(self, run: Run) -> Self:
        """Ready for use, with whatever training left in the run."""
        return self


def load_model(run: Run) -> Commentator:
    plan, spec, _ = run.read()
    kind = model_class(plan.model)
    return kind(kind.Settings(**plan.settings), spec).restored(run)
