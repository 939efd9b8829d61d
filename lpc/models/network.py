"""What a model that learns offers to the training loop. Networks are single-device code."""

from abc import ABCMeta, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from lpc.errors import LpcError
from lpc.hardware import best_device
from lpc.models.trainable import Trainable
from lpc.records import SourceRow
from lpc.storage.dataset import Dataset
from lpc.storage.run import Run

Example = tuple[np.ndarray[Any, Any], ...]
Batch = tuple[Tensor, ...]


class Network(Trainable, nn.Module, metaclass=ABCMeta):
    settings: Any
    # False if an example's loss depends on the rest of its batch. Each worker then takes all of it.
    splits_batches: ClassVar[bool] = True

    def count_examples(self, dataset: Dataset, source: SourceRow) -> int:
        """By default, one for each of its frames or windows that has words."""
        return source.pairs

    @abstractmethod
    def examples(self, dataset: Dataset, source: SourceRow, places: Sequence[int]) -> list[Example]:
        """One for each of these places among the source's examples, which are in order."""

    def prepare(self, dataset: Dataset, train: list[SourceRow]) -> None:
        """Sets the starting weights that are not random."""

    def prepare_steps(self) -> None:
        """Loads whatever only the training loop needs."""

    def conclude(
        self, dataset: Dataset, train: list[SourceRow], validate: Callable[..., dict[str, float]]
    ) -> str:
        """Makes any last choices after training, and says what they were.

        `validate` scores the model, as it then is, on the validation split. It may be given
        a part of the model to score in its place.
        """
        return ""

    def collate(self, examples: list[Example]) -> Batch:
        """Stacks each array of the examples, padded with zeros to the largest."""
        batch = []
        for arrays in zip(*examples, strict=True):
            shape = map(max, zip(*(array.shape for array in arrays), strict=True))
            stacked = np.zeros((len(arrays), *shape), arrays[0].dtype)
            for row, array in enumerate(arrays):
                stacked[row][tuple(map(slice, array.shape))] = array
            batch.append(torch.from_numpy(stacked))
        return tuple(batch)

    @abstractmethod
    def forward(self, *batch: Tensor) -> tuple[Tensor, Tensor]:
        """The summed loss of a batch, and the count that it is to be averaged over."""

    def weights(self) -> dict[str, Tensor]:
        """Its state, with each tied tensor once."""
        names = dict(self.named_parameters()) | dict(self.named_buffers())
        return {name: tensor for name, tensor in self.state_dict().items() if name in names}

    def set_weights(self, weights: dict[str, Tensor]) -> None:
        if weights.keys() != self.weights().keys():
            raise LpcError("the stored weights are not those of this model")
        self.load_state_dict(weights, strict=False)

    def restored(self, run: Run) -> Self:
        self.set_weights(safetensors.torch.load(run.weights.read_bytes()))
        return self.eval().requires_grad_(False).to(best_device())

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


def tensor_bytes(tensors: dict[str, Tensor]) -> bytes:
    return safetensors.torch.save({k: t.detach().cpu().contiguous() for k, t in tensors.items()})
