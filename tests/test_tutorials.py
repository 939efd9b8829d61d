import av
import pytest

from tests.nodes import REPOSITORY
from tests.tutorials import blocks, save_scripts, shell

pytestmark = pytest.mark.slow


def test_from_videos_to_a_voiced_one(tmp_path):
    printed = shell("".join(blocks("videos", "sh")), REPOSITORY, tmp_path)
    assert "iron ore" in printed and "a random line" in printed
    with av.open(str(tmp_path / "voiced.mp4")) as voiced:
        assert [stream.type for stream in voiced.streams] == ["video", "audio", "subtitle"]
    assert "(subtitles)" in (tmp_path / "pages/index.html").read_text()


def test_from_a_log_to_a_cast(tmp_path):
    assert "Spoke 10 lines" in shell("".join(blocks("cast", "sh")), REPOSITORY, tmp_path)
    cast = (tmp_path / "cast/final.srt").read_text()
    assert "Analyst: " in cast and "Oak City" in cast
    assert "Oak City v ASH" in (tmp_path / "match/index.html").read_text()


def test_a_new_game_and_model_beside_a_baseline(tmp_path):
    """Its last step needs a cluster, so it is in test_nodes.py."""
    save_scripts("research", tmp_path)
    printed = shell(blocks("research", "sh")[0], tmp_path, tmp_path / "out")
    assert [
        row
        for row in printed.splitlines()
        if "fan is ahead of narrator on" in row and "BLEU" in row
    ]
    assert (tmp_path / "out/racing/report/test.html").exists()
