"""Progress on stderr: a live bar on a terminal, an occasional plain line in a job's log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from lpc.errors import escaped

LOG_EVERY_SECONDS = 15

Update = Callable[[float, str], None]


def note(message: str) -> None:
    Console(stderr=True, soft_wrap=True).out(escaped(message, "\n"), highlight=False)


@contextmanager
def progress(title: str) -> Iterator[Update]:
    """Yields `update(share_done, detail)`."""
    console = Console(stderr=True)
    columns = TextColumn(title), BarColumn(), TextColumn("{task.description}", markup=False)
    first: tuple[float, float] | None = None
    logged = time.monotonic()

    def update(share: float, detail: str) -> None:
        nonlocal first, logged
        now = time.monotonic()
        # The rate counts from the first result, so that start-up and resumed work don't skew it.
        first = first or (now, share)
        status = f"{share:.0%}  {detail}"
        if share > first[1]:
            left = (now - first[0]) * (1 - share) / (share - first[1])
            status += f"  {timedelta(seconds=round(left))} left"
        bar.update(task, completed=share, description=status)
        if not console.is_terminal and now - logged >= LOG_EVERY_SECONDS:
            logged = now
            note(f"{title}: {status}")

    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("starting", total=1)
        if not console.is_terminal:
            note(f"{title}: starting")
        yield update
