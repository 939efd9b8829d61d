"""Keeps what an int8 network is made from between jobs, since calibrating it takes seconds."""

from contextlib import suppress
from importlib import resources

import safetensors.torch
from torch import Tensor

from lpc.encoders.hub import Pin, cache_folder
from lpc.files.location import Location
from lpc.records import digest

RECIPE = ("dense_int8.py", "resnet_int8.py", "image.py", "probe_frames.jpg")


def _file(encoder: Pin) -> Location:
    recipe = [(resources.files("lpc.encoders") / name).read_bytes() for name in RECIPE]
    return cache_folder() / f"int8-{digest(encoder['revision'], recipe)}.safetensors"


def load(encoder: Pin) -> dict[str, Tensor] | None:
    with suppress(OSError, safetensors.SafetensorError):
        return safetensors.torch.load(_file(encoder).read_bytes())
    return None


def save(encoder: Pin, tensors: dict[str, Tensor]) -> None:
    tensors = {name: tensor.contiguous() for name, tensor in tensors.items()}
    with suppress(OSError):  # a read-only home only costs time
        _file(encoder).write_bytes(safetensors.torch.save(tensors))
