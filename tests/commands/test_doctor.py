import os
import subprocess
import sys
from pathlib import Path

import pytest

import lpc
from lpc.execution import runtime
from tests.support import free_port


@pytest.mark.slow
def test_it_contacts_nothing_and_leaves_nothing(sample, tmp_path):
    environment = os.environ | {
        "PYTHONPATH": str(Path(__file__).parent.parent / "guard"),
        "GUARD_LOG": str(tmp_path / "outside.log"),
        "HF_HOME": str(tmp_path / "cache"),
    }
    command = sys.executable, "-m", "lpc", "doctor", sample, tmp_path / "new/out"
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    for words in (
        "device: ",
        "precision: ",
        "hf download google/siglip2-base-patch16-224",
        "extra voice",
        "can be read",
        "does not exist yet",
    ):
        assert words in done.stdout
    assert not list(tmp_path.iterdir())


def test_each_problem_comes_with_what_to_do(bucket, command, monkeypatch, tmp_path):
    monkeypatch.setenv("LPC_DEVICE", "tpu")
    monkeypatch.setenv("RAY_ADDRESS", f"127.0.0.1:{free_port()}")
    (tmp_path / "file").touch()
    places = f"{bucket}/out/", "s3://absent/out", tmp_path / "file/below"
    result = lpc.doctor(*places)
    problems = {finding.subject: finding for finding in result.findings if finding.is_problem}
    assert problems.keys() == {"device", "Ray", *map(str, places[1:])}
    assert all(finding.remedy for finding in problems.values()) and result.exit_status == 1


def test_it_gives_a_clusters_resources(ray_cluster):
    assert runtime.is_available() and f"Ray: {ray_cluster.cpus:g} CPUs and 0 GPUs now" in str(
        lpc.doctor()
    )
