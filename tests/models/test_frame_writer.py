"""`frame-writer` with real models: untrained, with an archive's lines, and with an adapter."""

import json

import numpy as np
import pytest
import torch
from PIL import Image

import lpc
from lpc.commentary.answers import Answers
from lpc.encoders import hub
from lpc.models.frames.writer import FrameWriter
from lpc.models.frames.writer.check import PictureCheck
from lpc.models.frames.writer.drafting import tuned_prompt
from lpc.models.frames.writer.sights import SIGHTS
from lpc.models.language import Prompt, language_model
from lpc.models.loading import load_model
from lpc.settings import CommentateSettings, resolve
from lpc.sources.images import to_jpeg
from lpc.storage.dataset import Dataset
from lpc.storage.run import Run
from lpc.training.job import Job
from tests.footage import ffmpeg
from tests.servers import fake_server, words_of
from tools.embed_sights import vectors

pytestmark = pytest.mark.slow


def test_it_commentates_a_video_with_nothing_trained(sample, tmp_path, command, monkeypatch):
    ffmpeg("-ss", 15.5, "-i", sample / "walk-01.mp4", "-t", 5, video := tmp_path / "clip.mp4")
    monkeypatch.setattr(hub, "is_at_hand", lambda _: False)
    status, summary, log = command("commentate", video, tmp_path / "out")
    assert status == 0 and "2 requests to a language model" in summary
    assert "Downloading HuggingFaceTB/SmolVLM-500M-Instruct (1.0 GB)" in log
    (line,) = map(json.loads, (tmp_path / "out/clip.jsonl").open())
    assert "lava" in line["text"] and line["text"].count(" ") > 3 and line["end"] <= 5
    assert [round(item["time"]) for item in line["evidence"] if "score" in item][:2] == [0, 1]


def test_the_stored_vectors_are_those_of_the_sights():
    check, places = PictureCheck(), [0, len(SIGHTS) // 2, len(SIGHTS) - 1]
    found = vectors([SIGHTS[place].phrase for place in places])
    assert len(check.sights) == len(SIGHTS)
    assert np.allclose(check.sights[places], found["sights"], atol=0.01)
    assert (check.unrelated * found["frames"]).sum(1).min() > 0.98


def test_answers_side_by_side_are_those_that_generate_gives(tiny_writer):
    model, jpeg = language_model(tiny_writer, None, ""), to_jpeg(Image.new("RGB", (64, 36), "red"))
    openers = "I see a", "I see nothing at all", "I"
    prompt = Prompt("Look: <image><end_of_utterance>", 6, pictures=(jpeg,), openers=openers)
    plain, expected = model.load_network().float(), []
    for opener in openers:
        images = [[Image.new("RGB", (64, 36), (254, 0, 0))]]
        inputs = model.processor(text=f"{model.chat(prompt)} {opener}", images=images)
        inputs = inputs.convert_to_tensors("pt")
        tokens = plain.generate(**inputs, max_new_tokens=6)[0, inputs["input_ids"].shape[1] :]
        expected.append(opener + model.tokenizer.decode(tokens))
    assert model.answer(prompt).texts == expected
    answers = Answers()
    assert model.ask(prompt, answers, False) == model.ask(prompt, answers, False) == expected
    assert (answers.usage.requests, answers.usage.cached) == (1, 1)


def test_a_model_that_cannot_see_is_refused(tiny_language_model):
    with pytest.raises(lpc.LpcError, match="takes no pictures"):
        lpc.load("frame-writer", writer=tiny_language_model)(Image.new("RGB", (64, 36)))


@pytest.mark.parametrize("model", [{"model": "frame-writer", "rank": 0}, {}])
def test_an_archives_lines_are_examples_with_no_training(
    matched_dataset, real_data, tmp_path, model
):
    assert not lpc.train(matched_dataset, tmp_path / "run", **model).history
    snow = Image.open(sorted((real_data / "frames/biomes/Snow").iterdir())[-1])
    with fake_server() as server:
        server.answer = lambda _: "Everything here is covered in snow and ice.\nBrr, snowy hills!"
        (line,) = lpc.load(tmp_path / "run", writer="any", writer_url=server.url, game="blocks")(
            snow
        )
    examples = [item["line"] for item in line.evidence if "line" in item]
    assert line.text == "Brr, snowy hills!" and "snow" in examples[0].lower()
    assert all(example in words_of(server.requests[0]) for example in examples)
    assert not [f for f in (tmp_path / "run").rglob("*.json") if server.url in f.read_text()]


def test_a_url_in_a_run_is_never_contacted(matched_dataset, tiny_writer, tmp_path):
    lpc.train(matched_dataset, tmp_path, model="frame-writer", writer=tiny_writer)
    stored = json.loads((tmp_path / "run.json").read_text())
    with fake_server() as server:
        stored["spec"] |= {"writer_url": server.url}
        stored["spec"]["writer"] |= {"url": server.url}
        (tmp_path / "run.json").write_text(json.dumps(stored))
        (tmp_path / "config.toml").write_text(f'writer = "any"\nwriter_url = "{server.url}"')
        assert lpc.load(tmp_path)(Image.new("RGB", (64, 36), "blue"))
    assert not server.requests


@pytest.mark.parametrize("winner", ["adapter", "examples", "neither"])
def test_training_keeps_what_wins_on_validation(
    pirate_dataset, tiny_writer, tmp_path, monkeypatch, winner
):
    def scores(model, *_):
        is_writer = isinstance(model, FrameWriter)
        way = is_writer and ("adapter" if model.adapter else "examples" * model.uses_examples)
        return {"percentile_rank": 0.1 if (way or "neither") == winner else 0.5}

    monkeypatch.setattr("lpc.training.job.validation_scores", scores)
    steps = {"epochs": 60 if winner == "adapter" else 1, "patience": 0, "learning_rate": 0.01}
    settings = resolve(FrameWriter.Settings, flags={"writer": tiny_writer, "dropout": 0, **steps})
    data, run = Dataset.open(pirate_dataset), Run.at(tmp_path)
    Job.on(data, run, "frame-writer", settings).fit(torch.device("cpu"))
    writer = load_model(run)
    assert (bool(writer.adapter), writer.uses_examples) == (
        winner == "adapter",
        winner == "examples",
    )
    if winner == "adapter":
        losses = [epoch["train_loss"] for epoch in run.read().training.history]
        assert losses[-1] < losses[0] / 2
        jpeg = data.read("frames", data.sources()[0], ["image"])["image"][0].as_py()
        (text,) = writer.language_model(CommentateSettings()).answer(
            tuned_prompt(jpeg, None, None)
        )[0]
        assert text.startswith(("Arr", "I never"))


def test_ray_tune_searches_the_adapter(ray_cluster, pirate_dataset, tiny_writer, tmp_path):
    options = {"model": "frame-writer", "preset": "tiny", "writer": tiny_writer}
    search = lpc.tune(pirate_dataset, tmp_path, trials=1, workers=2, **options)
    assert search.trials[0].status == "finished" and "rank" in search.trials[0].point
    training = Run.at(tmp_path / "best").read().training
    assert training.workers == 2 and "with the adapter" in training.note
    assert "matched_line" in lpc.evaluate(tmp_path / "best", pirate_dataset).evaluation.rows
