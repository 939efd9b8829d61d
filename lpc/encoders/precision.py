"""Gives a pretrained network in this hardware's fastest precision, if that stays true to fp32.

The verdict is kept between jobs, with what int8 was calibrated on, since reaching it takes seconds.
"""

from collections.abc import Callable
from contextlib import suppress
from importlib import metadata, resources

import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity

from lpc.encoders import int8
from lpc.encoders.hub import Pin, cache_folder
from lpc.files.location import Location
from lpc.hardware import best_device, half_precision, has_onednn
from lpc.records import digest

# The least is stricter than the promised 0.95, since only a few inputs are checked.
MEDIAN_COSINE, LEAST_COSINE = 0.995, 0.99
DTYPES = {"fp16": torch.float16, "bf16": torch.bfloat16}
# A change to one of these files calls for a new verdict.
RECIPE = ("int8.py", "precision.py", "probe_frames.jpg")
VERDICT = "holds"


def offered_precision(device: torch.device) -> str:
    if device.type != "cpu":
        return "fp16"  # as fast as bf16 on a GPU, and it keeps three more bits
    return "bf16" if half_precision(device) else "int8" if has_onednn() else "fp32"


def fastest[Network: nn.Module](
    load: Callable[[], Network],
    model: Pin,
    part: str,
    *,
    calibrate: Callable[[Network], object],
    check: Callable[[Network], Tensor],
    is_exact: bool = False,
) -> tuple[str, Network]:
    """`load` gives the network in fp32. The other two each pass it some inputs of their choice.

    `check` gives a vector for each of its inputs. `part` tells a model's networks apart.
    """
    network, precision = load(), offered_precision(best_device())
    if is_exact or precision == "fp32":
        return "fp32", network
    file = _file(model, part, precision)
    if statistics := _recalled(file):
        if not statistics.pop(VERDICT):
            return "fp32", network
        return precision, _reduced(network, precision, statistics)
    with torch.no_grad():
        statistics = int8.observe(network, calibrate) if precision == "int8" else {}
        is_reduced = bool(statistics) or precision != "int8"  # no layer may be worth quantising
        holds = is_reduced and _agree(
            check(network), check(_reduced(network, precision, statistics))
        )
    with suppress(OSError):  # a read-only home only costs time
        file.write_bytes(safetensors.torch.save({**statistics, VERDICT: torch.tensor(holds)}))
    if is_reduced and not holds:
        del network  # or memory would hold it twice
        network = load()
    return precision if holds else "fp32", network


def _agree(exact: Tensor, reduced: Tensor) -> bool:
    cosines = cosine_similarity(exact, reduced)
    return bool(cosines.quantile(0.5) >= MEDIAN_COSINE and cosines.min() >= LEAST_COSINE)


def _reduced[Network: nn.Module](
    network: Network, precision: str, statistics: int8.Statistics
) -> Network:
    """In place."""
    if precision == "int8":
        return int8.quantise(network, statistics)
    return network.to(DTYPES[precision])


def _file(model: Pin, part: str, precision: str) -> Location:
    recipe = [(resources.files(__package__) / name).read_bytes() for name in RECIPE]
    key = digest(model["revision"], part, recipe, metadata.version("transformers"))
    return cache_folder() / f"{precision}-{key}.safetensors"


def _recalled(file: Location) -> dict[str, Tensor]:
    with suppress(OSError, safetensors.SafetensorError):
        return safetensors.torch.load(file.read_bytes())
    return {}
