"""Where Ray Train and Ray Tune keep their files, and how they are kept quiet."""

import secrets
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from typing import Any

from lpc.environment import environment
from lpc.execution.runtime import quieten, verbose


@contextmanager
def scratch_storage() -> Iterator[dict[str, str]]:
    """Where Ray Train or Tune keeps its files, which lpc never reads.

    Not in the user's folder: Ray would pickle the filesystem there, with its credentials.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield {"storage_path": folder, "name": secrets.token_hex(8)}


@contextmanager
def tuning() -> Iterator[Callable[..., Any]]:
    """Makes Ray Tune's run configuration."""
    from ray import tune

    quieten("ray.tune")
    variables = {
        "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
        "TUNE_DISABLE_SIGINT_HANDLER": "1",
        "TUNE_GLOBAL_CHECKPOINT_S": "3600",
    }
    with (
        scratch_storage() as storage,
        environment(variables),
        redirect_stdout(sys.stderr if verbose() else None),
    ):
        yield partial(tune.RunConfig, verbose=int(verbose()), **storage)
