"""A frame model predicts the vector of the line being spoken, and says the nearest known line."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor

from lpc.encoders.pixels import to_pixels
from lpc.hardware import autocast
from lpc.models.base import Commentator, Spec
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


class FrameCommentator(Commentator):
    learns = True
    kinds = ("video", "frames", "images")
    needs = "frames with a line of commentary (videos with subtitles, or captioned images)"
    encoder_roles: ClassVar[tuple[str, ...]] = ("text",)
    bank: Bank

    @abstractmethod
    def predict(self, jpegs: list[bytes], images: Vectors | None = None) -> Vectors:
        """`images` are the frames' embeddings, if they are at hand and the model uses them."""

    @classmethod
    def make_spec(cls, settings: Any, dataset: Dataset, train: list[SourceRow]) -> Spec:
        lines = dataset.read("lines", train[0].source_id, ["embedding"])
        sampling = {key: dataset.settings[key] for key in ("fps", "sampling", "frame_size")}
        encoder = {"encoder": dataset.encoders["image"], "precision": dataset.settings["precision"]}
        return {"dimensions": embeddings(lines).shape[1], "sampling": sampling, **encoder}

    def evaluate(self, dataset: Dataset, sources: list[SourceRow], update: Update) -> Evaluation:
        pool = Bank.collect(dataset, sources, scoring.MAX_POOL)
        batches = (
            pairs
            for source in sources
            for pairs in _pairs(dataset, source, range(source.pairs), "image" in self.encoder_roles)
        )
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

    @classmethod
    def save_assets(cls, folder: Location, dataset: Dataset, train: list[SourceRow]) -> None:
        Bank.collect(dataset, train).save(folder)

    def restored(self, run: Run) -> Self:
        if not run.is_member:  # a member uses the bank of the whole
            self.bank = Bank.load(run.root)
        return super().restored(run)


class FrameModel(FrameCommentator, Network):
    """A network from pixels to a sentence vector."""

    @abstractmethod
    def embed(self, pixels: Tensor) -> Tensor:
        """(batch, side, side, 3) of uint8 -> (batch, dimensions)"""

    def examples(self, dataset: Dataset, source: SourceRow, places: Sequence[int]) -> list[Example]:
        return [
            (to_pixels(jpeg, self.settings.input_size), target)
            for pairs in _pairs(dataset, source, places)
            for jpeg, target in zip(pairs.jpegs, pairs.targets, strict=True)
        ]

    def predict(self, jpegs: list[bytes], images: Vectors | None = None) -> Vectors:
        pixels = np.stack([to_pixels(jpeg, self.settings.input_size) for jpeg in jpegs])
        with torch.inference_mode(), autocast(self.device, self.settings.mixed_precision):
            return np.asarray(self.embed(torch.from_numpy(pixels).to(self.device)).float().cpu())


def _pairs(
    dataset: Dataset, source: SourceRow, places: Sequence[int], with_images: bool = False
) -> Iterator[scoring.Pairs]:
    vectors = embeddings(dataset.read("lines", source.source_id, ["embedding"]))
    columns = ["time", "image", "text", "line"]
    for frames in dataset.pairs(source.source_id, columns + ["embedding"] * with_images, places):
        times, jpegs, texts, lines = frames.select(columns).to_pydict().values()
        images = embeddings(frames) if with_images else None
        yield scoring.Pairs(source, times, jpegs, texts, lines, vectors[lines], images)
