"""The settings of each command that builds or scores a model. Each model defines more."""

import math
from typing import ClassVar, Literal, Self

from pydantic import (
    Field,
    model_validator,
)

from lpc.settings.base import Decoder, Folder, Settings, Values, Words, check_server

IMAGE_TEXT_ENCODER = "google/siglip2-base-patch16-224"


class SamplingSettings(Settings):
    fps: float = Field(1.0, gt=0, le=120)
    """Frames to sample for each second of video."""
    sampling: Literal["cheapest", "exact"] = "cheapest"
    """Take the frame of each interval that is cheapest to decode, or the one on an exact grid."""
    decoder: Decoder = "pyav"
    """The video decoder. decord is an extra, and cannot open AV1."""
    frame_size: int = Field(256, ge=16, le=2160)
    """The shorter side of a stored frame, in pixels. Smaller frames are not enlarged."""
    stall_seconds: float = Field(300, gt=0)
    """A source fails if its decoder gives no frame for this long."""


class IngestSettings(SamplingSettings):
    stage = "ingest"
    presets: ClassVar[dict[str, Values]] = {
        "paper": {
            "sampling": "exact",
            "image_encoder": "microsoft/resnet-50",
            "text_encoder": "sentence-transformers/distiluse-base-multilingual-cased-v1",
        }
    }
    incidental: ClassVar[set[str]] = {"decoder", "stall_seconds", "game"}

    image_encoder: str = IMAGE_TEXT_ENCODER
    """A transformers image model, by hub id or folder."""
    text_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    """A sentence-transformers model, by hub id or folder."""
    precision: Literal["auto", "fp32"] = "auto"
    """auto takes the fastest precision that stays true to fp32."""
    language: str = "en"
    """The language of the subtitles to take, and of the speech to transcribe."""
    transcribe: str | None = None
    """For videos with no subtitles: a Whisper size such as small, a hub id, a folder, or none."""
    audio_track: int = Field(1, ge=1)
    """Which audio track to transcribe, counting from 1."""
    game: str | None = None
    """A label for the videos and subtitles found, so that lines stay with their game."""
    window: float = Field(60.0, ge=5, le=3600)
    """Seconds of an event log in each window."""
    data_dragon: Folder = None
    """A folder of Riot's Data Dragon files, which name champions and items."""


class TrainSettings(Settings):
    stage = "train"
    incidental: ClassVar[set[str]] = {"workers", "checkpoint_seconds"}
    # What `lpc tune` searches: a list is a choice, and a table of low, high and log a range.
    space: ClassVar[Values] = {}
    # Settings under which the validation loss means something else, so they cannot be searched.
    changes_loss: ClassVar[set[str]] = set()

    epochs: int = Field(30, ge=1)
    """The most passes over the training split."""
    patience: int = Field(5, ge=0)
    """Stop after this many epochs with no better validation loss, and keep the best. 0: never."""
    batch_size: int = Field(32, ge=1)
    """Examples in a step, over all workers together."""
    learning_rate: float = Field(1e-3, gt=0)
    """Adam's step size."""
    max_steps: int | None = Field(None, ge=1)
    """Stop after this many steps, even within an epoch."""
    halve_rate_at: int | None = Field(None, ge=1)
    """The step from which the learning rate is halved."""
    weight_decay: float = Field(0, ge=0)
    """Decoupled weight decay, as in AdamW."""
    clip_norm: float | None = Field(None, gt=0)
    """The largest gradient norm that a step may have."""
    mixed_precision: bool = True
    """Compute in 16 bits where the hardware is faster at it."""
    seed: int = Field(0, ge=0, lt=2**32)
    """Fixes the initial weights, the order of examples and dropout."""
    workers: int | None = Field(None, ge=1)
    """Data-parallel workers. By default one for each GPU, or one on all cores of a node."""
    buffer_mb: float = Field(2048, gt=0)
    """Memory for examples in each worker. A split that needs more is streamed."""
    checkpoint_seconds: float = Field(120, ge=0)
    """Time between checkpoints."""

    def last_step(self, steps_an_epoch: int) -> int:
        return int(min(self.epochs * steps_an_epoch, self.max_steps or math.inf))

    def rate_at(self, step: int, last_step: int) -> float:
        is_halved = self.halve_rate_at is not None and step >= self.halve_rate_at
        return self.learning_rate / (2 if is_halved else 1)


class ClusterSettings(Settings):
    stage = "cluster"
    presets: ClassVar[dict[str, Values]] = {"paper": {"balance": False}}

    k: int | None = Field(None, ge=1, le=256)
    """The number of clusters. By default, the one with the lowest distortion ratio."""
    max_k: int = Field(16, ge=2, le=256)
    """The largest K to try."""
    sample_size: int = Field(8000, ge=16, le=40_000)
    """The most frames to fit on. Memory is 4 bytes for each pair of them."""
    balance: bool = True
    """Give the image and the sentence equal weight."""
    seed: int = Field(0, ge=0, lt=2**32)
    """Fixes the sample and the first medoids."""


class TuneSettings(Settings):
    stage = "tune"

    trials: int = Field(16, ge=1)
    """How many trials the search may have in all."""
    minutes: float | None = Field(None, gt=0)
    """How long this call may search. Given alone, it lifts the limit on trials."""
    concurrent: int | None = Field(None, ge=1)
    """Trials at once. By default as many as fit, up to eight."""
    search_seed: int = Field(0, ge=0, lt=2**31)
    """Fixes the first trials that are proposed."""


class EvaluateSettings(Settings):
    stage = "evaluate"

    judge: str | None = None
    """A language model to compare lines with people's: a hub id, a folder, or a server's name."""
    judge_url: str | None = None
    """An OpenAI-compatible server for the judge. Its key is read from LPC_JUDGE_KEY."""
    judge_pairs: int = Field(200, ge=1)
    """About how many of each system's lines are judged, each in both orders."""
    reference: str = Field("human", min_length=1)
    """The name shown for the dataset's own lines."""
    words: Words = {}
    """More phrases that report each type of event. Give it in a config file."""

    @model_validator(mode="after")
    def _server_has_model(self) -> Self:
        check_server("judge", self.judge, self.judge_url)
        return self
