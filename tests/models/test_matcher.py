"""`frame-matcher`, with the real encoder."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

import lpc
from lpc.evaluation.models import evaluate_model
from lpc.models.frames.bank import Bank
from lpc.models.frames.matcher import MatcherSettings
from lpc.models.loading import load_model
from lpc.records import SPLITS
from lpc.storage import tables
from lpc.storage.dataset import Dataset
from lpc.storage.run import Run
from lpc.storage.shards import write_shard
from lpc.training.job import Job
from tests.footage import ffmpeg


@pytest.fixture(scope="module")
def tour(real_data, tmp_path_factory):
    """Four seconds each of nothing, snow, more snow, and desert."""
    folder = tmp_path_factory.mktemp("tour")
    biomes = real_data / "frames/biomes"
    snow, desert = (
        sorted(next(biomes.glob(f"{name}*")).iterdir())[-1] for name in ("Snow", "Desert")
    )
    Image.new("RGB", (320, 180)).save(folder / "0.png")
    for number, file in enumerate((snow, snow, desert), 1):
        Image.open(file).resize((320, 180)).save(folder / f"{number}.png")
    ffmpeg(
        "-framerate",
        0.25,
        "-i",
        folder / "%d.png",
        "-r",
        1,
        "-pix_fmt",
        "yuv420p",
        folder / "tour.mp4",
    )
    return folder / "tour.mp4"


def said(video, out, run, **settings):
    assert not lpc.commentate(video, out, run=run, **settings).problems
    return list(map(json.loads, (out / "tour.jsonl").read_text().splitlines()))


def test_with_no_pairs_it_says_what_fits_when_the_scene_changes(matched_dataset, tour, tmp_path):
    assert lpc.train(matched_dataset, tmp_path / "run").model == "frame-matcher"
    bank = Bank.load(Run.at(tmp_path / "run").root)
    assert {game: len(bank.texts[span]) for game, span in bank.games.items()} == {
        "blocks": 6,
        "racing": 2,
    }
    snow, desert = said(tour, tmp_path / "out", tmp_path / "run", talkativeness=1)
    assert 4 <= snow["start"] < 8 and "snow" in snow["text"].lower()
    assert desert["start"] >= 12 and "desert" in desert["text"]
    (problem,) = lpc.commentate(tour, tmp_path / "out", run=tmp_path / "run", game="blcks").problems
    assert "did you mean 'blocks'" in problem.cause


def test_frames_that_come_one_at_a_time_give_the_same_lines(matched_dataset, tour, tmp_path):
    lpc.train(matched_dataset, tmp_path / "run")
    commentator = lpc.load(tmp_path / "run", game="blocks", talkativeness=1)
    pictures = [(time, Image.open(tour.parent / f"{time // 4}.png")) for time in range(0, 16, 2)]
    whole, live = commentator(pictures), list(commentator.stream(iter(pictures)))
    assert len(whole) > 1 and [(c.start, c.text) for c in live] == [
        (c.start, c.text) for c in whole
    ]


def test_a_dataset_of_another_encoder_is_told_what_to_do(dataset, tmp_path):
    with pytest.raises(lpc.UsageError, match="--image-encoder google/siglip"):
        lpc.train(dataset, tmp_path, model="frame-matcher")


def planted(dataset, folder, turned_splits):
    """A dataset whose frames are their lines' vectors, turned by one rotation in some splits."""
    copy, random = Dataset.open(shutil.copytree(dataset, folder)), np.random.default_rng(0)
    rotation = np.linalg.qr(random.normal(size=(16, 16)))[0]
    changed = []
    for row in copy.sources():
        lines, frames = (copy.read(name, row) for name in ("lines", "frames"))
        vectors = np.linalg.qr(random.normal(size=(max(16, len(lines)), 16)))[0][: len(lines)]
        vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
        seen = vectors[frames["line"].fill_null(0).to_numpy()]
        seen = (seen @ rotation if row.split in turned_splits else seen).astype(np.float32)
        lines = tables.with_visual_embeddings(
            lines.drop_columns("visual_embedding"), vectors, [True] * len(lines)
        )
        frames = tables.with_embeddings(frames.drop_columns("embedding"), seen)
        for name, rows in (("lines", lines), ("frames", frames)):
            write_shard(copy.file(name, row.source_id), [rows])
        changed.append(replace(row, shard=row.source_id))
    shutil.rmtree(folder / "sources")
    copy.record(changed)
    return copy


@pytest.mark.parametrize(
    ("turned", "verdict"), [(("train", "validation", "test"), "kept"), (("train",), "left out")]
)
def test_the_adapter_is_kept_only_if_it_helps_on_validation(dataset, tmp_path, turned, verdict):
    data, run = planted(dataset, tmp_path / "data", turned), Run.at(tmp_path / "run")
    train, validation, test = ([r for r in data.sources() if r.split == s] for s in SPLITS)
    Job("frame-matcher", MatcherSettings(epochs=3), data, run, train, validation).fit(
        torch.device("cpu")
    )
    assert f"The adapter is {verdict}" in run.read().training.note
    scores = evaluate_model(load_model(run), data, test).as_json()
    assert scores["model"]["percentile_rank"] < 0.1
    assert (scores["baselines"]["untrained"]["percentile_rank"] > 0.3) == (verdict == "kept")
