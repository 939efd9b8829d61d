"""Which device to compute on, and which reduced precision it runs natively."""

import os
import warnings
from functools import cache

import torch

from lpc.environment import DEVICE_VARIABLE
from lpc.errors import SetupError

DEVICES = ("cuda", "mps", "cpu")  # best first


def best_device() -> torch.device:
    """The only place where a device is chosen. `LPC_DEVICE` names one in place of the best."""
    named = os.environ.get(DEVICE_VARIABLE, "").lower()
    if not named:
        return torch.device(next(kind for kind in DEVICES if not why_unusable(kind)))
    if cause := why_unusable(named) if named in DEVICES else f"choose from {', '.join(DEVICES)}":
        raise SetupError(f"{DEVICE_VARIABLE}={named} cannot be used: {cause}")
    return torch.device(named)


@cache
def why_unusable(kind: str) -> str | None:
    """Tries it, since a card that torch was not built for still counts as available."""
    if kind == "cpu":
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            if not getattr(torch, kind).is_available():
                return f"torch {torch.__version__} finds no such device"
            (torch.ones(1, device=kind) + 1).item()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().splitlines()[0]
    return None


def device_bytes(device: torch.device) -> int:
    """The memory of a GPU, and 0 for the processor."""
    if device.type == "cuda":
        return int(torch.cuda.get_device_properties(device).total_memory)
    return int(torch.mps.recommended_max_memory()) if device.type == "mps" else 0


def has_onednn() -> bool:
    """Whether the processor has fast oneDNN kernels, for fp32 and for int8."""
    return bool(torch.cpu.get_capabilities().get("avx2") and torch.backends.mkldnn.is_available())


def half_precision(device: torch.device) -> torch.dtype | None:
    """The 16-bit type that is faster than fp32 here, if any. Emulated bf16 is slower."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    if device.type == "mps":  # untested, so it keeps full precision
        return None
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else None


def autocast(device: torch.device, enabled: bool = True) -> torch.autocast:
    dtype = half_precision(device) if enabled else None
    return torch.autocast(device.type if dtype else "cpu", dtype, enabled=dtype is not None)
