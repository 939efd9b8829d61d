"""The optional packages, and what to say when one is missing."""

import socket
from importlib.util import find_spec

from lpc.errors import SetupError

REMEDIES = {
    "datasets": "run `pip install datasets`",
    "decord": "run `pip install decord` (x86-64 only), or leave out --decoder",
    "piper_tts": "run `pip install 'piper-tts>=1.9.4,<2'`, or leave out --voice",
}


def lack_of(package: str) -> str | None:
    if find_spec(package):
        return None
    return f"{package} is not installed on {socket.gethostname()}; {REMEDIES[package]}"


def require(package: str) -> None:
    """For a worker, which may lack what the driver has."""
    if lack := lack_of(package):
        raise SetupError(lack)
