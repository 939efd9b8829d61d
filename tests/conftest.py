import json
import logging
import os
import shutil
import sys
from importlib import resources
from pathlib import Path

import pytest
from hypothesis import settings

from lpc.execution import runtime
from tests import arena
from tests.footage import ffmpeg, write_srt
from tests.support import free_port, touch

# Tests must contact no metadata service and no real bucket, however they are started.
for name in [name for name in os.environ if name.startswith("AWS_") or name == "RAY_ADDRESS"]:
    del os.environ[name]
os.environ.update(
    runtime.PRIVATE,
    AWS_EC2_METADATA_DISABLED="true",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing-secret",
    AWS_CONFIG_FILE=os.devnull,
    AWS_ENDPOINT_URL=f"http://127.0.0.1:{free_port()}",
    ORT_DISABLE_TELEMETRY="1",
    SE_OFFLINE="true",
    SE_AVOID_STATS="true",
    SVT_LOG="0",
)

BANK = {
    "blocks": [
        "Hey guys, welcome back to the channel.",
        "Everything here is covered in snow and ice.",
        "EVERYTHING here is covered in snow, and ice!",
        "This desert is nothing but sand.",
        "Oh no.",
        "Look at all these trees in the forest.",
        "Let me open this chest and sort my inventory.",
        "That lava is going to burn us alive.",
        "The ocean goes on for miles.",
    ],
    "racing": ["My car is sliding off the track.", "This rally stage has so much snow."],
}

settings.register_profile("quick", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("quick")


# Fixtures that start Ray, an S3 server or a browser, load a pretrained model, or read real data.
COSTLY = {"ray_cluster", "nodes", "ingest", "tiny_image_encoder", "written", "real_data"}
COSTLY |= {"bucket", "browser"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Each group of tests stays in one process, so that its costly fixtures are made once."""
    for item in items:
        if COSTLY.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)
        if item.path.name == "test_nodes.py":
            group = "nodes"
        elif {"dataset", "event_dataset", "matched_dataset"}.intersection(item.fixturenames):
            group = "datasets"
        else:
            group = "others"
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def real_data():
    if "LPC_REAL_DATA" not in os.environ:
        pytest.skip("LPC_REAL_DATA is not set")
    return Path(os.environ["LPC_REAL_DATA"])


@pytest.fixture(scope="session")
def sample():
    return Path(str(resources.files("lpc") / "sample" / "videos"))


@pytest.fixture(scope="session")
def ray_cluster():
    with runtime.connected() as started:
        yield started


@pytest.fixture(scope="session")
def tiny_image_encoder(tmp_path_factory):
    """A small ResNet with random weights, for tests that are not about the embeddings."""
    import torch
    from transformers import ResNetConfig, ResNetModel

    folder = tmp_path_factory.mktemp("encoder")
    torch.manual_seed(0)
    config = ResNetConfig(embedding_size=16, hidden_sizes=[32, 64], depths=[1, 1])
    ResNetModel(config).save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text('{"size": 32}')
    return str(folder)


@pytest.fixture(scope="session")
def dataset(ray_cluster, sample, tiny_image_encoder, tmp_path_factory):
    """The demo sample, ingested."""
    import lpc

    folder = tmp_path_factory.mktemp("dataset")
    lpc.ingest(sample, folder, image_encoder=tiny_image_encoder)
    return folder


@pytest.fixture(scope="session")
def event_dataset(ray_cluster, sample, tmp_path_factory):
    """The demo's simulated matches, ingested."""
    import lpc

    folder = tmp_path_factory.mktemp("events")
    lpc.ingest(sample.parent / "simulated-matches", folder)
    return folder


@pytest.fixture(scope="session")
def arena_archive(tmp_path_factory):
    return arena.write_archive(tmp_path_factory.mktemp("arena"))


@pytest.fixture(scope="session")
def arena_dataset(arena_archive, tiny_image_encoder, tmp_path_factory):
    import lpc

    folder = tmp_path_factory.mktemp("arena-dataset")
    lpc.ingest(arena_archive, folder, image_encoder=tiny_image_encoder)
    return folder


@pytest.fixture(scope="session")
def caster(arena_dataset, tmp_path_factory):
    """A run of `event-caster` on the generated game."""
    from tests.models.test_events import fitted

    folder = tmp_path_factory.mktemp("caster")
    fitted(arena_dataset, folder, "event-caster", "small", batch_size=32)
    return folder


@pytest.fixture(scope="session")
def tiny_language_model(tmp_path_factory):
    """A small Llama with random weights, and a tokenizer of the generated game's lines."""
    import torch
    from transformers import GPT2Tokenizer, LlamaConfig, LlamaForCausalLM

    folder = tmp_path_factory.mktemp("language")
    texts = [text for *_, text in arena.match(0)[1]]
    tokenizer = GPT2Tokenizer().train_new_from_iterator(texts, 400, show_progress=False)
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    config = LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes)
    LlamaForCausalLM(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_writer(tmp_path_factory):
    """SmolVLM's processor around a small network with random weights."""
    import torch
    from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor

    name = "HuggingFaceTB/SmolVLM-256M-Instruct"
    folder, config = tmp_path_factory.mktemp("writer"), AutoConfig.from_pretrained(name)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1}
    config.vision_config.update(sizes | {"num_attention_heads": 1})
    heads = {"num_attention_heads": 2, "num_key_value_heads": 1, "head_dim": 16}
    config.text_config.update(sizes | heads | {"initializer_range": 0.3})
    torch.manual_seed(0)
    AutoModelForImageTextToText.from_config(config).save_pretrained(folder)
    AutoProcessor.from_pretrained(name).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def pirate_dataset(sample, tmp_path_factory):
    """Four episodes of two screenshots, whose player always says the same."""
    import lpc

    archive, folder = tmp_path_factory.mktemp("pirate"), tmp_path_factory.mktemp("pirate-data")
    for number in range(1, 5):
        (episode := archive / f"episode-{number}").mkdir()
        video = sample / f"walk-0{number}.mp4"
        ffmpeg("-i", video, "-vf", "fps=0.1", "-frames:v", 2, episode / "%d.jpg")
        texts = ["Arr, me hearties, onward.", f"I never saw so much of it, not in {number} years."]
        rows = ({"file_name": f"{n}.jpg", "text": text} for n, text in enumerate(texts, 1))
        (episode / "metadata.jsonl").write_text("\n".join(map(json.dumps, rows)))
    lpc.ingest(archive, folder)
    return folder


@pytest.fixture(scope="session")
def matched_dataset(ray_cluster, real_data, tmp_path_factory):
    """A few real frames with no words, and lines of two games with no frames, under SigLIP."""
    import lpc
    from lpc.settings import IMAGE_TEXT_ENCODER

    archive, folder = tmp_path_factory.mktemp("biomes"), tmp_path_factory.mktemp("matched")
    for biome in sorted((real_data / "frames/biomes").iterdir()):
        (archive / biome.name).mkdir()
        for file in sorted(biome.iterdir())[:60:30]:
            shutil.copy(file, archive / biome.name)
    for game, lines in BANK.items():
        write_srt(
            archive / f"{game}.srt", [(5 * n, 5 * n + 3, line) for n, line in enumerate(lines)]
        )
    touch(archive, "manifest.csv", text="subtitles,game\nracing.srt,racing")
    lpc.ingest(archive, folder, image_encoder=IMAGE_TEXT_ENCODER, game="blocks")
    return folder


@pytest.fixture(scope="session")
def trained(dataset, tmp_path_factory):
    import lpc

    folder = tmp_path_factory.mktemp("run")
    lpc.train(dataset, folder, preset="tiny", epochs=25, learning_rate=0.003)
    return folder


@pytest.fixture(scope="session")
def bucket():
    """A bucket on an S3 server of our own, on loopback."""
    import boto3
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    port = int(os.environ["AWS_ENDPOINT_URL"].rpartition(":")[2])
    server = ThreadedMotoServer("127.0.0.1", port, verbose=False)
    server.start()
    boto3.client("s3").create_bucket(Bucket="archive")
    yield "s3://archive"
    server.stop()


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs the command line in this process: (exit status, stdout, stderr)."""
    from lpc.cli import main

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["lpc", *map(str, arguments)])
        capsys.readouterr()
        return main(), *capsys.readouterr()

    return call


@pytest.fixture
def ingest(monkeypatch, tiny_image_encoder):
    """`lpc.ingest` on threads. `ingest.read` is what its last call read from the user's files."""
    import lpc
    from lpc.ingestion.stages import read

    def spy(source, *arguments):
        call.read += [] if source.stored_frames else [source.path]
        return read_source(source, *arguments)

    def call(source, dataset, **settings):
        call.read = []
        return lpc.ingest(source, dataset, **{"image_encoder": tiny_image_encoder, **settings})

    read_source, call.read = read.read_source, []
    monkeypatch.setattr(read, "read_source", spy)
    monkeypatch.setattr(runtime, "is_available", lambda: False)
    return call
