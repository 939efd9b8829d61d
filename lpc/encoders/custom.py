"""Encoders that a plugin provides, in place of a model from the hub."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from lpc import plugins
from lpc.errors import SetupError
from lpc.vectors import Vectors

PREFIX = "plugin "  # of a revision

Embed = Callable[[list[Any]], Vectors]


class Encoder(ABC):
    # Change it whenever the vectors change, and the next ingest embeds the dataset again.
    revision: ClassVar[str] = "1"
    gpu_bytes: ClassVar[int] = 0  # the size of its weights, if it wants a GPU

    @abstractmethod
    def __call__(self, batch: list[Any]) -> ArrayLike:
        """A vector for each JPEG, as an image encoder, or for each string, as a text encoder."""


def revision_of(name: str) -> str | None:
    plugin = plugins.load("encoders", name)
    return f"{PREFIX}{name} {plugin.revision}" if plugin else None


def is_custom(pin: dict[str, str]) -> bool:
    return pin["revision"].startswith(PREFIX)


def stated_gpu_bytes(pin: dict[str, str]) -> int:
    return int(getattr(plugins.load("encoders", pin["name"]), "gpu_bytes", 0))


def custom_encoder(pin: dict[str, str], unit_length: bool = False) -> Embed:
    name = pin["name"]
    if revision_of(name) != pin["revision"]:
        raise SetupError(f"the encoder {pin['revision']!r} is needed; install or register it")
    encoder = plugins.load("encoders", name)()

    def embed(batch: list[Any]) -> Vectors:
        vectors = np.array(encoder(batch), np.float32)
        if vectors.ndim != 2 or len(vectors) != len(batch):
            raise SetupError(
                f"the encoder {name} gave shape {vectors.shape} for {len(batch)} inputs"
            )
        if unit_length:
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        return vectors

    return embed
