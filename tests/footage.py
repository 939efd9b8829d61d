"""Generated videos whose every frame shows its own time, as a row of black and white bars."""

import io
import os
import shutil
import subprocess
import sys
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

BITS, BAR = 16, 8
CODECS = {
    "h264": ("libx264", ".mp4", {"preset": "fast", "x264-params": "b-adapt=0:scenecut=0"}),
    "h264-open": ("libx264", ".mkv", {"x264-params": "b-adapt=0:scenecut=0:open-gop=1"}),
    "h264-refresh": ("libx264", ".mkv", {"x264-params": "intra-refresh=1:bframes=0:ref=1"}),
    "h264-avi": ("libx264", ".avi", {"x264-params": "b-adapt=0:scenecut=0"}),
    "h264-ts": ("libx264", ".ts", {"x264-params": "b-adapt=0:scenecut=0"}),
    "hevc": ("libx265", ".mp4", {"x265-params": "log-level=none:scenecut=0"}),
    "vp9": ("libvpx-vp9", ".webm", {"cpu-used": "5", "crf": "20", "b": "0"}),
    "av1": ("libsvtav1", ".mkv", {"preset": "10", "crf": "20"}),
}


def picture_of(milliseconds):
    picture = np.zeros((64, BITS * BAR, 3), np.uint8)
    bits = [(milliseconds >> bit) & 1 for bit in range(BITS)]
    picture[:32] = np.repeat(bits, BAR)[None, :, None] * 255
    # A moving texture, which only decodes rightly from the right reference frames.
    texture = np.random.default_rng(0).integers(0, 255, (8, BITS * BAR // 4, 1))
    picture[32:] = np.roll(texture.repeat(4, 0).repeat(4, 1), milliseconds // 20, axis=1)
    return picture


def time_shown(image):
    if isinstance(image, bytes):
        image = Image.open(io.BytesIO(image))
    row = np.asarray(image.convert("L"))[16, BAR // 2 :: BAR]
    return sum(1 << bit for bit, value in enumerate(row) if value > 127) / 1000


def steady(seconds, fps=25):
    return [round(1000 * index / fps) for index in range(round(seconds * fps))]


def unsteady(seconds, seed=0):
    """Bursts, slow stretches, and one freeze of over two seconds."""
    gaps = np.random.default_rng(seed).choice(
        [10, 20, 40, 100, 300], 1000, p=[0.2, 0.3, 0.3, 0.15, 0.05]
    )
    gaps[40] = 2300
    return [0, *(int(time) for time in np.cumsum(gaps) if time < seconds * 1000)]


def write_video(stem, times, codec="h264", keyframe_every=60, first_timestamp=0, options=None):
    """`times` and `first_timestamp` are in milliseconds."""
    encoder, suffix, settings = CODECS[codec]
    path = stem.with_name(stem.name + suffix)
    path.parent.mkdir(parents=True, exist_ok=True)
    tick = 40 if suffix == ".avi" else 1
    with av.open(str(path), "w", options=options or {}) as container:
        stream = container.add_stream(encoder, 25, {**settings, "g": str(keyframe_every)})
        context = stream.codec_context
        context.width, context.height, context.pix_fmt = BITS * BAR, 64, "yuv420p"
        context.time_base = Fraction(tick, 1000)
        for time in times:
            frame = av.VideoFrame.from_ndarray(picture_of(time), "rgb24")
            frame.pts, frame.time_base = (time + first_timestamp) // tick, Fraction(tick, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    if sys.platform == "linux":
        # As root, SVT-AV1 makes its caller real-time. Child processes would inherit that, and
        # starve the other lane of tests.
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
    return path


def write_srt(path, cues):
    def clock(seconds):
        return f"00:{int(seconds) // 60:02}:{seconds % 60:06.3f}".replace(".", ",")

    blocks = (f"{n}\n{clock(a)} --> {clock(b)}\n{text}\n" for n, (a, b, text) in enumerate(cues, 1))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(blocks))
    return path


def ffmpeg(*arguments):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)
