import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from lpc.execution import runtime


def listeners(process):
    found = set()
    with suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                found |= {c.laddr.ip for c in member.net_connections() if c.status == "LISTEN"}
    return found


def test_a_local_run_is_private_and_quiet_with_no_help_from_its_environment(dataset, tmp_path):
    environment = {
        **{k: v for k, v in os.environ.items() if k not in runtime.PRIVATE and "RAY_" not in k},
        "HOME": str(tmp_path),
        "PYTHONPATH": str(Path(__file__).parent.parent / "guard"),
        "GUARD_LOG": str(tmp_path / "outside.log"),
    }
    # Ray is imported first, as a user's script might.
    code = "import ray, lpc.cli; raise SystemExit(lpc.cli.main('train'))"
    arguments = [
        dataset,
        tmp_path / "run",
        "--model",
        "frame-cnn",
        "--preset",
        "tiny",
        "--workers",
        "2",
        "--epochs",
        "60",
    ]
    addresses = set()
    with (
        (tmp_path / "log").open("w") as log_file,
        psutil.Popen(
            [sys.executable, "-c", code, *arguments, "--patience", "0"],
            env=environment,
            stderr=log_file,
        ) as process,
    ):
        while process.poll() is None:
            addresses |= listeners(process)
            with suppress(psutil.TimeoutExpired):
                process.wait(0.5)
    log = (tmp_path / "log").read_text()
    assert (tmp_path / "run/run.json").exists(), log
    assert addresses and addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert not (tmp_path / "outside.log").exists()
    assert all(row.startswith("train frame-cnn: ") for row in log.splitlines()), log
