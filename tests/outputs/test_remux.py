import av
import numpy as np
import pytest

from lpc.files.location import Location
from lpc.outputs.remux import rewrite


def test_pictures_with_no_times_follow_one_another(tmp_path):
    with av.open(tmp_path / "raw.h264", "w") as raw:
        stream = raw.add_stream("libx264", 25, width=64, height=64, options={"bf": "0"})
        for shade in range(10):
            raw.mux(stream.encode(av.VideoFrame.from_ndarray(np.full((64, 64, 3), shade, "u1"))))
        raw.mux(stream.encode(None))
    rewrite(Location.of(tmp_path / "raw.h264"), str(tmp_path / "copy.mp4"), ".mp4")
    with av.open(tmp_path / "copy.mp4") as copy:
        times = [frame.time for frame in copy.decode(video=0)]
    assert times == pytest.approx([number / 25 for number in range(10)])
