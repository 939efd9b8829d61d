"""With no cluster at hand, a small ingest runs on threads."""

import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from lpc.errors import LpcError, SetupError
from lpc.pipelines import ingest_threads
from lpc.settings import IngestSettings
from lpc.sources.discovery import discover
from lpc.storage.dataset import Dataset
from lpc.storage.location import Location
from tests.support import table


def test_it_starts_no_ray_and_equals_a_clusters(dataset, sample, tiny_image_encoder, tmp_path):
    code = "import sys, lpc; lpc.ingest(*sys.argv[1:3], image_encoder=sys.argv[3])\n"
    code += "assert 'ray' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, sample, tmp_path, tiny_image_encoder], check=True)
    assert Dataset.open(tmp_path).sources() == Dataset.open(dataset).sources()
    for name in ("frames", "lines"):
        both = table(tmp_path, name), table(dataset, name)
        np.testing.assert_allclose(*([r.pop("embedding") for r in own] for own in both), atol=1e-5)
        assert both[0] == both[1]


def test_an_error_of_either_side_ends_it(sample, tmp_path):
    missing = {"name": str(tmp_path / "missing"), "revision": "0"}
    dataset = Dataset(Location.of(tmp_path), {"precision": "auto"}, {"image": missing})
    work = (
        [replace(own, source_id=own.key) for own in discover(sample).sources],
        dataset,
        IngestSettings(),
        "job",
    )
    with ingest_threads.on_threads() as workers:
        with pytest.raises(LpcError, match=r"dataset\.json is not on the node"):
            list(workers.receipts(*work))
        dataset.save()
        with pytest.raises(SetupError):
            list(workers.receipts(*work))


def test_logs_need_a_cluster_sooner_than_videos():
    def is_small(kind, megabytes):
        return ingest_threads.is_small([SimpleNamespace(kind=kind, size=megabytes * 2**20)])

    assert is_small("video", 900) and not is_small("video", 1100)
    assert is_small("events", 200) and not is_small("events", 900)
