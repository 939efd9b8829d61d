import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from tests.support import end_tree, free_port

REPOSITORY = Path(__file__).parent.parent.parent
RAY = Path(sys.executable).with_name("ray")


@pytest.fixture
def head(tmp_path):
    """The environment that reaches a new Ray head on loopback."""
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")  # or Ray probes cloud metadata
    dashboard = free_port()
    environment = {
        **os.environ,
        "HOME": str(tmp_path),
        "HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")),
        "PATH": f"{RAY.parent}{os.pathsep}{os.environ['PATH']}",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }
    with tempfile.TemporaryDirectory() as scratch:  # short, since it holds Unix sockets
        options = (
            f"--head --block --num-cpus 2 --node-ip-address 127.0.0.1 --port {free_port()} "
            f"--dashboard-host 127.0.0.1 --dashboard-port {dashboard} --temp-dir {scratch} "
            f"--dashboard-agent-listen-port {free_port()} --ray-client-server-port {free_port()} "
            "--disable-usage-stats"
        )
        process = psutil.Popen([RAY, "start", *options.split()], env=environment)
        try:
            environment["RAY_ADDRESS"] = f"http://127.0.0.1:{dashboard}"
            deadline = time.monotonic() + 90
            while subprocess.run(
                [RAY, "job", "list"], env=environment, capture_output=True
            ).returncode:
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(2)
            yield environment
        finally:
            end_tree(process)


def test_ray_job_submit_runs_everything_with_two_workers(
    head, sample, tiny_image_encoder, tmp_path
):
    out = tmp_path / "out"
    job = ["python", "jobs/run.py", sample, out, "--preset", "tiny", "--workers", "2"]
    submit = [RAY, "job", "submit", "--working-dir", REPOSITORY, "--"]
    subprocess.run(
        [*submit, *job, "--image-encoder", tiny_image_encoder], env=head, check=True, timeout=500
    )
    assert json.loads((out / "runs/frame-cnn/run.json").read_text())["result"]["workers"] == 2
    assert list(out.glob("commentary/walk-*.srt"))
