"""Clusters that lack what they promise, GPUs that torch cannot use, and Ctrl-C."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

import lpc
from lpc.commands.commentating import Commission
from lpc.execution import commentate, runtime, waiting
from lpc.execution.capacity import Capacity
from lpc.execution.gpus import Card
from lpc.records import Source
from lpc.settings import CommentateSettings
from lpc.storage.run import Run
from tests.nodes import REPOSITORY
from tests.support import end_tree, until


@pytest.fixture
def new_account(ray_cluster, monkeypatch):
    """A cluster that may grow as cluster.yaml says, and never does."""
    monkeypatch.setattr(runtime, "is_private", lambda: False)
    monkeypatch.setenv("LPC_CLUSTER_CONFIG", str(REPOSITORY / "cluster.yaml"))
    monkeypatch.setenv("LPC_WAIT_MINUTES", "0.03")
    monkeypatch.setattr(waiting, "FIRST_NOTE_SECONDS", 0.5)
    monkeypatch.setattr(waiting, "_short_of_gpus", set())


def test_a_job_says_what_it_waits_for_and_goes_on_without_it(
    new_account, dataset, tmp_path, capsys
):
    assert lpc.train(dataset, tmp_path, model="frame-cnn", preset="tiny").workers == 1
    err = capsys.readouterr().err
    assert "waiting for GPUs: 0 of 2" in err and "G and VT" in err and "going on with 0 of" in err
    assert waiting.acquire(gpus=2).gpus == 0 and "waiting" not in capsys.readouterr().err


def test_a_cluster_with_no_free_cpu_is_an_error_that_says_why(new_account, ray_cluster, dataset):
    from ray.util import placement_group, remove_placement_group

    other_job = placement_group([{"CPU": ray_cluster.cpus}])
    try:
        assert other_job.wait(60)
        until(lambda: not sys.modules["ray"].available_resources().get("CPU"))
        with pytest.raises(lpc.LpcError, match=r"no CPU came .* Other work on the cluster"):
            waiting.acquire(cpus=1)
    finally:
        remove_placement_group(other_job)


def test_commentary_asks_for_gpus_by_the_size_of_its_model(trained, monkeypatch):
    asked, planned = [], Capacity(176, 2, 16, False)
    monkeypatch.setattr(commentate, "acquire", lambda **wanted: asked.append(wanted) or planned)
    monkeypatch.setattr(commentate, "inspect_card", lambda: Card("cuda", 24 * 10**9))
    for run in (None, Run.at(trained)):
        size = Commission(run, CommentateSettings()).weight_bytes([Source("events", "a", "a")])
        pool = commentate.actor_pool(planned, size)
        assert pool.size == 176 and "num_gpus" not in pool.options
    assert asked == [{"cpus": 1}] * 2
    assert commentate.actor_pool(planned, 5e9) == (4, {"num_gpus": 0.5})
    assert commentate.actor_pool(planned, 30e9).options["num_cpus"] == 16


# With one GPU declared, no number of workers would both start a cluster and fit it.
ON_RAY_TRAIN = (
    "import lpc.cli, lpc.execution.in_process as module\n"
    "module.trains_in_process = lambda job: False\n"
    "raise SystemExit(lpc.cli.main())"
)


@pytest.mark.parametrize("on_ray", [False, True])
def test_a_gpu_that_only_ray_counts_is_not_used_and_ctrl_c_leaves_nothing(
    dataset, tmp_path, on_ray
):
    arguments = "train", dataset, tmp_path / "run", "--model", "frame-cnn", "--preset", "tiny"
    endless = "--epochs", "100000", "--patience", "0", "--checkpoint-seconds", "0"
    process = psutil.Popen(
        [
            sys.executable,
            *(("-c", ON_RAY_TRAIN) if on_ray else ("-m", "lpc")),
            *arguments,
            *endless,
        ],
        env=os.environ | {"RAY_OVERRIDE_RESOURCES": '{"GPU": 1}'},  # as on Apple Silicon
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
    )
    try:
        until(lambda: process.poll() is not None or Run.at(tmp_path / "run").checkpoint.exists())
        started = process.children(recursive=True)
        for _ in range(2):  # a terminal signals the whole group, and people press twice
            os.killpg(process.pid, signal.SIGINT)
            time.sleep(0.2)
        err = process.communicate(timeout=60)[1]
    finally:
        end_tree(process)
    assert process.returncode == 130, err
    said = [row for row in err.splitlines() if not row.startswith("train frame-cnn: ")]
    assert len(said) == 1 + on_ray and "interrupted" in said[-1], err
    assert ("torch cannot use" in said[0]) == on_ray
    _, alive = psutil.wait_procs(started, 2)
    assert [p.cmdline() for p in alive if p.status() != psutil.STATUS_ZOMBIE] == []


def test_an_error_that_an_interrupt_caused_is_still_an_interrupt(command, monkeypatch):
    def status(_):
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            raise RuntimeError("a library's wrapper") from None

    monkeypatch.setattr(lpc, "status", status)
    assert command("status", "x") == (
        130,
        "",
        "lpc: interrupted; repeat the command to go on from here\n",
    )
