"""`frame-cnn-clustered`: the first paper's baseline, with one CNN for each cluster of moments."""

from typing import ClassVar, Self

import numpy as np

from lpc.clustering.router import Router
from lpc.commentary.writer import Spec
from lpc.encoders.hub import Pin
from lpc.models.frames.base import FrameModel, FrameRetriever
from lpc.models.frames.cnn import FrameCnnSettings
from lpc.models.loading import load_model
from lpc.settings import ClusterSettings, Values
from lpc.storage.run import Run
from lpc.vectors import Vectors


class ClusteredSettings(FrameCnnSettings, ClusterSettings):
    stage = "train"
    other_stages = ("cluster",)
    presets: ClassVar[dict[str, Values]] = {
        **FrameCnnSettings.presets,
        "paper": FrameCnnSettings.presets["paper"] | ClusterSettings.presets["paper"],
    }
    space: ClassVar[Values] = {**FrameCnnSettings.space, "k": {"low": 2, "high": 10}}


class FrameCnnClustered(FrameRetriever):
    Settings = ClusteredSettings
    member = "frame-cnn"
    encoder_roles = ("text", "image")

    @classmethod
    def pretrained(cls, spec: Spec) -> list[Pin]:
        return [spec["encoder"]]

    def restored(self, run: Run) -> Self:
        self.router = Router.load(run.clusters)
        members = (load_model(run.member(cluster)) for cluster in range(self.spec["k"]))
        self.members = [member for member in members if isinstance(member, FrameModel)]
        super().restored(run)
        for member in self.members:
            member.bank = self.bank
        return self

    def predict(self, jpegs: list[bytes], images: Vectors | None = None) -> Vectors:
        clusters = self.router.route(self.encoder(jpegs) if images is None else images)
        predicted = np.zeros((len(jpegs), self.bank.vectors.shape[1]), np.float32)
        for cluster in np.unique(clusters):
            rows = np.flatnonzero(clusters == cluster)
            predicted[rows] = self.members[cluster].predict([jpegs[row] for row in rows])
        return predicted
