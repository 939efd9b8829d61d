"""Run by the lpc of format 1: writes a dataset, each kind of run and a search, with scores."""

import json
import sys
from pathlib import Path

import torch
from lpc.pipelines import runtime

import lpc
from lpc.models import MODELS, model_class
from lpc.models.frames.matcher import ENCODER
from lpc.settings import resolve
from lpc.storage.dataset import Dataset
from lpc.storage.run import Run
from lpc.training.job import Job

folder = Path(sys.argv[1])
dataset, scores = folder / "dataset", {}
lpc.ingest(folder / "archive", dataset, image_encoder=ENCODER, fps=0.25)
lpc.commentate(folder / "archive/simulated-01.json", folder / "commentary")
lpc.cluster(dataset, folder / "clusters", k=2)
with runtime.cluster():
    lpc.train(
        dataset, folder / "frame-cnn-clustered", model="frame-cnn-clustered", preset="tiny", k=2
    )
    lpc.tune(dataset, folder / "search", model="frame-cnn", preset="tiny", trials=1)
lpc.train(dataset, folder / "narrator", model="narrator")
for name in MODELS:
    if not (folder / name).exists():
        settings = resolve(model_class(name).Settings, "tiny")
        job = Job.on(Dataset.open(dataset), Run.at(folder / name), name, settings)
        job.claim_folder()
        job.fit(torch.device("cpu"))
    scores[name] = lpc.evaluate(folder / name, dataset).as_json()
(folder / "scores.json").write_text(json.dumps(scores))
