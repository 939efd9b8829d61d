"""Hashes and times that mean the same on every machine."""

import hashlib
from datetime import UTC, datetime


def digest(*parts: object) -> str:
    """A short hash of plain values that is the same on every machine."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC"
