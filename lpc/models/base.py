"""What every model offers to the training loop and the pipelines. Models are single-device code."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from lpc.hardware import best_device
from lpc.models import model_class
from lpc.progress import Update
from lpc.records import Commentary, Evaluation, Source, SourceRow
from lpc.settings import CommentateSettings, TrainSettings
from lpc.storage.dataset import Dataset
from lpc.storage.location import Location
from lpc.storage.run import Run

Example = tuple[np.ndarray[Any, Any], ...]
Batch = tuple[Tensor, ...]
Spec = dict[str, Any]


class Model(nn.Module, ABC):
    Settings: ClassVar[type[TrainSettings]]
    needs: ClassVar[str]  # what it learns from, in words for an error message
    encoder_roles: ClassVar[tuple[str, ...]] = ()  # the dataset's encoders that it depends on

    def __init__(self, settings: Any, spec: Spec) -> None:
        super().__init__()
        self.settings = settings
        self.spec = spec

    @classmethod
    @abstractmethod
    def example_count(cls, source: SourceRow) -> int:
        """How many examples a source gives this model."""

    @classmethod
    def usable(cls, dataset: Dataset) -> list[SourceRow]:
        return [row for row in dataset.sources() if row.status == "ok" and cls.example_count(row)]

    @classmethod
    @abstractmethod
    def make_spec(cls, settings: Any, dataset: Dataset, train: list[SourceRow]) -> Spec:
        """What the network takes from its data, such as sizes or a vocabulary, as JSON."""

    @abstractmethod
    def examples(self, dataset: Dataset, source: SourceRow) -> list[Example]: ...

    def collate(self, examples: list[Example]) -> Batch:
        return tuple(torch.from_numpy(np.stack(column)) for column in zip(*examples, strict=True))

    @abstractmethod
    def forward(self, *batch: Tensor) -> tuple[Tensor, Tensor]:
        """The summed loss of a batch, and the count that it is to be averaged over."""

    @abstractmethod
    def evaluate(
        self, dataset: Dataset, sources: list[SourceRow], update: Update
    ) -> Evaluation: ...

    @abstractmethod
    def commentate(self, source: Source, settings: CommentateSettings) -> Commentary: ...

    def save_assets(self, folder: Location, dataset: Dataset, train: list[SourceRow]) -> None:
        """Writes whatever the model needs beside its weights."""

    def load_assets(self, folder: Location) -> None:
        """Reads what `save_assets` wrote."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


def tensor_bytes(tensors: dict[str, Tensor]) -> bytes:
    return safetensors.torch.save({k: t.detach().cpu().contiguous() for k, t in tensors.items()})


def load_model(run: Run) -> Model:
    plan, spec, _ = run.read()
    kind = model_class(plan.model)
    model = kind(kind.Settings(**plan.settings), spec)
    model.load_state_dict(safetensors.torch.load(run.weights.read_bytes()))
    model.load_assets(run.root)
    return model.eval().requires_grad_(False).to(best_device())
