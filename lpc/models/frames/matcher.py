"""`frame-matcher`: a pretrained image-text model finds the line that fits a frame.

Taken as it is, such a model gives the same few lines to every frame. So a line's score is how
unusually well it fits this frame, among frames of its game: a z-score. A linear adapter adds what
the neighbouring frames and the previous line say. It starts from a ridge regression of lines on
frames, which a few hundred pairs are enough for, and is then trained contrastively.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize, pad

from lpc.commentary.writer import Spec
from lpc.encoders.hub import Pin, reads_text
from lpc.encoders.image import ImageEncoder
from lpc.encoders.pixels import probe_frames
from lpc.errors import LpcError
from lpc.files.location import Location
from lpc.models.frames.bank import MAX_POOL, Bank
from lpc.models.frames.base import FrameRetriever
from lpc.models.frames.choosing import View
from lpc.models.network import Example, Network
from lpc.records import SourceRow
from lpc.settings import IMAGE_TEXT_ENCODER, TrainSettings, Values
from lpc.storage.dataset import Dataset
from lpc.storage.tables import embeddings
from lpc.vectors import Vectors, unit

# Of each game, for the mean and the spread of a line's scores.
REFERENCE_FRAMES, REFERENCE_SOURCES = 8192, 256
# Fewer would make the scenes of one short clip seem the usual thing, so bundled ones are added.
LEAST_REFERENCE_FRAMES = 50
REGRESSION_PAIRS = 32_768
# With few frames the spread is doubtful, so it is drawn towards one that is equal for all lines.
PRIOR_FRAMES = 200
# This much of a line's mean score stays in, or lines that suit no frame would win some.
KEPT_MEAN = 0.3
# Of the z-score that the best of as many unrelated lines would have.
LEAST_FIT = 0.8
# The previous line is withheld from this share of examples.
FORGOTTEN_SHARE = 0.5


class MatcherSettings(TrainSettings):
    presets: ClassVar[dict[str, Values]] = {"tiny": {"epochs": 3}}
    space: ClassVar[Values] = {
        "neighbours": [1, 2, 4],
        "ridge": {"low": 0.1, "high": 10.0, "log": True},
        "strength": [0.5, 1, 2, 4],
        "dropout": [0, 0.1, 0.3],
        "learning_rate": {"low": 1e-5, "high": 1e-3, "log": True},
    }
    changes_loss: ClassVar[set[str]] = {"batch_size"}

    batch_size: int = Field(128, ge=2)
    learning_rate: float = Field(1e-4, gt=0)
    mixed_precision: bool = False
    neighbours: PositiveInt = 2
    """Frames on each side that the adapter sees."""
    ridge: float = Field(1.0, gt=0)
    """The penalty of the regression that the adapter starts from."""
    strength: float = Field(2.0, ge=0)
    """That regression's weight, against 1 for the frame itself."""
    dropout: float = Field(0.1, ge=0, lt=1)


class FrameMatcher(FrameRetriever, Network):
    Settings = MatcherSettings
    encoder_roles = ("image",)
    column = "visual_embedding"
    ingest_with: ClassVar[Values] = {"image_encoder": IMAGE_TEXT_ENCODER}
    needs_validation = True
    splits_batches = False  # the other lines of a batch are a line's rivals
    means: Tensor
    spreads: Tensor
    is_adapted: Tensor
    mean_line: Tensor

    def __init__(self, settings: MatcherSettings, spec: Spec) -> None:
        super().__init__(settings, spec)
        size, rows = spec["dimensions"], len(spec["games"]) + 1  # the last is for any other game
        self.register_buffer("means", torch.zeros(rows, size))
        self.register_buffer("spreads", torch.zeros(rows, size, size))
        self.register_buffer("is_adapted", torch.tensor(False))
        self.register_buffer("mean_line", torch.zeros(size))
        self.dropout = nn.Dropout(settings.dropout)
        self.adapter = nn.Linear(3 * size, size, bias=False)

    @property
    def neighbours(self) -> int:
        return int(self.settings.neighbours)

    @classmethod
    def pretrained(cls, spec: Spec) -> list[Pin]:
        return [spec["encoder"]]

    @classmethod
    def obstacle(cls, dataset: Dataset) -> str | None:
        if reads_text(dataset.encoders["image"]):
            return None
        return (
            "it needs an image-text encoder, and the dataset's is "
            f"{dataset.settings['image_encoder']}. "
            f"Repeat `lpc ingest` with --image-encoder {IMAGE_TEXT_ENCODER}, "
            "which decodes no video again"
        )

    @classmethod
    def training_sources(cls, dataset: Dataset) -> tuple[list[SourceRow], list[SourceRow]]:
        """Also frames with no lines, to compare scores over, and lines with no frames, to say."""
        rows = [row for row in dataset.finished() if row.kind != "events"]
        held_out = {row.group for row in rows if row.split != "train" and row.frames}
        train = [row for row in rows if row.group not in held_out]
        validation = [row for row in rows if row.split == "validation" and row.pairs]
        return train if any(row.lines for row in train) else [], validation

    @classmethod
    def make_spec(cls, settings: Any, dataset: Dataset, train: list[SourceRow]) -> Spec:
        games = sorted({row.game or "" for row in train if row.frames})
        return super().make_spec(settings, dataset, train) | {"games": games}

    def prepare(self, dataset: Dataset, train: list[SourceRow]) -> None:
        filmed = [row for row in train if row.frames]
        of_games = [[r for r in filmed if (r.game or "") == game] for game in self.spec["games"]]
        for place, sources in enumerate([*of_games, filmed]):
            sampled = [_sample(dataset, sources)] if sources else []
            is_enough = sum(map(len, sampled)) >= LEAST_REFERENCE_FRAMES
            frames = np.concatenate(sampled if is_enough else [*sampled, self._bundled_frames])
            centred = frames - frames.mean(0)
            even = np.eye(frames.shape[1]) * (centred.var() + 1e-12)
            spread = (centred.T @ centred + PRIOR_FRAMES * even) / (len(frames) + PRIOR_FRAMES)
            self.means[place], self.spreads[place] = map(torch.tensor, (frames.mean(0), spread))
        if paired := [row for row in train if row.pairs]:
            self._start_adapter(dataset, paired[:: len(paired) // REFERENCE_SOURCES + 1])

    @torch.no_grad()
    def _start_adapter(self, dataset: Dataset, sources: list[SourceRow]) -> None:
        step = sum(source.pairs for source in sources) // REGRESSION_PAIRS + 1
        examples = [e for s in sources for e in self.examples(dataset, s, range(0, s.pairs, step))]
        frames, around, _, keys = self.collate(examples)
        given, lines = torch.cat([frames, around], 1), normalize(keys)
        penalty = self.settings.ridge * torch.eye(given.shape[1])
        fitted = torch.linalg.solve(given.T @ given + penalty, given.T @ (lines - lines.mean(0)))
        weights = torch.eye(*fitted.shape) + self.settings.strength * fitted
        # Scaled so that its scores are z-scores too.
        spread = (given[:2048] @ weights @ keys[:2048].T).std(0, correction=0).mean()
        self.adapter.weight.copy_(pad(weights.T / spread.clamp(min=1), (0, frames.shape[1])))
        self.mean_line.copy_(lines.mean(0))

    @cached_property
    def _bundled_frames(self) -> Vectors:
        assert isinstance(self.encoder, ImageEncoder)
        return unit(self.encoder.of_pixels(probe_frames(self.encoder.side)))

    def _place(self, game: str) -> int:
        return int(self.spec["games"].index(game)) if game in self.spec["games"] else -1

    def scales(self, lines: Vectors, game: str) -> Vectors:
        spread = self.spreads[self._place(game)].numpy(force=True)
        return np.asarray((lines @ spread * lines).sum(1, keepdims=True) ** -0.5)

    def _context(self, frames: Vectors, game: str) -> tuple[Vectors, Vectors]:
        """A source's frames less their game's mean, and the mean of each one's neighbours."""
        centred = unit(frames) - self.means[self._place(game)].numpy(force=True)
        reach = self.settings.neighbours
        padded = np.pad(centred, ((reach, reach), (0, 0)))
        around = sum(padded[shift : shift + len(frames)] for shift in range(2 * reach + 1))
        return centred, (around - centred) / (2 * reach)

    def _queries(self, frames: Tensor, around: Tensor, previous: Tensor) -> Tensor:
        """A `previous` of zeros stands for none."""
        previous = previous - self.mean_line * previous.any(1, keepdim=True)
        queries: Tensor = self.adapter(self.dropout(torch.cat([frames, around, previous], 1)))
        return queries

    @torch.no_grad()
    def _adapted(
        self, frames: Vectors, around: Vectors, previous: Vectors | None = None
    ) -> Vectors:
        if not self.is_adapted:
            return frames
        said = np.broadcast_to(0 if previous is None else previous, frames.shape)
        given = (
            torch.tensor(vectors, dtype=torch.float32).to(self.device)
            for vectors in (frames, around, said)
        )
        return self._queries(*given).numpy(force=True)

    def examples(self, dataset: Dataset, source: SourceRow, places: Sequence[int]) -> list[Example]:
        frames = dataset.read("frames", source, ["line"])
        lines = embeddings(dataset.read("lines", source, [self.column]), self.column)
        rows = np.flatnonzero(frames["line"].is_valid())[places]
        spoken, game = frames["line"].take(rows).to_numpy(), source.game or ""
        first, stop = (
            max(0, rows[0] - self.settings.neighbours),
            rows[-1] + self.settings.neighbours + 1,
        )
        stretch = dataset.span("frames", source, ["embedding"], first, stop)
        centred, around = self._context(embeddings(stretch), game)
        previous = lines[spoken - 1] * (spoken > 0)[:, None]
        targets = lines[spoken] * self.scales(lines[spoken], game)
        return list(
            zip(centred[rows - first], around[rows - first], previous, targets, strict=True)
        )

    def forward(self, *batch: Tensor) -> tuple[Tensor, Tensor]:
        frames, around, previous, targets = batch
        # Never in validation, since the true previous line is not known in use.
        previous = previous * (torch.rand_like(previous[:, :1]) > FORGOTTEN_SHARE) * self.training
        scores = self._queries(frames, around, previous) @ targets.T
        diagonal = torch.arange(len(scores), device=self.device)
        # Frames that share a line are not each other's rivals.
        _, line = targets[:, :8].unique(dim=0, return_inverse=True)
        scores = scores.masked_fill(
            (line[:, None] == line) & (diagonal[:, None] != diagonal), -torch.inf
        )
        return cross_entropy(scores.float(), diagonal, reduction="sum"), scores.new_tensor(
            len(diagonal)
        )

    def conclude(
        self, dataset: Dataset, train: list[SourceRow], validate: Callable[..., dict[str, float]]
    ) -> str:
        """Keeps the adapter only if it helps on validation, when it is used as it will be."""
        self.bank = self._bank(dataset, train, MAX_POOL)
        self.eval()
        ranks = []
        for is_adapted in (False, True):
            self.is_adapted.fill_(is_adapted)
            ranks.append(validate()["percentile_rank"])
        self.is_adapted.fill_(ranks[1] < ranks[0])
        return (
            f"The adapter is {'kept' if self.is_adapted else 'left out'}: the validation "
            f"percentile rank is {ranks[1]:.3f} with it and {ranks[0]:.3f} without."
        )

    @classmethod
    def _bank(cls, dataset: Dataset, train: list[SourceRow], limit: int | None = None) -> Bank:
        bank = Bank.sayable(dataset, train, cls.column, limit)
        if not bank.texts:
            raise LpcError("none of the training lines is whole enough to be said again")
        return bank

    @classmethod
    def save_assets(cls, folder: Location, dataset: Dataset, train: list[SourceRow]) -> None:
        cls._bank(dataset, train).save(folder)

    def predict(self, jpegs: list[bytes], images: Vectors | None = None) -> Vectors:
        return self.encoder(jpegs) if images is None else images

    @cached_property
    def keyed(self) -> dict[str, Bank]:
        return {}

    def view(self, vectors: Vectors, game: str) -> View:
        if game not in self.keyed:
            self.keyed[game] = self.bank.only(game).scaled(self.scales)
        bank, (frames, around) = self.keyed[game], self._context(vectors, game)
        kept = KEPT_MEAN * self.means[self._place(game)].numpy(force=True)
        some = np.arange(0, len(bank.texts), len(bank.texts) // 1000 + 1)
        by_chance = math.sqrt(2 * math.log(len(bank.texts) + 1))
        least_fit = float(bank.scores(some, kept[None]).mean()) + LEAST_FIT * by_chance

        def after(span: slice, line: Vectors | None) -> Vectors:
            return np.asarray(self._adapted(frames[span], around[span], line) + kept)

        return View(after(slice(None), None), bank, least_fit, after if self.is_adapted else None)


def _sample(dataset: Dataset, sources: list[SourceRow]) -> Vectors:
    chosen = sources[:: len(sources) // REFERENCE_SOURCES + 1]
    step = sum(source.frames for source in chosen) // REFERENCE_FRAMES + 1
    by_source = (embeddings(dataset.read("frames", row, ["embedding"])) for row in chosen)
    return np.concatenate([unit(frames[::step]) for frames in by_source])
