"""What `lpc train --model frame-writer` takes. The matcher's settings are for finding examples."""

from typing import ClassVar

from pydantic import Field, PositiveInt

from lpc.models import DEFAULT_WRITER
from lpc.models.frames.matcher import MatcherSettings
from lpc.settings import Values


class FrameWriterSettings(MatcherSettings):
    presets: ClassVar[dict[str, Values]] = {
        "tiny": {
            "writer": "HuggingFaceTB/SmolVLM-256M-Instruct",
            "max_steps": 2,
            "batch_size": 2,
            "compared_frames": 1,
            "scored_frames": 2,
        }
    }
    space: ClassVar[Values] = {
        "learning_rate": {"low": 1e-4, "high": 2e-3, "log": True},
        "rank": [4, 16, 64],
        "dropout": [0, 0.1],
    }
    changes_loss: ClassVar[set[str]] = {"writer"}

    writer: str = DEFAULT_WRITER
    """A transformers image-text-to-text model, by hub id or folder."""
    rank: int = Field(16, ge=0)
    """Of the LoRA adapter. 0 trains none, and only takes the archive's lines as examples."""
    compared_frames: PositiveInt = 48
    """The validation frames on which the adapter and the examples are each tried."""
    scored_frames: PositiveInt = 200
    """The most frames to write for in an evaluation."""
    epochs: int = Field(3, ge=1)
    patience: int = Field(1, ge=0)
    max_steps: int | None = Field(2000, ge=1)
    batch_size: int = Field(8, ge=1)
    learning_rate: float = Field(5e-4, gt=0)
    clip_norm: float | None = Field(1.0, gt=0)
    mixed_precision: bool = True
