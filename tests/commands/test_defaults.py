"""What the commands do when they are given no flags."""

import shutil

import pytest

import lpc
from lpc.models.defaults import default_models
from lpc.settings import IMAGE_TEXT_ENCODER, IngestSettings, resolve
from lpc.storage.dataset import Dataset
from tests.footage import steady, write_srt, write_video


@pytest.mark.slow
def test_ingest_and_then_train_give_the_model_that_run_gives(tmp_path):
    write_video(tmp_path / "archive/clip", steady(3))
    write_srt(tmp_path / "archive/clip.srt", [(0, 2, "Look at all of these colours here.")])
    lpc.ingest(tmp_path / "archive", tmp_path / "dataset")
    assert Dataset.open(tmp_path / "dataset").settings["image_encoder"] == IMAGE_TEXT_ENCODER
    trained = lpc.train(tmp_path / "dataset", tmp_path / "run")
    ingested, ran, *_, commentated, whose = lpc.run(tmp_path / "archive", tmp_path / "out").stages
    assert commentated.usage.requests and "commentary is by HuggingFaceTB/SmolVLM" in str(whose)
    assert trained.model == ran.model == "frame-matcher"
    assert Dataset.open(ingested.dataset).encoders == Dataset.open(tmp_path / "dataset").encoders


def test_the_paper_preset_keeps_resnet_and_the_papers_networks(event_dataset):
    assert resolve(IngestSettings, "paper").image_encoder == "microsoft/resnet-50"
    dataset = Dataset.open(event_dataset)
    assert default_models(dataset) == ["event-caster"]
    assert default_models(dataset, "paper") == ["event-hierarchical"]


def test_an_existing_dataset_keeps_its_encoder(ingest, tiny_image_encoder, tmp_path):
    video = write_video(tmp_path / "clip", steady(2))
    paper = {"preset": "paper", "text_encoder": IngestSettings().text_encoder}
    ingest(video, tmp_path / "dataset", **paper)
    for settings in ({}, paper):
        assert lpc.ingest(video, tmp_path / "dataset", **settings).skipped == 1
        assert Dataset.open(tmp_path / "dataset").settings["image_encoder"] == tiny_image_encoder


def test_one_image_gets_a_line(trained, real_data, tmp_path, command):
    picture = shutil.copy(min((real_data / "frames/biomes").glob("*/*")), tmp_path)
    assert command("commentate", picture, tmp_path / "out", "--run", trained)[0] == 0
    (written,) = (tmp_path / "out").glob("*.jsonl")
    assert len(written.read_text().splitlines()) == 1
