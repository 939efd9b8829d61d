"""Chooses K from the fits of each candidate, and describes the clusters that result."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lpc.clustering.kmedoids import WEAK_ABOVE, Fit, distortion_ratios, squared_distances
from lpc.clustering.router import Router
from lpc.clustering.sample import Sample
from lpc.settings import ClusterSettings
from lpc.storage.dataset import Dataset

MEMBERS_SHOWN = 4
CLEAR_SILHOUETTE = 0.25  # the usual bar for any structure at all


def candidates(sample: Sample, settings: ClusterSettings) -> list[int]:
    """The Ks to fit: 1, 2, 3 and so on, stopping well short of the number of points."""
    most = min(settings.k or settings.max_k, len(sample.points) // (1 if settings.k else 2))
    return list(range(1, most + 1))


@dataclass(frozen=True)
class Choice:
    sample: Sample
    fits: list[Fit]  # for K = 1, 2, 3 and so on
    fixed: bool  # K was given, and is the last

    @property
    def ratios(self) -> list[float]:
        return distortion_ratios([fit.distortion for fit in self.fits], self.sample.points.shape[1])

    @property
    def k(self) -> int:
        return len(self.fits) if self.fixed else int(np.argmin(self.ratios)) + 1

    @property
    def medoids(self) -> list[int]:
        return self.fits[self.k - 1].medoids

    @property
    def is_clear(self) -> bool:
        """f(K) says only what the last cluster adds, so a K that was given is judged as a whole."""
        if self.fixed:
            return (self.fits[-1].silhouette or 0) > CLEAR_SILHOUETTE
        return self.ratios[self.k - 1] <= WEAK_ABOVE

    def router(self) -> Router:
        images, sentences = np.hsplit(
            self.sample.points[self.medoids], [self.sample.image_dimensions]
        )
        return Router(images, sentences, self.sample.image_scale)

    def summary(self) -> dict[str, Any]:
        numbered = enumerate(zip(self.ratios, self.fits, strict=True), 1)
        return {
            "k": len(self.medoids),
            "structure": "clear" if self.is_clear else "weak",
            "fitted_on": len(self.sample.points),
            "sampled_from": self.sample.population,
            "curve": [
                {"k": k, "f": ratio, "distortion": fit.distortion, "silhouette": fit.silhouette}
                for k, (ratio, fit) in numbered
            ],
        }

    def moments(self, dataset: Dataset) -> list[list[dict[str, Any]]]:
        """For each cluster, its medoid and then a few members, from near it to its edge."""
        distances = squared_distances(self.sample.points, self.sample.points[self.medoids])
        labels = distances.argmin(1)
        shown = []
        for cluster, medoid in enumerate(self.medoids):
            others = [
                p for p in np.argsort(distances[:, cluster]) if labels[p] == cluster and p != medoid
            ]
            places = np.linspace(0, len(others) - 1, min(MEMBERS_SHOWN, len(others))).round()
            members = [others[int(place)] for place in places]
            shown.append([self._moment(dataset, point) for point in (medoid, *members)])
        return shown

    def _moment(self, dataset: Dataset, point: int) -> dict[str, Any]:
        source, time = self.sample.places[point]
        row = dataset.frame_near(source, time, ["time", "image", "text"])
        return {"source_id": source.source_id, "path": source.path, "name": source.name, **row}
