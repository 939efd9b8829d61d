"""A frame model predicts the vector of the line being spoken, and says the nearest known line."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import islice
from typing import Any, Self

import numpy as np
import pyarrow.compute as pc
import torch
from torch import Tensor

from lpc.encoders.pixels import to_pixels
from lpc.hardware import autocast
from lpc.models.base import Spec
from lpc.models.frames import scoring, speaking
from lpc.models.frames.bank import Bank
from lpc.models.network import Example, Network
from lpc.progress import Update
from lpc.records import Commentary, Evaluation, Source, SourceRow
from lpc.settings import CommentateSettings, SamplingSettings
from lpc.sources.reader import FRAMES_PER_PART
from lpc.sources.recording import Recording
from lpc.storage.dataset import Dataset
from lpc.storage.location import Location
from lpc.storage.run import Run
from lpc.storage.tables import Vectors, embeddings


class FrameModel(Network):
    kinds = ("video", "frames", "images")
    needs = "frames with a line of commentary (videos with subtitles, or captioned images)"
    encoder_roles = ("text",)
    bank: Bank

    @abstractmethod
    def embed(self, pixels: Tensor) -> Tensor:
        """(batch, side, side, 3) of uint8 -> (batch, dimensions)"""

    @classmethod
    def make_spec(cls, settings: Any, dataset: Dataset, train: list[SourceRow]) -> Spec:
        lines = dataset.read("lines", train[0].source_id, ["embedding"])
        sampling = {key: dataset.settings[key] for key in ("fps", "sampling", "frame_size")}
        return {"dimensions": embeddings(lines).shape[1], "sampling": sampling}

    def examples(self, dataset: Dataset, source: SourceRow) -> list[Example]:
        return [
            (to_pixels(jpeg, self.settings.input_size), target)
            for pairs in _pairs(dataset, source)
            for jpeg, target in zip(pairs.jpegs, pairs.targets, strict=True)
        ]

    def predict(self, jpegs: list[bytes]) -> Vectors:
        pixels = np.stack([to_pixels(jpeg, self.settings.input_size) for jpeg in jpegs])
        with torch.inference_mode(), autocast(self.device, self.settings.mixed_precision):
            return np.asarray(self.embed(torch.from_numpy(pixels).to(self.device)).float().cpu())

    def evaluate(self, dataset: Dataset, sources: list[SourceRow], update: Update) -> Evaluation:
        pool = Bank.collect(dataset, sources, scoring.MAX_POOL)
        batches = (pairs for source in sources for pairs in _pairs(dataset, source))
        total = sum(source.pairs for source in sources)
        return scoring.evaluate(self.predict, batches, total, self.bank, pool, update)

    def commentate(self, source: Source, settings: CommentateSettings) -> Commentary:
        sampling = SamplingSettings(**self.spec["sampling"], decoder=settings.decoder)
        recording = Recording(source, sampling, torch.get_num_threads())
        frames = recording.frames()
        times: list[float] = []
        predictions = []
        while chunk := list(islice(frames, FRAMES_PER_PART)):
            times += [frame.time for frame in chunk]
            predictions.append(self.predict([frame.image for frame in chunk]))
        comments = speaking.choose_lines(
            times, np.concatenate(predictions), self.bank, recording.duration, settings
        )
        return Commentary(comments, recording.damage)

    def save_assets(self, folder: Location, dataset: Dataset, train: list[SourceRow]) -> None:
        Bank.collect(dataset, train).save(folder)

    def restored(self, run: Run) -> Self:
        self.bank = Bank.load(run.root)
        return super().restored(run)


def _pairs(dataset: Dataset, source: SourceRow) -> Iterator[scoring.Pairs]:
    vectors = embeddings(dataset.read("lines", source.source_id, ["embedding"]))
    for frames in dataset.stream("frames", source.source_id, ["time", "image", "text", "line"]):
        if len(frames := frames.filter(pc.is_valid(frames["line"]))):
            times, jpegs, texts, lines = frames.to_pydict().values()
            yield scoring.Pairs(source, times, jpegs, texts, lines, vectors[lines])
