"""The examples of docs/extending.md work as they are printed."""

import re
import sys
from pathlib import Path
from types import ModuleType

import pytest
import torch

import lpc
from lpc import games, models
from lpc.storage.dataset import Dataset
from lpc.storage.run import Run
from lpc.training.job import Job


@pytest.fixture
def examples(monkeypatch):
    page = (Path(__file__).parent.parent / "docs/extending.md").read_text()
    module = ModuleType("examples")
    monkeypatch.setitem(sys.modules, "examples", module)
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code, vars(module))
    return module


def test_a_new_game_is_narrated(examples, monkeypatch, tmp_path):
    monkeypatch.setattr(games, "GAMES", {"laps": "examples:Laps", **games.GAMES})
    (tmp_path / "race.json").write_text('{"laps": [[62.5, "ada"], [70, "bo"]]}')
    lpc.commentate(tmp_path / "race.json", tmp_path / "out")
    assert re.findall("Ada|Bo", (tmp_path / "out/race.srt").read_text()) == ["Ada", "Bo"]


def test_a_new_model_learns(examples, monkeypatch, dataset, tmp_path):
    monkeypatch.setitem(models.MODELS, "frame-linear", "examples:FrameLinear")
    job = Job.on(Dataset.open(dataset), Run.at(tmp_path), "frame-linear", examples.LinearSettings())
    job.fit(torch.device("cpu"))
    assert lpc.evaluate(tmp_path, dataset).evaluation.model["percentile_rank"].value < 0.4
