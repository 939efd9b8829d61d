import shutil

import pytest

import lpc
from tests.browser import chromium, resize
from tests.footage import write_srt
from tests.pages.systems import NAME, write_system


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def started(downloads):
    with chromium(downloads) as browser:
        yield browser


@pytest.fixture
def browser(started):
    resize(started, 1280, 800)
    yield started
    started.execute_script("localStorage.clear(); sessionStorage.clear(); isReady = false")
    assert started.get_log("browser") == []


@pytest.fixture
def archive(sample, tmp_path):
    """A video with its subtitles in `in`, and two systems' lines for it."""
    (tmp_path / "in").mkdir()
    shutil.copy(sample / "walk-01.mp4", tmp_path / f"in/{NAME}.mp4")
    human = [(1, 4, "A &lt;marquee&gt; tag."), (22, 24, "Later on.")]
    write_srt(tmp_path / f"in/{NAME}.srt", human)
    for system in ("first", "second"):
        write_system(tmp_path, system)
    return tmp_path


@pytest.fixture
def review(archive):
    def call(*systems, out="out", **options):
        runs = [archive / system for system in systems or ("first", "second")]
        return lpc.review(archive / "in", archive / out, run=runs, **options)

    return call
