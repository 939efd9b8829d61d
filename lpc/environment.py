"""Sets environment variables for a while, since Ray takes many of its settings only from them."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

DEVICE_VARIABLE = "LPC_DEVICE"


@contextmanager
def environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Afterwards all is as it was, including what Ray has set meanwhile."""
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)
