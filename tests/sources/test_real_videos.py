"""Every real file against the ffmpeg command, which applies rotation and colour metadata."""

import io
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from lpc.files.location import Location
from lpc.settings import SamplingSettings
from lpc.sources.video import sample_frames
from lpc.sources.video.container import open_video


def first_frame_by_ffmpeg(path, stream):
    arguments = (
        f"-map 0:{stream} -frames:v 1 -vf scale=iw*sar:ih -pix_fmt rgb24 -f image2 -c:v png -"
    )
    png = subprocess.check_output(["ffmpeg", "-v", "error", "-i", path, *arguments.split()])
    return Image.open(io.BytesIO(png))


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
def test_every_real_video_is_upright_in_proportion_and_in_the_right_colours(real_data):
    paths = sorted(real_data.glob("video/*/*"))
    assert len(paths) == 41
    for path in paths:
        file = Location.of(path)
        with open_video(file) as video:
            frames = list(sample_frames(file, video, SamplingSettings(sampling="exact")))
            expected = first_frame_by_ffmpeg(path, video.stream.index)
            assert video.damage is None, path
            assert len(frames) == pytest.approx(video.end, abs=1), path
        ours = frames[0][1]
        assert ours.width / ours.height == pytest.approx(expected.width / expected.height, 0.01), (
            path
        )
        small = [np.asarray(image.resize((16, 16), Image.BOX), float) for image in (ours, expected)]
        is_hdr = "hdr" in path.name or "bt2020" in path.name  # ffmpeg leaves those washed out
        assert (np.abs(small[0] - small[1]).mean() > 3) == is_hdr, path
