"""Times a command in a fresh process, with the peak memory of all that it starts."""

import os
import platform
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

# Reading the memory of a dozen processes takes a tenth of a second, so long work is read rarely.
LONGEST_GAP_SECONDS = 4
LPC = sys.executable, "-m", "lpc"
# The command line, with a cluster even for input that is too small to start one.
ON_RAY = (
    sys.executable,
    "-c",
    "import lpc.cli, lpc.execution.runtime as r\n"
    "with r.connected(): raise SystemExit(lpc.cli.main())",
)


@dataclass
class Measurement:
    seconds: float = 0.0
    peak_mb: float = 0.0
    driver_mb: float = 0.0  # the first process alone, at its peak
    output: str = ""


def tree_mb(process: psutil.Process) -> float:
    """Proportional set size, so that shared libraries and Ray's object store count once."""
    total = 0
    with suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += member.memory_full_info().pss
    return total / 2**20


@contextmanager
def watching(*processes: psutil.Process) -> Iterator[Measurement]:
    """The time that the block takes, and the memory of these processes and their children."""
    result, started, ended = Measurement(), time.perf_counter(), threading.Event()

    def watch() -> None:
        while True:
            result.peak_mb = max(result.peak_mb, sum(map(tree_mb, processes)))
            with suppress(psutil.Error):
                result.driver_mb = max(result.driver_mb, processes[0].memory_info().rss / 2**20)
            if ended.wait(min(LONGEST_GAP_SECONDS, 0.05 + (time.perf_counter() - started) / 5)):
                return

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield result
    finally:
        result.seconds = time.perf_counter() - started
        ended.set()
        watcher.join()


def measure(
    *command: object,
    status: int = 0,
    env: dict[str, str] | None = None,
    beside: tuple[psutil.Process, ...] = (),
) -> Measurement:
    words = list(map(str, command))
    process = psutil.Popen(words, stdout=subprocess.PIPE, text=True, env=env)
    with process, watching(process, *beside) as result:
        result.output = process.communicate()[0].strip()
    if process.returncode != status:
        raise SystemExit(f"{words} ended with status {process.returncode}: {result.output}")
    return result


# The paper's encoder. It is faster than the default, which suits a benchmark of something else.
RESNET = "microsoft/resnet-50"


def lpc(*arguments: object, status: int = 0) -> Measurement:
    return measure(*LPC, *arguments, status=status)


def peers_python() -> str:
    """An interpreter with the packages of peers.txt, which cannot share lpc's environment."""
    # Or Daft and ONNX Runtime report their use to their makers.
    os.environ.update(DO_NOT_TRACK="1", DAFT_ANALYTICS_ENABLED="0", ORT_DISABLE_TELEMETRY="1")
    return os.environ.get("LPC_PEERS_PYTHON") or sys.exit("set LPC_PEERS_PYTHON")


def print_table(header: list[str], rows: list[list[object]]) -> None:
    print(f"\n{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
