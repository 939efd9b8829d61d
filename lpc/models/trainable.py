"""What a model that learns offers to training. It is apart from `Writer`, which only speaks."""

from typing import Any, ClassVar, Self

from lpc.commentary.writer import Spec
from lpc.files.location import Location
from lpc.records import SourceRow
from lpc.storage.dataset import Dataset
from lpc.storage.run import Run


class Trainable:
    kinds: ClassVar[tuple[str, ...]]  # the kinds of source that it learns from
    member: ClassVar[str | None] = None  # the model that it has one of for each cluster
    encoder_roles: ClassVar[tuple[str, ...]] = ()  # the dataset's encoders that it depends on
    ingest_with: ClassVar[dict[str, Any]] = {}  # settings that would remove an `obstacle`
    needs_validation: ClassVar[bool] = False  # without it, it keeps its starting weights
    works_untrained: ClassVar[bool] = False

    @classmethod
    def training_sources(cls, dataset: Dataset) -> tuple[list[SourceRow], list[SourceRow]]:
        """Those to train on, and those to validate on."""
        paired = [row for row in dataset.finished() if row.kind in cls.kinds and row.pairs]
        train, validation = ([r for r in paired if r.split == s] for s in ("train", "validation"))
        return train, validation

    @classmethod
    def takes_steps(cls, settings: Any) -> bool:
        """Whether these settings leave it anything to learn by gradient."""
        return True

    @classmethod
    def obstacle(cls, dataset: Dataset) -> str | None:
        """Why it cannot work with the way that a dataset was ingested, if it cannot."""
        return None

    @classmethod
    def make_spec(cls, settings: Any, dataset: Dataset, train: list[SourceRow]) -> Spec:
        """What the model takes from its data, such as sizes or a vocabulary, as JSON."""
        return {}

    @classmethod
    def save_assets(cls, folder: Location, dataset: Dataset, train: list[SourceRow]) -> None:
        """Writes whatever the model needs beside its weights."""

    def restored(self, run: Run) -> Self:
        """Ready for use, with whatever training left in the run."""
        return self
