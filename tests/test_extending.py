"""The examples of docs/extending.md work as they are printed."""

import os
import re
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import pytest
import torch

import lpc
from lpc import games, models, plugins
from lpc.commentary.writer import Candidate, Writer
from lpc.ingestion import driver
from lpc.ingestion.stages import stages_for
from lpc.ingestion.stages.stage import Stage
from lpc.storage.dataset import Dataset
from lpc.storage.run import Run
from lpc.training.job import Job
from tests.support import table, touch

PAGE = (Path(__file__).parent.parent / "docs/extending.md").read_text()
CODE = "\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL))


@pytest.fixture
def examples(monkeypatch):
    module = ModuleType("examples")
    monkeypatch.setitem(sys.modules, "examples", module)
    exec(CODE, vars(module))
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


def write_races(folder):
    for name, seconds in (("spa", 62), ("monza", 80)):
        touch(folder, f"{name}.json", text=f'{{"laps": [[{seconds}, "ada"], [90, "bo"]]}}')
    return folder


def test_an_installed_package_adds_a_game_and_a_model_to_the_command_line(
    dataset, sample, tmp_path
):
    (points,) = re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)
    touch(tmp_path, "package/racing.py", text=CODE)
    touch(
        tmp_path, "package/pyproject.toml", text=f'[project]\nname="racing"\nversion="1"\n{points}'
    )
    install = "pip", "install", "--no-index", "--no-build-isolation", "--target", tmp_path / "site"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    for arguments in (
        (*install, tmp_path / "package"),
        ("lpc", "commentate", write_races(tmp_path / "races"), tmp_path / "out"),
        ("lpc", "train", dataset, tmp_path / "run", "--model", "frame-linear", "--epochs", "5"),
        ("lpc", "commentate", sample / "walk-08.mp4", tmp_path / "out", "--run", tmp_path / "run"),
    ):
        subprocess.run([sys.executable, "-m", *arguments], env=environment, check=True)
    assert re.findall("Ada|Bo", (tmp_path / "out/spa.srt").read_text()) == ["Ada", "Bo"]
    assert '"by": "model"' in (tmp_path / "out/walk-08.jsonl").read_text()


def test_a_scripts_classes_reach_the_workers(ray_cluster, sample, tmp_path, monkeypatch):
    monkeypatch.setattr(plugins, "_registered", {})
    exec(CODE, script := {"__name__": "__main__"})
    for name, kind in (("laps", "Laps"), ("frame-linear", "FrameLinear"), ("colours", "Colours")):
        lpc.register(name, script[kind])
    races, dataset = write_races(tmp_path / "races"), tmp_path / "dataset"
    for source in (races, sample / "walk-0[12].mp4"):
        assert not lpc.ingest(source, dataset, image_encoder="colours").problems
    assert [row["game"] for row in table(dataset, "matches")] == ["laps", "laps"]
    assert {len(row["embedding"]) for row in table(dataset, "frames")} == {48}
    assert lpc.train(dataset, tmp_path / "run", model="frame-linear", epochs=2).history
    assert lpc.commentate(races, tmp_path / "out").lines == {"monza": 2, "spa": 2}
    script["Colours"].revision = "2"
    assert len(lpc.ingest(races, dataset, dry_run=True).steps) == 2


def test_only_a_known_kind_of_class_under_a_free_name_is_registered(examples):
    with pytest.raises(lpc.UsageError, match="not a subclass"):
        lpc.register("laps", examples.Laps())
    with pytest.raises(lpc.UsageError, match="one of lpc's games"):
        lpc.register("football", examples.Laps)


def test_a_new_writer_is_guarded_paced_and_scored(examples, monkeypatch, event_dataset, tmp_path):
    monkeypatch.setattr(plugins, "_registered", {})
    lpc.register("fan", examples.Fan)
    (line,) = lpc.load("fan")([{"time": 5, "type": "goal", "actor": "Ada"}])
    assert (line.text, line.by, line.evidence[0]["actor"]) == (
        "What a play by Ada!",
        "model",
        "Ada",
    )
    lpc.train(event_dataset, tmp_path, model="fan")
    scores = lpc.evaluate(tmp_path, event_dataset).as_json()
    assert (
        scores["model"]["fact_precision"] > scores["baselines"]["shuffled_inputs"]["fact_precision"]
    )


def test_any_writer_of_frames_is_scored_by_its_lines(monkeypatch, dataset, tmp_path):
    class Parrot(Writer):
        kinds = ("video",)

        def write(self, moments, context):
            lines = context.timeline.lines
            return [
                [Candidate(n.text) for n in lines if n.start <= m.time < n.end] for m in moments
            ]

    monkeypatch.setattr(plugins, "_registered", {})
    lpc.register("parrot", Parrot)
    lpc.train(dataset, tmp_path, model="parrot")
    scores = lpc.evaluate(tmp_path, dataset).as_json()
    assert scores["model"]["recall_at_1"] > 0.5 > scores["baselines"]["random_line"]["recall_at_1"]


def test_a_new_stage_runs_on_ray_and_is_timed(examples, ray_cluster, monkeypatch, sample, tmp_path):
    exec(CODE, script := {"__name__": "__main__"})
    stage = Stage("tidy", script["Tidy"], "cpu")
    monkeypatch.setattr(
        driver, "stages_for", lambda *given: [(known := stages_for(*given))[0], stage, *known[1:]]
    )
    touch(tmp_path, "talk.srt", text="1\n00:00:01,000 --> 00:00:04,000\nThis is, um, a tree.\n")
    result = lpc.ingest(tmp_path / "talk.srt", tmp_path / "dataset")
    assert [row["text"] for row in table(tmp_path / "dataset", "lines")] == ["This is, a tree."]
    assert list(result.stage_seconds)[:3] == ["read", "tidy", "embed"]


def test_the_diagram_names_every_package_and_nothing_that_is_missing():
    root = Path(lpc.__file__).parent
    page = (root.parent / "docs/architecture.md").read_text()
    named = set(re.findall(r"[\w/]+(?:/|\.py)(?![\w/])", page.split("```")[1]))
    assert [name for name in named if not (root / name).exists()] == []
    packages = {file.parent.name for file in root.glob("*/__init__.py")}
    assert packages <= {name.partition("/")[0] for name in named}
