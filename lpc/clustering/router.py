"""Sends frames to their nearest medoid."""

from dataclasses import dataclass

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from lpc.clustering.kmedoids import squared_distances
from lpc.files.location import Location
from lpc.vectors import Vectors

MEDOIDS = "medoids.safetensors"


@dataclass(frozen=True)
class Router:
    images: Vectors  # each medoid's image half, scaled
    sentences: Vectors  # with no columns, if the frames had no lines
    image_scale: float

    def distances(self, images: Vectors) -> Vectors:
        centre = self.images.mean(0)
        return squared_distances(images * self.image_scale - centre, self.images - centre)

    def route(self, images: Vectors) -> NDArray[np.int64]:
        """By the image alone: a new frame has no sentence, and its true one is the answer."""
        return self.distances(images).argmin(1)

    def save(self, folder: Location) -> None:
        arrays = {name: np.array(value, np.float32, ndmin=1) for name, value in vars(self).items()}
        (folder / MEDOIDS).write_bytes(safetensors.numpy.save(arrays))

    @classmethod
    def load(cls, folder: Location) -> Router:
        arrays = safetensors.numpy.load((folder / MEDOIDS).read_bytes())
        return cls(arrays["images"], arrays["sentences"], float(arrays["image_scale"][0]))
