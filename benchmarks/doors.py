"""The three ways to call a command. Each yields `call(command, *paths, **settings)`."""

import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path

import psutil

import lpc
from benchmarks.measure import Measurement, measure, watching
from lpc.execution.runtime import PRIVATE
from tests.nodes import RAY, REPOSITORY
from tests.support import end_tree, free_port, until

Call = Callable[..., Measurement]


def flags(settings: dict[str, object]) -> list[object]:
    return [word for key, value in settings.items() for word in (f"--{key}", value)]


@contextmanager
def command_line() -> Iterator[Call]:
    yield lambda *words, **settings: measure(sys.executable, "-m", "lpc", *words, *flags(settings))


def _call(command: str, *paths: object, **settings: object) -> None:
    getattr(lpc, command)(*paths, **settings)


@contextmanager
def python_api() -> Iterator[Call]:
    """One process makes all the calls, as a notebook would, and keeps what it has loaded."""
    with ProcessPoolExecutor(1, get_context("spawn")) as notebook:
        process = psutil.Process(notebook.submit(os.getpid).result())

        def call(*words: object, **settings: object) -> Measurement:
            with watching(process) as result:
                notebook.submit(_call, *words, **settings).result()
            return result

        yield call


@contextmanager
def job_submission() -> Iterator[Call]:
    """To a one-node cluster that is already up, and whose memory counts."""
    with tempfile.TemporaryDirectory() as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")  # or Ray probes cloud metadata
        dashboard = free_port()
        env = {
            "HF_HOME": str(Path.home() / ".cache/huggingface"),
            "XDG_CACHE_HOME": str(Path.home() / ".cache"),
            **os.environ,
            **PRIVATE,
            "HOME": home,
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
        }
        options = (
            f"--head --block --node-ip-address 127.0.0.1 --port {free_port()} --temp-dir {home} "
            f"--dashboard-host 127.0.0.1 --dashboard-port {dashboard} --disable-usage-stats"
        )
        head = psutil.Popen([RAY, "start", *options.split()], env=env, stdout=subprocess.DEVNULL)
        env["RAY_ADDRESS"] = f"http://127.0.0.1:{dashboard}"

        def call(command: str, *paths: object, **settings: object) -> Measurement:
            script = Path("jobs", f"{command}.py")
            entry = [script] if (REPOSITORY / script).exists() else ["-m", "lpc", command]
            submit = RAY, "job", "submit", "--working-dir", REPOSITORY, "--", sys.executable
            return measure(*submit, *entry, *paths, *flags(settings), env=env, beside=(head,))

        try:
            listing = [RAY, "job", "list"]
            until(lambda: not subprocess.run(listing, env=env, capture_output=True).returncode)
            yield call
        finally:
            end_tree(head)


DOORS = {"cli": command_line, "api": python_api, "job": job_submission}
