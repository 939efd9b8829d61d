"""With no cluster at hand, a small ingest runs on threads."""

import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from lpc.errors import LpcError, SetupError
from lpc.execution import choice, threads
from lpc.files.location import Location
from lpc.ingestion.stages import stages_for
from lpc.ingestion.stages.stage import IngestJob
from lpc.plugins import Registrations
from lpc.settings import IngestSettings
from lpc.sources.discovery import discover
from lpc.storage.dataset import Dataset
from tests.support import table


def test_it_starts_no_ray_and_equals_a_clusters(dataset, sample, tiny_image_encoder, tmp_path):
    code = "import sys, lpc; lpc.ingest(*sys.argv[1:3], image_encoder=sys.argv[3])\n"
    code += "assert 'ray' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, sample, tmp_path, tiny_image_encoder], check=True)
    assert Dataset.open(tmp_path).sources() == Dataset.open(dataset).sources()
    for name in ("frames", "lines"):
        both = table(tmp_path, name), table(dataset, name)
        np.testing.assert_allclose(
            *([r.pop("embedding") for r in rows] for rows in both), atol=1e-5
        )
        assert both[0] == both[1]


def test_an_error_of_either_side_ends_it(sample, tmp_path):
    missing = {"name": str(tmp_path / "missing"), "revision": "0"}
    dataset = Dataset(Location.of(tmp_path), {"precision": "auto"}, {"image": missing})
    sources = [replace(source, source_id=source.key) for source in discover(sample).sources]
    work = (
        stages_for(sources, dataset),
        sources,
        IngestJob(dataset, IngestSettings(), "job", Registrations()),
    )
    with threads.on_threads() as executor:
        with pytest.raises(LpcError, match=r"dataset\.json is not on the node"):
            list(executor.run(stages_for(sources, dataset)[:1], *work[1:]))
        dataset.save()
        with pytest.raises(SetupError):
            list(executor.run(*work))


def test_the_result_says_where_the_time_went(ingest, sample, tmp_path):
    result = ingest(sample / "walk-01.mp4", tmp_path)
    assert list(result.stage_seconds) == ["read", "embed", "commit", "split"]
    assert all(0 < seconds < result.seconds for seconds in result.stage_seconds.values())
    assert "time by stage" in str(result)
    assert "time by stage" not in str(ingest(sample / "walk-01.mp4", tmp_path))


def test_logs_need_a_cluster_sooner_than_videos():
    def is_small(kind, megabytes):
        return choice.is_small([SimpleNamespace(kind=kind, size=megabytes * 2**20)])

    assert is_small("video", 900) and not is_small("video", 1100)
    assert is_small("events", 200) and not is_small("events", 900)
