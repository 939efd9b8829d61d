import pickle
import subprocess
import sys
from dataclasses import replace

import pytest
import torch

from lpc.language.names import Names
from lpc.models import MODELS, model_class
from lpc.models.network import Network
from lpc.settings import resolve
from lpc.storage.dataset import Dataset
from lpc.storage.run import Run
from lpc.training.job import Job
from tests.models.test_matcher import planted

# Each worker draws its dropout and its blind tokens, so those are off. The rest only saves time.
SMALL = {"max_steps": 3, "mixed_precision": False, "guidance": 0, "width": 16, "input_size": 16}
SMALL |= {"dense_size": 32, "hidden": 16, "most_events": 8, "most_tokens": 16}
SMALL |= {"compared_frames": 1}


@pytest.fixture(scope="module")
def tiny_t5(tmp_path_factory):
    from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration

    folder, sizes = tmp_path_factory.mktemp("t5"), {"d_model": 8, "d_kv": 4, "d_ff": 8}
    config = T5Config(num_layers=1, num_heads=2, decoder_start_token_id=0, **sizes)
    T5ForConditionalGeneration(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained("google-t5/t5-small").save_pretrained(folder)
    return str(folder)


def test_every_network_with_every_preset_gets_one_workers_losses_on_two(
    dataset, event_dataset, tiny_t5, tiny_language_model, tiny_writer, pirate_dataset, tmp_path
):
    matched, jobs = planted(dataset, tmp_path / "matched", ()), []
    for name, kind in ((name, model_class(name)) for name in MODELS):
        for preset in (None, *kind.Settings.presets) if issubclass(kind, Network) else ():
            flags = (
                SMALL
                | {
                    "base": tiny_language_model if name == "event-lora" else tiny_t5,
                    "writer": tiny_writer,
                }
                | ({"dropout": 0} if kind.splits_batches else {})
            )
            known = {key: flags[key] for key in flags.keys() & kind.Settings.model_fields.keys()}
            data = Dataset.open(event_dataset if "events" in kind.kinds else dataset)
            data = data if kind.splits_batches else matched
            data = Dataset.open(pirate_dataset) if name == "frame-writer" else data
            train, validation = kind.training_sources(data)
            settings, run = (
                resolve(kind.Settings, preset, flags=known),
                Run.at(tmp_path / f"{name}-{preset}"),
            )
            jobs.append(Job(name, settings, data, run, train[:2], validation))
            jobs[-1].spec()
    assert len(jobs) == 24
    (tmp_path / "jobs").write_bytes(pickle.dumps(jobs))
    command = sys.executable, "-m", "tests.training.two_workers", tmp_path
    workers = [subprocess.Popen([*command, rank]) for rank in "01"]
    try:
        assert [worker.wait(600) for worker in workers] == [0, 0]
    finally:
        for worker in workers:
            worker.kill()
    for job in jobs:
        alone = replace(job, run=Run.at(f"{job.run.root}-alone"))
        alone.fit(torch.device("cpu"))
        one, two = alone.run.read().training, job.run.read().training
        assert (one.workers, two.workers) == (1, 2)
        assert two.history == [pytest.approx(epoch, rel=2e-3) for epoch in one.history], job.run


def test_the_vocabulary_is_built_once_for_the_workers_and_a_resume(
    event_dataset, tmp_path, monkeypatch
):
    kind = model_class("event-flat")
    settings = resolve(kind.Settings, "tiny", flags={"max_steps": 1})
    job = Job.on(Dataset.open(event_dataset), Run.at(tmp_path), "event-flat", settings)
    spec = job.spec()
    monkeypatch.setattr(kind, "make_spec", None)
    job.fit(torch.device("cpu"))
    assert job.run.read().spec == spec and not job.run.spec.exists()


def test_other_matches_players_are_indexed_once(event_dataset, tmp_path, monkeypatch):
    sizes, index = [], Names.__init__

    def counted(self, entities, *arguments, **options):
        sizes.append(len(entities := list(entities)))
        index(self, entities, *arguments, **options)

    monkeypatch.setattr(Names, "__init__", counted)
    settings = resolve(model_class("event-flat").Settings, "tiny", flags={"max_steps": 1})
    Job.on(Dataset.open(event_dataset), Run.at(tmp_path), "event-flat", settings).fit(
        torch.device("cpu")
    )
    assert sum(size > 12 for size in sizes) == 2  # for the vocabulary, and for the model
