"""Which device to compute on, and which reduced precision it runs natively."""

import torch


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_onednn() -> bool:
    """Whether the processor has fast oneDNN kernels, for fp32 and for int8."""
    return bool(torch.cpu.get_capabilities().get("avx2") and torch.backends.mkldnn.is_available())


def half_precision(device: torch.device) -> torch.dtype | None:
    """The 16-bit type that is faster than fp32 here, if any. Emulated bf16 is slower."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else None


def autocast(device: torch.device, enabled: bool = True) -> torch.autocast:
    dtype = half_precision(device) if enabled else None
    return torch.autocast(device.type, dtype, enabled=dtype is not None)
