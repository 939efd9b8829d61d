"""Settings of the trained event models."""

from typing import ClassVar, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from lpc.settings import TrainSettings, Values


class WindowSettings(TrainSettings):
    clip_norm: float | None = Field(1.0, gt=0)
    most_events: PositiveInt = 64
    """In a window. Past it, minor events are left out."""
    most_tokens: PositiveInt = 400
    """Of commentary in a window."""
    temperature: float = Field(0.7, gt=0)
    """Of sampling."""


class EventSettings(WindowSettings):
    """Of `event-flat` and `event-hierarchical`."""

    presets: ClassVar[dict[str, Values]] = {
        "paper": {
            "slots": False,
            "subwords": False,
            "vocabulary": 50_000,
            "width": 600,
            "decoder_layers": 2,
            "dropout": 0.5,
            "batch_size": 4,
            "epochs": 30_000,
            "max_steps": 30_000,
            "halve_rate_at": 10_000,
            "learning_rate": 1e-3,
            "weight_decay": 0,
            "patience": 0,
            "mixed_precision": False,
            "most_events": 256,
            "no_repeat": 0,
            "guidance": 0,
            "encoder_layers": 2,
        },
        "small": {
            "width": 128,
            "vocabulary": 2000,
            "epochs": 12,
            "dropout": 0.1,
            "learning_rate": 4e-3,
        },
        "tiny": {"width": 32, "vocabulary": 300, "epochs": 3},
    }
    space: ClassVar[Values] = {
        "model": ["event-flat", "event-hierarchical"],
        "width": [64, 128, 256],
        "encoder_layers": [1, 2],
        "heads": [2, 4, 8],
        "decoder_layers": [1, 2],
        "dropout": {"low": 0.05, "high": 0.5},
        "learning_rate": {"low": 1e-3, "high": 1e-2, "log": True},
        "weight_decay": [0, 0.1, 0.3],
    }
    changes_loss: ClassVar[set[str]] = {"slots", "subwords", "vocabulary", "most_tokens"}

    epochs: int = Field(60, ge=1)
    batch_size: int = Field(16, ge=1)
    learning_rate: float = Field(3e-3, gt=0)
    weight_decay: float = Field(0.3, ge=0)
    slots: bool = True
    """Names as slots, timed lines and the state of play. Without it, the paper's linearisation."""
    subwords: bool = True
    """Without it, whole words, and rare ones become an unknown-word mark."""
    vocabulary: int = Field(3000, ge=200)
    width: int = Field(256, ge=8)
    """Of embeddings, the encoder and the decoder alike."""
    encoder_layers: PositiveInt = 1
    """At each level of the hierarchical encoder."""
    heads: PositiveInt = 4
    decoder_layers: PositiveInt = 1
    dropout: float = Field(0.35, ge=0, lt=1)
    decoding: Literal["beam", "sample"] = "beam"
    beam_size: PositiveInt = 4
    guidance: float = Field(0.5, ge=0)
    """How strongly to favour words that the events make likely over filler. 0: not at all."""
    line_tokens: int | None = Field(None, ge=0)
    """The shortest line, which may run to twice as long. By default, the median in training."""
    no_repeat: int = Field(3, ge=0)
    """No run of this many tokens comes twice in a window. 0 allows any."""

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads or self.width % 2:
            raise ValueError("width must be even, and a multiple of heads")
        return self
