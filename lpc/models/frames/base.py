"""A frame model turns each frame into a query, and says the known line that answers it best."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import batched
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor

from lpc.commentary.moments import FrameMoment, Increment, frame_moments
from lpc.commentary.timeline import Timeline
from lpc.commentary.writer import Candidate, Context, Spec, Writer
from lpc.encoders.custom import Embed
from lpc.encoders.embedder import Embedder
from lpc.encoders.pixels import to_pixels
from lpc.errors import LpcError, SourceError, unknown
from lpc.files.location import Location
from lpc.hardware import autocast
from lpc.models.frames.bank import Bank
from lpc.models.frames.choosing import SceneMemory, View, fitting_lines
from lpc.models.network import Example, Network
from lpc.models.trainable import Trainable
from lpc.records import SourceRow
from lpc.storage.dataset import Dataset
from lpc.storage.pairs import read_pairs
from lpc.storage.run import Run
from lpc.storage.tables import embeddings
from lpc.vectors import Vectors, unit

# Below this cosine, two sentence vectors are about different things.
LEAST_COSINE = 0.3
VOTING_FRAMES = 32
FRAMES_AT_ONCE = 64


class FrameRetriever(Writer, Trainable):
    kinds = ("video", "frames", "images")
    needs = "frames with a line of commentary (videos with subtitles, or captioned images)"
    encoder_roles: ClassVar[tuple[str, ...]] = ("text",)
    column: ClassVar[str] = "embedding"  # the vectors of lines that it works with
    bank: Bank
    scales: Any = None  # a method, if its queries are pictures: see `Bank.scaled`

    @property
    def neighbours(self) -> int:
        """How many frames on each side of a frame go into its query."""
        return 0

    @abstractmethod
    def predict(self, jpegs: list[bytes], images: Vectors | None = None) -> Vectors:
        """`images` are the frames' embeddings, if they are at hand and the model uses them."""

    @cached_property
    def encoder(self) -> Embed:
        encoders, threads = {"image": self.spec["encoder"]}, torch.get_num_threads()
        return Embedder(encoders, self.spec["precision"], threads).image_encoder

    @classmethod
    def make_spec(cls, settings: Any, dataset: Dataset, train: list[SourceRow]) -> Spec:
        tables = (dataset.read("lines", row, [cls.column]) for row in train if row.lines)
        lines = next(filter(len, (rows.drop_null() for rows in tables)), None)
        if lines is None:
            raise LpcError("none of the dataset's lines is whole enough to be said again")
        return {
            "dimensions": embeddings(lines, cls.column).shape[1],
            "sampling": {key: dataset.settings[key] for key in ("fps", "sampling", "frame_size")},
            "encoder": dataset.encoders["image"],
            "precision": dataset.settings["precision"],
        }

    def find_moments(self, timeline: Timeline) -> Iterator[Increment[FrameMoment]]:
        return frame_moments(timeline, self.neighbours)

    def write(self, moments: list[FrameMoment], context: Context) -> list[Iterator[Candidate]]:
        memory, clip = context.keep(SceneMemory), moments[0].clip
        seen = memory.vectors[len(memory.vectors) - clip.overlap :]
        for frames in batched(clip.frames[clip.overlap :], FRAMES_AT_ONCE, strict=False):
            stored = [frame.embedding for frame in frames if frame.embedding is not None]
            images = np.stack(stored) if len(stored) == len(frames) else None
            seen.extend(unit(self.predict([frame.image for frame in frames], images)))
        memory.vectors, vectors = seen, np.stack(seen)
        if memory.game is None:
            memory.game = self.game_of(context.settings.game or context.timeline.game, vectors)
        return fitting_lines(self.view(vectors, memory.game), moments, context)

    def view(self, vectors: Vectors, game: str) -> View:
        """`vectors` are what `predict` gave for some frames in a row."""
        return View(vectors, self.bank.only(game), LEAST_COSINE)

    def game_of(self, named: str | None, predicted: Vectors) -> str:
        """Unless it is named, the game whose lines most of the frames are nearest to."""
        games = self.bank.games
        if named and named not in games and "" not in games:
            raise SourceError(str(unknown("game", named, games)))
        if named or len(games) == 1:
            return named or next(iter(games))
        voters = predicted[:: len(predicted) // VOTING_FRAMES + 1]
        best = self.bank.best(voters, 3).ravel()
        votes = Counter(
            {g: ((span.start <= best) & (best < span.stop)).sum() for g, span in games.items()}
        )
        return votes.most_common(1)[0][0]

    @classmethod
    def save_assets(cls, folder: Location, dataset: Dataset, train: list[SourceRow]) -> None:
        Bank.spoken(dataset, train, cls.column).save(folder)

    def restored(self, run: Run) -> Self:
        if not run.is_member:  # a member uses the bank of the whole
            self.bank = Bank.load(run.root)
        return super().restored(run)


class FrameModel(FrameRetriever, Network):
    """A network from pixels to a sentence vector."""

    @abstractmethod
    def embed(self, pixels: Tensor) -> Tensor:
        """(batch, side, side, 3) of uint8 -> (batch, dimensions)"""

    def examples(self, dataset: Dataset, source: SourceRow, places: Sequence[int]) -> list[Example]:
        return [
            (to_pixels(jpeg, self.settings.input_size), target)
            for pairs in read_pairs(dataset, source, places, self.column, with_images=False)
            for jpeg, target in zip(pairs.jpegs, pairs.targets, strict=True)
        ]

    def predict(self, jpegs: list[bytes], images: Vectors | None = None) -> Vectors:
        pixels = np.stack([to_pixels(jpeg, self.settings.input_size) for jpeg in jpegs])
        with torch.inference_mode(), autocast(self.device, self.settings.mixed_precision):
            return np.asarray(self.embed(torch.from_numpy(pixels).to(self.device)).float().cpu())
