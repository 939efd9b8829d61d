"""Keeps a quantised network between jobs: loading it is many times quicker than making it."""

from contextlib import suppress
from importlib import resources

import safetensors.torch

from lpc.encoders.hub import Pin, cache_folder
from lpc.encoders.int8 import Tensors
from lpc.records import digest
from lpc.storage.location import Location

RECIPE = ("int8.py", "resnet_int8.py", "siglip_int8.py", "image.py", "probe_frames.jpg")


def _file(encoder: Pin) -> Location:
    recipe = [(resources.files("lpc.encoders") / name).read_bytes() for name in RECIPE]
    return cache_folder() / f"int8-{digest(encoder['revision'], recipe)}.safetensors"


def load(encoder: Pin) -> Tensors | None:
    with suppress(OSError, safetensors.SafetensorError):
        return safetensors.torch.load_file(_file(encoder).path)
    return None


def save(encoder: Pin, tensors: Tensors) -> None:
    tensors = {name: tensor.contiguous() for name, tensor in tensors.items()}
    with suppress(OSError):  # a read-only home only costs time
        _file(encoder).write_bytes(safetensors.torch.save(tensors))
