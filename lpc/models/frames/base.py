"""A frame model turns each frame into a query, and says the known line that answers it best."""

import math
import tempfile
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor

from lpc.analysis.retrieval import unit
from lpc.encoders.custom import Embed
from lpc.encoders.embedder import Embedder
from lpc.encoders.pixels import to_pixels
from lpc.errors import LpcError, SourceError, unknown
from lpc.hardware import autocast
from lpc.models.base import Commentator, Spec
from lpc.models.frames import scoring
from lpc.models.frames.bank import Bank
from lpc.models.frames.speaking import View, Wording, speak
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

# Below this cosine, two sentence vectors are about different things.
LEAST_COSINE = 0.3
VOTING_FRAMES = 32


class FrameCommentator(Commentator):
    learns = True
    kinds = ("video", "frames", "images")
    needs = "frames with a line of commentary (videos with subtitles, or captioned images)"
    encoder_roles: ClassVar[tuple[str, ...]] = ("text",)
    column: ClassVar[str] = "embedding"  # the vectors of lines that it works with
    bank: Bank
    scales: Any = None  # or a method, as `scoring.Scales`, if its queries are pictures

    @abstractmethod
    def predict(self, jpegs: list[bytes], images: Vectors | None = None) -> Vectors:
        """`images` are the frames' embeddings, if they are at hand and the model uses them."""

    @cached_property
    def encoder(self) -> Embed:
        encoders, threads = {"image": self.spec["encoder"]}, torch.get_num_threads()
        return Embedder(encoders, self.spec["precision"], threads).image_encoder

    @classmethod
    def make_spec(cls, settings: Any, dataset: Dataset, train: list[SourceRow]) -> Spec:
        own = (dataset.read("lines", row, [cls.column]) for row in train if row.lines)
        lines = next(filter(len, (rows.drop_null() for rows in own)), None)
        if lines is None:
            raise LpcError("none of the dataset's lines is whole enough to be said again")
        return {
            "dimensions": embeddings(lines, cls.column).shape[1],
            "sampling": {key: dataset.settings[key] for key in ("fps", "sampling", "frame_size")},
            "encoder": dataset.encoders["image"],
            "precision": dataset.settings["precision"],
        }

    def evaluate(self, dataset: Dataset, sources: list[SourceRow], update: Update) -> Evaluation:
        pool = Bank.spoken(dataset, sources, self.column, scoring.MAX_POOL)
        guessed = (own for source in sources for own in self.guesses(dataset, source))
        total = sum(source.pairs for source in sources)
        return scoring.evaluate(guessed, total, self.bank, pool, update, self.scales)

    def guesses(self, dataset: Dataset, source: SourceRow) -> Iterator[scoring.Guessed]:
        for own in self.pairs(dataset, source, range(source.pairs)):
            yield own, {"model": self.predict(own.jpegs, own.images)}

    def pairs(
        self, dataset: Dataset, source: SourceRow, places: Sequence[int], column: str = ""
    ) -> Iterator[scoring.Pairs]:
        column = column or self.column
        vectors = embeddings(dataset.read("lines", source, [column]), column)
        columns, more = (
            ["time", "image", "text", "line"],
            ["embedding"] * ("image" in self.encoder_roles),
        )
        for frames in dataset.pairs(source, columns + more, places):
            times, jpegs, texts, lines = frames.select(columns).to_pydict().values()
            images = embeddings(frames) if more else None
            yield scoring.Pairs(source, times, jpegs, texts, lines, vectors[lines], images)

    def commentate(self, source: Source, settings: CommentateSettings) -> Commentary:
        sampling = SamplingSettings(**self.spec["sampling"], decoder=settings.decoder)
        recording = Recording(source, sampling, torch.get_num_threads())
        frames, times, predictions, ends = recording.frames(), [], [], [0]
        with tempfile.TemporaryFile() as reel:  # a long video's frames would not fit in memory

            def jpeg_at(place: int) -> bytes:
                reel.seek(ends[place])
                return reel.read(ends[place + 1] - ends[place])

            while chunk := list(islice(frames, FRAMES_PER_PART)):
                predictions.append(self.predict([frame.image for frame in chunk]))
                for time, jpeg in chunk:
                    times.append(time)
                    ends.append(ends[-1] + reel.write(jpeg))
            predicted = unit(np.concatenate(predictions))
            game = self._game(settings.game or source.game, predicted)
            view = self.view(times, recording.duration, predicted, game)
            if source.kind == "images":  # each picture stands alone
                view = replace(view, end=math.inf, look_ahead=0.5)
            return Commentary(speak(view, settings, self.wording(jpeg_at, game)), recording.damage)

    def view(self, times: list[float], end: float, predicted: Vectors, game: str) -> View:
        return View(times, end, predicted, self.bank.only(game), LEAST_COSINE)

    def wording(self, jpeg_at: Callable[[int], bytes], game: str) -> Wording | None:
        """How it turns the lines that fit into its own, if it does."""
        return None

    def _game(self, named: str | None, predicted: Vectors) -> str:
        """Unless it is named, the game whose lines most of the frames are nearest to."""
        games = self.bank.games
        if named and named not in games and "" not in games:
            raise SourceError(str(unknown("game", named, games)))
        if named or len(games) == 1:
            return named or next(iter(games))
        voters = predicted[:: len(predicted) // VOTING_FRAMES + 1]
        best = self.bank.best(voters, 3).ravel()
        votes = Counter(
            {g: ((own.start <= best) & (best < own.stop)).sum() for g, own in games.items()}
        )
        return votes.most_common(1)[0][0]

    @classmethod
    def save_assets(cls, folder: Location, dataset: Dataset, train: list[SourceRow]) -> None:
        Bank.spoken(dataset, train, cls.column).save(folder)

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
            for pairs in self.pairs(dataset, source, places)
            for jpeg, target in zip(pairs.jpegs, pairs.targets, strict=True)
        ]

    def predict(self, jpegs: list[bytes], images: Vectors | None = None) -> Vectors:
        pixels = np.stack([to_pixels(jpeg, self.settings.input_size) for jpeg in jpegs])
        with torch.inference_mode(), autocast(self.device, self.settings.mixed_precision):
            return np.asarray(self.embed(torch.from_numpy(pixels).to(self.device)).float().cpu())
