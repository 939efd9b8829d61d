"""lpc learns to commentate games. Each command is a function here, with the same settings."""

import os
import sys
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from lpc.errors import LpcError, UsageError

if sys.platform == "darwin":  # torch reads it on import. What MPS lacks then runs on the processor.
    os.environ.setdefault("PYTORCH_ENABLE_MPS_FALLBACK", "1")
# Between two operations, torch's threads spin for milliseconds before they sleep. Beside another
# job, that doubles the CPU time. A short spin still bridges the gaps within one forward pass.
os.environ.setdefault("GOMP_SPINCOUNT", "50000")

if TYPE_CHECKING:
    from lpc.commands.cluster import cluster
    from lpc.commands.commentate import commentate
    from lpc.commands.demo import demo
    from lpc.commands.doctor import doctor
    from lpc.commands.evaluate import evaluate
    from lpc.commands.ingest import ingest
    from lpc.commands.load import load
    from lpc.commands.load_dataset import load_dataset
    from lpc.commands.register import register
    from lpc.commands.remove import remove
    from lpc.commands.reproduce import reproduce
    from lpc.commands.review import review
    from lpc.commands.run import run
    from lpc.commands.search import search
    from lpc.commands.separate import separate
    from lpc.commands.status import status
    from lpc.commands.train import train
    from lpc.commands.tune import tune
    from lpc.commands.voice import voice

__all__ = [
    "LpcError",
    "UsageError",
    "cluster",
    "commentate",
    "demo",
    "doctor",
    "evaluate",
    "ingest",
    "load",
    "load_dataset",
    "register",
    "remove",
    "reproduce",
    "review",
    "run",
    "search",
    "separate",
    "status",
    "train",
    "tune",
    "voice",
]


def __getattr__(name: str) -> Any:
    # Imported on first use: torch and Ray take seconds, and most calls need only one or neither.
    if name in __all__:
        return resolve_name(f"lpc.commands.{name}:{name}")
    raise AttributeError(f"module 'lpc' has no attribute {name!r}")
