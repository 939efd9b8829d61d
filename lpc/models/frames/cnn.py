"""The CNN of Shah, Guzdial and Riedl (2019): pixels in, a sentence vector out."""

from typing import ClassVar, Literal

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity

from lpc.commentary.writer import Spec
from lpc.hardware import has_onednn
from lpc.models.frames.base import FrameModel
from lpc.settings import NumberList, TrainSettings, Values

LEAK = 0.2  # TensorFlow's default, as the paper gives none


class FrameCnnSettings(TrainSettings):
    presets: ClassVar[dict[str, Values]] = {
        "paper": {
            "epochs": 20,
            "patience": 0,
            "learning_rate": 1e-3,
            "loss": "mse",
            "output_activation": True,
            "mixed_precision": False,
        },
        "tiny": {"epochs": 3, "input_size": 16, "channels": [8, 8], "dense_size": 32},
    }
    space: ClassVar[Values] = {
        "channels": [[16, 32], [32, 64], [32, 64, 64], [32, 64, 64, 64]],
        "dense_size": [128, 256, 512, 1024],
        "input_size": [16, 32, 48, 64],
        "dropout": [0.1, 0.3, 0.5, 0.9],
        "learning_rate": {"low": 1e-4, "high": 3e-3, "log": True},
        "weight_decay": [0, 0.1],
        "batch_size": [16, 32, 64],
    }
    changes_loss: ClassVar[set[str]] = {"loss"}

    learning_rate: float = Field(3e-4, gt=0)
    input_size: int = Field(64, ge=8, le=512)
    """Frames are squeezed to a square of this side."""
    channels: NumberList = Field([32, 64, 64], min_length=2)
    """Filters in each 3x3 convolution. The first and the last are followed by a pool."""
    dense_size: PositiveInt = 1024
    dropout: float = Field(0.1, ge=0, lt=1)
    """The share that is dropped. The paper's 0.9 is read as TensorFlow 1's share to keep."""
    loss: Literal["cosine", "mse"] = "cosine"
    output_activation: bool = False
    """A leaky ReLU on the output too, which makes a vector's negative parts hard to reach."""


class WideLinear(nn.Linear):
    """For a small batch and a wide layer, oneDNN is half again as fast as the default, MKL."""

    def forward(self, x: Tensor) -> Tensor:
        if x.is_cpu and x.dtype == torch.float32 and self.training and has_onednn():
            return super().forward(x.to_mkldnn()).to_dense()
        return super().forward(x)


class FrameCnn(FrameModel):
    Settings = FrameCnnSettings

    def __init__(self, settings: FrameCnnSettings, spec: Spec) -> None:
        super().__init__(settings, spec)
        layers: list[nn.Module] = []
        widths = [3, *settings.channels]
        for index, width in enumerate(settings.channels):
            layers.append(nn.Conv2d(widths[index], width, 3, padding=1))
            # Pooling before the activation gives the same values for a quarter of the work.
            if index in (0, len(settings.channels) - 1):
                layers.append(nn.MaxPool2d(2))
            layers.append(nn.LeakyReLU(LEAK, inplace=True))
        self.convolutions = nn.Sequential(*layers)
        self.convolutions.to(memory_format=torch.channels_last)
        self.head = nn.Sequential(
            WideLinear(widths[-1] * (settings.input_size // 4) ** 2, settings.dense_size),
            nn.LeakyReLU(LEAK),
            nn.Dropout(settings.dropout),
            nn.Linear(settings.dense_size, spec["dimensions"]),
            nn.LeakyReLU(LEAK) if settings.output_activation else nn.Identity(),
        )

    def embed(self, pixels: Tensor) -> Tensor:
        images = pixels.permute(0, 3, 1, 2) / 127.5 - 1  # (batch, 3, side, side)
        return self.head(self.convolutions(images).permute(0, 2, 3, 1).flatten(1))

    def forward(self, *batch: Tensor) -> tuple[Tensor, Tensor]:
        pixels, targets = batch
        predicted = self.embed(pixels).float()
        if self.settings.loss == "mse":
            losses = (predicted - targets).square().mean(1)
        else:
            losses = 1 - cosine_similarity(predicted, targets)
        return losses.sum(), losses.new_full((), len(losses))
