"""Keeps a quantised ResNet between jobs: loading it is many times quicker than making it."""

from contextlib import suppress
from importlib import resources

import safetensors.torch

from lpc.encoders.hub import Pin, cache_folder
from lpc.encoders.resnet_int8 import Int8ResNet
from lpc.files.location import Location
from lpc.records import digest

RECIPE = ("resnet_int8.py", "image.py", "probe_frames.jpg")


def _file(encoder: Pin) -> Location:
    recipe = [(resources.files("lpc.encoders") / name).read_bytes() for name in RECIPE]
    return cache_folder() / f"int8-{digest(encoder['revision'], recipe)}.safetensors"


def load(encoder: Pin) -> Int8ResNet | None:
    with suppress(OSError, safetensors.SafetensorError):
        return Int8ResNet.from_tensors(safetensors.torch.load(_file(encoder).read_bytes()))
    return None


def save(encoder: Pin, network: Int8ResNet) -> None:
    tensors = {name: tensor.contiguous() for name, tensor in network.tensors().items()}
    with suppress(OSError):  # a read-only home only costs time
        _file(encoder).write_bytes(safetensors.torch.save(tensors))
