"""What a machine lacks is told in one line, with what to do about it."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from lpc.encoders.hub import pin
from lpc.encoders.image import ImageEncoder
from lpc.errors import SetupError
from lpc.ingestion.stages.read import read_source
from lpc.settings import IngestSettings
from lpc.sources import isolation
from lpc.sources.discovery import discover
from tests.support import free_port, touch


@pytest.mark.parametrize(
    ("package", "flags", "remedy"),
    [
        ("piper_tts", ["--voice"], "piper-tts"),
        ("decord", ["--decoder", "decord"], "install decord"),
    ],
)
def test_a_missing_extra(command, monkeypatch, sample, tmp_path, package, flags, remedy):
    monkeypatch.setitem(sys.modules, package, None)
    status, _, err = command("commentate", sample, tmp_path, *flags)
    assert status == 2 and remedy in err and len(err.splitlines()) == 1


def test_no_source_is_blamed_for_a_worker_without_decord(sample, tmp_path, monkeypatch):
    settings, source = IngestSettings(decoder="decord"), discover(sample).sources[0]
    touch(tmp_path, "sitecustomize.py", text="import sys; sys.modules['decord'] = None")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(isolation, "_idle", [])
    with pytest.raises(SetupError, match="decord is not installed"):
        list(read_source(source, settings, None))
    isolation._idle.pop().end()


@pytest.mark.slow
def test_a_hub_that_cannot_be_reached(tmp_path):
    nowhere = {"HF_HOME": str(tmp_path / "hub"), "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}"}
    demo = [sys.executable, "-m", "lpc", "demo", tmp_path / "out"]
    result = subprocess.run(demo, env=os.environ | nowhere, capture_output=True, text=True)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and "hf download google/siglip2" in line


def test_a_model_without_its_weights(tiny_image_encoder, tmp_path):
    folder = shutil.copytree(tiny_image_encoder, tmp_path / "model")
    (folder / "model.safetensors").unlink()
    with pytest.raises(SetupError, match=r"^cannot get the model .* check that the folder .*$"):
        ImageEncoder(pin(str(folder)))


def test_no_source_is_blamed_for_a_missing_encoder(matched_dataset, sample, tmp_path, command):
    assert command("train", matched_dataset, tmp_path / "run")[0] == 0
    run = json.loads((tmp_path / "run/run.json").read_text())
    run["spec"]["encoder"]["name"] = str(tmp_path / "gone")
    (tmp_path / "run/run.json").write_text(json.dumps(run))
    status, out, err = command("commentate", sample, tmp_path / "out", "--run", tmp_path / "run")
    assert (status, out) == (1, "") and err.splitlines()[-1].startswith("lpc: the model in ")
