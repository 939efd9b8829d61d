import os
import signal
from pathlib import Path

import pytest

import lpc
from lpc.errors import SourceError
from lpc.sources.isolation import isolated
from tests.support import table


def counting(crash_at=None, only_once=None):
    for number in range(1, 5):
        if number == crash_at and not (only_once and Path(only_once).exists()):
            if only_once:
                Path(only_once).touch()
            os.kill(os.getpid(), signal.SIGSEGV)
        yield number


@pytest.fixture
def generator():
    from tests.sources.test_isolation import counting

    return counting


def test_a_crash_fails_that_call_alone(generator):
    with pytest.raises(SourceError, match=r"crashed the decoder \(Segmentation fault"):
        list(isolated(generator, 3, patience=60))
    assert list(isolated(generator, patience=60)) == [1, 2, 3, 4]


def test_a_death_that_does_not_repeat_costs_nothing(generator, tmp_path):
    assert list(isolated(generator, 3, str(tmp_path / "died"), patience=60)) == [1, 2, 3, 4]


def test_an_abandoned_call_leaves_nothing_for_the_next(generator):
    assert next(isolated(generator, patience=60)) == 1
    assert list(isolated(generator, patience=60)) == [1, 2, 3, 4]


def test_a_video_that_hangs_fails_alone(ray_cluster, sample, tiny_image_encoder, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/good.mp4").write_bytes((sample / "walk-08.mp4").read_bytes())
    os.mkfifo(tmp_path / "in/stuck.mp4")  # opening it blocks for ever
    (tmp_path / "in/manifest.csv").write_text("video\nstuck.mp4")
    lpc.ingest(tmp_path / "in", tmp_path / "out", image_encoder=tiny_image_encoder, stall_seconds=4)
    errors = {row["name"]: row["error"] for row in table(tmp_path / "out", "sources")}
    assert errors == {"good.mp4": None, "stuck.mp4": "the decoder hung: it gave no frame for 4 s"}
