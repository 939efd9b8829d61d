"""Each refusal happens in a process that may use little memory and little processor time."""

import gzip
import json
import subprocess
import sys

import av
import numpy as np
import pytest
from PIL import Image

from tests.footage import write_srt, write_video
from tests.logs import details, kill, save, timeline

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from lpc.settings import IngestSettings
from lpc.sources.discovery import discover
from lpc.ingestion.stages.read import read_source
(source,) = discover(sys.argv[1]).sources
print(list(read_source(source, IngestSettings(sampling="exact"), None))[-1].error)
"""
DEEP = "[" * 10**6 + "]" * 10**6
FEW_THREADS = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}


def huge_text(folder):
    with (folder / "a.srt").open("wb") as file:
        file.truncate(2**35)


def gzip_bomb(folder):
    (folder / "a_timeline.json.gz").write_bytes(gzip.compress(b" " * 2**24) * 600)


def deep_json(folder):
    (folder / "a_timeline.json").write_text('{"frameInterval": 1, "frames": ' + DEEP + "}")


def deep_json_lines(folder):
    (folder / "a.jsonl").write_text('{"time": 1, "type": "x", "more": ' + DEEP + "}")


def deep_xml(folder):
    (folder / "a.ttml").write_text("<tt>" + "<div>" * 10**6)


def xml_entities(folder):
    (folder / "a.ttml").write_text('<!DOCTYPE tt [<!ENTITY a "aa">]><tt>&a;</tt>')


def late_cue(folder):
    (folder / "a.json3").write_text(
        json.dumps({"events": [{"tStartMs": 1e15, "segs": [{"utf8": "hi"}]}]})
    )


def huge_image(folder):
    Image.new("1", (12_000, 12_000)).save(folder / "a.png")


def huge_frame(folder):
    with av.open(str(folder / "a.mov"), "w") as container:
        stream = container.add_stream("png", 1, width=9000, height=9000, pix_fmt="gray")
        frame = av.VideoFrame.from_ndarray(np.zeros((9000, 9000), np.uint8), "gray")
        container.mux(stream.encode(frame) + stream.encode(None))


def endless_video(folder):
    write_video(folder / "a", [0, 40, 10**9], "vp9")


def endless_alignment(folder):
    save(folder, a_timeline=timeline([kill(1, 1, 6), kill(170_000, 1, 6)]), a=details())
    write_srt(folder / "a.srt", [(1, 2, "Alder gets a kill.")])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (huge_text, "limit of 128 MB"),
        (gzip_bomb, "limit of 128 MB"),
        (deep_json, "nested"),
        (deep_json_lines, "nested"),
        (deep_xml, "nested"),
        (xml_entities, "entities"),
        (late_cue, "limit of 200 hours"),
        (huge_image, "pixels are past the limit"),
        (huge_frame, "pixels are past the limit"),
        (endless_video, "limit of 200 hours"),
        (endless_alignment, "too long to align"),
    ],
)
@pytest.mark.slow  # it writes hundreds of megabytes
def test_past_a_limit_the_refusal_is_quick_and_clear(tmp_path, monkeypatch, make, cause):
    for name, value in FEW_THREADS.items():
        monkeypatch.setenv(name, value)
    make(tmp_path)
    assert cause in subprocess.check_output([sys.executable, "-c", CAPPED, tmp_path], text=True)
