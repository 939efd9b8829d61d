"""Errors whose message is written for the user, and is shown without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class LpcError(Exception):
    """The command could not do its work."""

    exit_status = 1


class UsageError(LpcError):
    """The call or its settings are wrong."""

    exit_status = 2


class SourceError(LpcError):
    """One source cannot be read. The others go on."""


class SetupError(LpcError):
    """This machine lacks a model or a package. No source is to blame, and none can go on."""


@contextmanager
def loading(model: str) -> Iterator[None]:
    """A model that cannot be loaded would fail every source in turn."""
    try:
        yield
    except SetupError:
        raise
    except Exception as error:
        raise SetupError(f"cannot use {model}: {error}") from error


def unknown(what: str, name: str, known: Iterable[str]) -> UsageError:
    """The error for a misspelt name, with the nearest right one."""
    choices = sorted(known)
    nearest = get_close_matches(name, choices, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from: {', '.join(choices)}"
    return UsageError(f"unknown {what} {name!r}; {hint}")


def cause_of(error: Exception) -> str:
    """Why a source failed, in words that follow its name."""
    if isinstance(error, LpcError):
        return str(error)
    if isinstance(error, OSError):
        return f"it cannot be read: {error}"
    return f"unexpected {type(error).__name__}: {error}"


def escaped(text: str, allowed: str = "") -> str:
    """A file's name or a subtitle must not be able to steer the terminal."""
    return "".join(c if c.isprintable() or c in allowed else repr(c)[1:-1] for c in text)
