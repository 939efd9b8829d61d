"""Times a command in a fresh process, with the peak memory of all that it starts."""

import os
import platform
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_mb: float
    driver_mb: float  # the command's own process, at its peak
    output: str


def tree_mb(process: psutil.Process) -> float:
    """Proportional set size, so that shared libraries and Ray's object store count once."""
    total = 0
    with suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += member.memory_full_info().pss
    return total / 2**20


def measure(*command: object, memory: bool = False, status: int = 0) -> Measurement:
    """Reading the memory of all processes costs processor time, so it is done only if asked for."""
    started, peak, driver = time.perf_counter(), 0.0, 0.0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        while True:
            try:
                output, _ = process.communicate(timeout=1 if memory else 0.1)
                break
            except subprocess.TimeoutExpired:
                peak = max(peak, tree_mb(process) if memory else 0)
                with suppress(psutil.Error):
                    driver = max(driver, process.memory_info().rss / 2**20)
    if process.returncode != status:
        raise SystemExit(f"{command} ended with status {process.returncode}: {output}")
    return Measurement(time.perf_counter() - started, peak, driver, output.strip())


def lpc(*arguments: object, memory: bool = False, status: int = 0) -> Measurement:
    return measure(sys.executable, "-m", "lpc", *arguments, memory=memory, status=status)


def print_table(header: list[str], rows: list[list[object]]) -> None:
    print(f"\n{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
