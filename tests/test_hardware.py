"""The device, with torch faked at its boundary: `is_available` and a first tensor."""

import subprocess

import pytest
import torch

from lpc import hardware
from lpc.errors import SetupError
from lpc.execution.gpus import Card, sharers, wants_gpu
from lpc.records import Source
from lpc.settings import SamplingSettings
from lpc.sources import isolation
from lpc.sources.recording import Recording

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def machine(monkeypatch):
    def fake(**faults):
        """Each device that torch says it has, with the error that using it gives, if any."""

        def ones(size, device):
            if faults[device]:
                raise RuntimeError(faults[device] + "\nFor debugging, consider...")
            return torch.zeros(size)

        for kind in ("cuda", "mps"):
            monkeypatch.setattr(getattr(torch, kind), "is_available", lambda k=kind: k in faults)
        monkeypatch.setattr(torch, "ones", ones)
        hardware.why_unusable.cache_clear()

    yield fake
    hardware.why_unusable.cache_clear()


@pytest.mark.parametrize(
    ("faults", "expected"),
    [
        ({}, "cpu"),
        ({"cuda": None}, "cuda"),
        ({"mps": None}, "mps"),
        ({"cuda": NO_KERNEL}, "cpu"),
        ({"mps": "MPS backend out of memory"}, "cpu"),
    ],
)
def test_the_device_is_the_best_that_torch_can_really_use(machine, faults, expected):
    machine(**faults)
    assert hardware.best_device().type == expected


def test_a_named_device_is_used_or_refused(machine, monkeypatch):
    machine(cuda=NO_KERNEL, mps=None)
    monkeypatch.setenv("LPC_DEVICE", "CPU")
    assert hardware.best_device().type == "cpu"
    for name, cause in (("cuda", "no kernel image"), ("gpu", "choose from")):
        monkeypatch.setenv("LPC_DEVICE", name)
        with pytest.raises(SetupError, match=cause):
            hardware.best_device()


@pytest.mark.parametrize(
    ("gigabytes", "card", "copies"),
    [
        (5, 24, 2),
        (5, 80, 8),
        (1.5, 24, 6),
        (16, 24, 1),
        (30, 24, 0),
        (float("inf"), 24, 1),
        (5, 0, 0),
    ],
)
def test_a_card_takes_as_many_copies_of_a_model_as_fit(gigabytes, card, copies):
    assert sharers(gigabytes * 1e9, Card("cuda", card * 10**9)) == copies
    assert wants_gpu(gigabytes * 1e9) and not wants_gpu(0)


def test_video_is_read_without_the_arguments_that_windows_refuses(sample, monkeypatch):
    def popen(*arguments, **options):
        # Those that `subprocess.Popen` refuses on Windows.
        assert options.keys().isdisjoint(["pass_fds", "preexec_fn", "user", "group"])
        started.append(arguments)
        return real(*arguments, **options)

    real, started = subprocess.Popen, []
    monkeypatch.setattr(subprocess, "Popen", popen)
    monkeypatch.setattr(isolation, "_idle", [])
    source = Source("video", str(sample / "walk-08.mp4"), "walk-08.mp4")
    assert len(list(Recording(source, SamplingSettings()).frames())) == 48 and started
