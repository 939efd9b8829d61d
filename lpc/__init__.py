"""lpc learns to commentate games. Each command is a function here, with the same settings."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from lpc.errors import LpcError, UsageError

if TYPE_CHECKING:
    from lpc.pipelines.cluster import cluster
    from lpc.pipelines.commentate import commentate
    from lpc.pipelines.demo import demo
    from lpc.pipelines.evaluate import evaluate
    from lpc.pipelines.ingest import ingest
    from lpc.pipelines.load_dataset import load_dataset
    from lpc.pipelines.register import register
    from lpc.pipelines.remove import remove
    from lpc.pipelines.reproduce import reproduce
    from lpc.pipelines.review import review
    from lpc.pipelines.run import run
    from lpc.pipelines.search import search
    from lpc.pipelines.separate import separate
    from lpc.pipelines.status import status
    from lpc.pipelines.train import train
    from lpc.pipelines.tune import tune

__all__ = [
    "LpcError",
    "UsageError",
    "cluster",
    "commentate",
    "demo",
    "evaluate",
    "ingest",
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
]


def __getattr__(name: str) -> Any:
    # Imported on first use: torch and Ray take seconds, and most calls need only one or neither.
    if name in __all__:
        return resolve_name(f"lpc.pipelines.{name}:{name}")
    raise AttributeError(f"module 'lpc' has no attribute {name!r}")
