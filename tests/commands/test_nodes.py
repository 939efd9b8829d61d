"""Whole jobs from s3:// to s3://, on a cluster that starts with no workers and then loses them."""

import random
import shlex
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pytest
import safetensors.torch
import torch

import lpc
from lpc.files.location import Location
from lpc.models.frames.cnn import FrameCnnSettings
from lpc.settings import resolve
from lpc.storage import tables
from lpc.storage.dataset import Dataset
from lpc.storage.run import Run
from lpc.training.job import Job
from tests.nodes import REPOSITORY, autoscaling
from tests.servers import fake_server
from tests.support import until, upload
from tests.tutorials import blocks, save_scripts, shell

FPS = 10  # so that the job lasts long enough to be caught in the middle
VICTIMS = ["worker", "node", "driver"]


@pytest.fixture(scope="module")
def nodes(bucket):
    with autoscaling(cpu=({"CPU": 1}, 2)) as started:
        yield started


@pytest.fixture(scope="module")
def encoder(bucket, tiny_image_encoder):
    return upload(Path(tiny_image_encoder), f"{bucket}/encoder")


@pytest.fixture(scope="module")
def archive(bucket, sample):
    folder = upload(sample.parent, f"{bucket}/Let's Plays [é] #1+2")
    (folder / "cut.mp4").write_bytes((sample / "walk-08.mp4").read_bytes()[:400_000])
    (folder / "junk.mp4").write_bytes(b"junk")
    return folder


@pytest.fixture(scope="module")
def undisturbed(ray_cluster, archive, encoder, bucket):
    lpc.ingest(archive, f"{bucket}/undisturbed", image_encoder=encoder.uri, fps=FPS)
    return Dataset.open(f"{bucket}/undisturbed")


def kill(victim, nodes, driver, title, chance):
    if victim == "driver":
        doomed = [driver]
    elif victim == "worker":
        doomed = [chance.choice(until(lambda: nodes.processes(title), 10))]
    else:
        busy = set(until(lambda: nodes.processes(title), 10))
        node = chance.choice(
            [worker for worker in nodes.workers() if busy & set(worker.children(True))]
        )
        doomed = [node, *node.children(recursive=True)]
    assert driver.poll() is None
    for process in doomed:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def test_ray_job_submit_runs_everything_from_zero_workers(nodes, archive, encoder, bucket):
    assert not nodes.workers()
    out = Location.of(bucket) / "submitted"
    settings = (
        "--model",
        "frame-cnn",
        "--preset",
        "tiny",
        "--workers",
        2,
        "--image-encoder",
        encoder,
    )
    job = "python", "jobs/run.py", archive / "videos", out, *settings
    submitted = nodes.job("submit", "--working-dir", REPOSITORY, "--", *job)
    assert submitted.returncode == 0, submitted.stdout
    assert len(nodes.workers()) == 2
    assert Run(out / "runs/frame-cnn").read().training.workers == 2
    written = out.files(recursive=True)
    assert {".srt", ".vtt", ".jsonl", ".html", ".safetensors"} <= {file.suffix for file in written}
    said = [submitted.stdout.encode(), *(file.read_bytes() for file in written)]
    assert not any(b"testing-secret" in content for content in said)


def test_a_served_writers_key_reaches_the_workers_and_no_file(nodes, archive, bucket):
    key, out = "sk-writer-51c0de", Location.of(bucket) / "written"
    # Only the driver has the key, as when the job's entrypoint fetches it from a secret store.
    with fake_server() as server, tempfile.NamedTemporaryFile("w") as secret:
        print(key, file=secret, flush=True)
        server.answer = lambda _: time.sleep(0.3) or "Look at all this lava."
        flags = f"--writer any --writer-url {server.url} --writer-requests 2 --no-guard"
        paths = shlex.join([f"{archive}/videos/walk-0[12].mp4", out.uri])
        script = f"LPC_WRITER_KEY=$(cat {secret.name}) python jobs/commentate.py {paths} {flags}"
        submitted = nodes.job("submit", "--working-dir", REPOSITORY, "--", "sh", "-c", script)
    assert submitted.returncode == 0, submitted.stdout
    assert f"{len(server.requests)} requests" in submitted.stdout and len(nodes.workers()) == 2
    assert {headers["authorization"] for headers in server.headers} == {f"Bearer {key}"}
    assert server.most_at_once <= 2 and b"lava" in (out / "walk-02.srt").read_bytes()
    logs = [f for f in Path(nodes.environment["HOME"]).glob("session_*/logs/**/*") if f.is_file()]
    written = [file.read_bytes() for file in (*logs, *out.files(recursive=True))]
    assert logs and not any(key.encode() in data for data in [submitted.stdout.encode(), *written])


def test_the_tutorials_experiment_runs_as_a_job(nodes, bucket, tmp_path):
    save_scripts("research", tmp_path)
    shell("python simulate.py", tmp_path, tmp_path)
    upload(tmp_path / "races", f"{bucket}/archive/races")  # in place of the AWS CLI
    _, submit = blocks("research", "sh")[1].replace("s3://my-bucket", bucket).splitlines()
    printed = shell(
        submit, tmp_path, tmp_path, nodes.environment | {"RAY_ADDRESS": nodes.dashboard}
    )
    assert "fan is ahead of narrator" in printed
    assert Location.of(f"{bucket}/lpc/racing/report/test.html").exists()


@pytest.mark.parametrize("victim", VICTIMS)
def test_ingest_loses_and_repeats_nothing(victim, nodes, archive, encoder, undisturbed, bucket):
    chance, folder = random.Random(victim), Location.of(bucket) / f"ingest-{victim}"
    command = "ingest", archive, folder, "--image-encoder", encoder, "--fps", FPS
    driver = nodes.driver(*command)
    finished, index = chance.randint(1, 2), Dataset(folder, {}, {}).index
    until(lambda: len(index.rows()) >= finished)
    time.sleep(chance.uniform(0, 0.5))
    before = index.rows()
    kill(victim, nodes, driver, "ray::MapWorker", chance)
    assert len(before) < len(undisturbed.sources())
    if victim == "driver":
        driver.wait()
        todo = {path for _, path in lpc.ingest(archive, folder, dry_run=True).steps}
        assert todo and todo.isdisjoint(row.path for row in before)  # finished work is kept
        driver = nodes.driver(*command)
    assert driver.wait(400) == 3  # for the two bad files

    dataset = Dataset.open(folder)
    assert dataset.sources() == undisturbed.sources()
    assert not (folder / "_staging").files(recursive=True)
    for name in tables.CONTENT:
        ours, theirs = (
            pa.concat_tables(map(tables.read_parquet, (each.root / name).files())).sort_by(
                "source_id"
            )
            for each in (dataset, undisturbed)
        )
        if name in tables.EMBEDDED:
            np.testing.assert_allclose(*map(tables.embeddings, (ours, theirs)), atol=1e-5)
            ours, theirs = (rows.drop_columns("embedding") for rows in (ours, theirs))
        assert ours.equals(theirs)


TRAINING = {"dropout": 0, "mixed_precision": False, "patience": 0, "epochs": 2, "batch_size": 45}


@pytest.fixture(scope="module")
def one_worker(undisturbed, tmp_path_factory):
    run = Run.at(tmp_path_factory.mktemp("one"))
    settings = resolve(FrameCnnSettings, "tiny", flags=TRAINING)
    Job.on(undisturbed, run, "frame-cnn", settings).fit(torch.device("cpu"))
    return run


@pytest.mark.parametrize("victim", VICTIMS)
def test_two_workers_that_are_killed_match_one(victim, nodes, undisturbed, one_worker, bucket):
    chance, run = random.Random(victim), Run.at(f"{bucket}/train-{victim}")
    settings = {**TRAINING, "model": "frame-cnn", "workers": 2, "checkpoint_seconds": 0}
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]
    command = "train", undisturbed.root, run.root, "--preset", "tiny", *flags
    driver = nodes.driver(*command)
    until(run.checkpoint.exists)
    time.sleep(chance.uniform(0, 1))
    kill(victim, nodes, driver, "ray::RayTrainWorker", chance)
    assert not run.is_finished()
    if victim == "driver":
        driver.wait()
        driver = nodes.driver(*command)
    assert driver.wait(400) == 0

    ours, theirs = (safetensors.torch.load(each.weights.read_bytes()) for each in (run, one_worker))
    torch.testing.assert_close(ours, theirs, atol=2e-4, rtol=0)
    losses = [
        [epoch["train_loss"] for epoch in each.read().training.history]
        for each in (run, one_worker)
    ]
    assert losses[0] == pytest.approx(losses[1], abs=1e-4)


def test_gpu_nodes_encode_while_cpu_nodes_decode(archive, encoder, undisturbed, bucket):
    """The GPU is only declared. The encoder finds none on its node, and uses the processor."""
    folder = f"{bucket}/two-kinds"
    with autoscaling(cpu=({"CPU": 1}, 1), gpu=({"CPU": 0, "GPU": 1}, 1)) as nodes:
        driver = nodes.driver(
            "ingest",
            archive / "videos/walk-0[123].mp4",
            folder,
            "--image-encoder",
            encoder,
            "--fps",
            FPS,
        )
        decoding, encoding = until(
            lambda: (
                all(both := [nodes.processes(t) for t in ("isolation", "ray::MapWorker")]) and both
            )
        )
        kinds = {
            "GPU,1" in " ".join(node.cmdline()): node.children(True) for node in nodes.workers()
        }
        assert set(encoding) <= set(kinds[True]) and set(decoding) <= set(kinds[False])
        assert driver.wait(400) == 0
    dataset, expected = Dataset.open(folder), {row.content: row for row in undisturbed.sources()}
    assert len(dataset.finished()) == 3
    for row in dataset.finished():
        ours, theirs = (
            dataset.read("frames", row),
            undisturbed.read("frames", expected[row.content]),
        )
        np.testing.assert_allclose(*map(tables.embeddings, (ours, theirs)), atol=1e-5)
        assert ours.drop_columns("embedding").equals(theirs.drop_columns("embedding"))
