import math
from bisect import bisect_right

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpc.errors import SourceError
from lpc.files.location import Location
from lpc.records import Segment
from lpc.settings import SamplingSettings
from lpc.sources.video import sample_frames
from lpc.sources.video.container import open_video
from lpc.sources.video.selection import Packet, Sampler, packets_to_decode
from tests.footage import CODECS, steady, time_shown, unsteady, write_video

CASES = [(codec, steady) for codec in CODECS] + [(c, unsteady) for c in ("h264", "vp9", "av1")]


def sampled(path, threads=1, **settings):
    file = Location.of(path)
    with open_video(file) as video:
        frames = list(sample_frames(file, video, SamplingSettings(**settings), threads))
        return frames, video.damage


@pytest.fixture(scope="module", params=CASES, ids=lambda case: f"{case[0]}-{case[1].__name__}")
def clip(request, tmp_path_factory):
    codec, timing = request.param
    times = timing(12)
    path = write_video(tmp_path_factory.mktemp("video") / "clock", times, codec)
    return path, [time / 1000 for time in times]


@pytest.mark.parametrize("fps", [0.25, 1, 10])
def test_cheapest_gives_one_frame_of_each_interval_at_its_true_time(clip, fps):
    path, times = clip
    frames, damage = sampled(path, fps=fps)
    assert damage is None
    assert [time for time, _ in frames] == pytest.approx([time_shown(image) for _, image in frames])
    slots = [math.floor(time * fps + 1e-9) for time, _ in frames]
    assert slots == sorted({math.floor(time * fps + 1e-9) for time in times})


@pytest.mark.parametrize("fps", [1, 3])
def test_exact_gives_the_frame_on_screen_at_each_grid_point(clip, fps):
    path, times = clip
    frames, _ = sampled(path, fps=fps, sampling="exact")
    assert [time for time, _ in frames] == [point / fps for point in range(len(frames))]
    assert len(frames) > times[-1] * fps
    for time, image in frames:
        assert time_shown(image) == times[bisect_right(times, time + 6e-4) - 1]


@pytest.mark.parametrize(("sampling", "threads"), [("cheapest", 1), ("exact", 1), ("cheapest", 3)])
def test_pixels_equal_those_of_a_full_decode(clip, sampling, threads):
    with av.open(str(clip[0])) as container:
        images = [frame.to_image(interpolation="AREA") for frame in container.decode(video=0)]
    full = {time_shown(image): image for image in images}
    for _, image in sampled(clip[0], threads, fps=2, sampling=sampling)[0]:
        assert np.array_equal(image, full[time_shown(image)])


@pytest.mark.parametrize("timing", [steady, unsteady])
@pytest.mark.parametrize("codec", ["h264", "vp9"])
def test_decord_agrees(tmp_path, codec, timing):
    pytest.importorskip("decord")
    path = write_video(tmp_path / "clock", timing(8), codec)
    for time, image in sampled(path, decoder="decord")[0]:
        assert time_shown(image) == pytest.approx(time)
    grids = [sampled(path, decoder=name, sampling="exact")[0] for name in ("decord", "pyav")]
    theirs, ours = ([(time, time_shown(image)) for time, image in grid] for grid in grids)
    assert theirs == ours


def test_decord_says_what_to_do_about_av1(tmp_path):
    pytest.importorskip("decord")
    with pytest.raises(SourceError, match="use --decoder pyav"):
        sampled(write_video(tmp_path / "clock", steady(1), "av1"), decoder="decord")


@pytest.mark.parametrize("codec", ["h264", "vp9", "h264-ts"])
def test_time_starts_at_zero_whatever_the_first_timestamp(tmp_path, codec):
    frames, damage = sampled(write_video(tmp_path / "late", steady(4), codec, first_timestamp=8300))
    assert (len(frames), damage) == (4, None)
    assert all(time_shown(image) == pytest.approx(time) for time, image in frames)


@pytest.mark.parametrize(("codec", "options"), [("h264", {"movflags": "faststart"}), ("vp9", {})])
def test_a_cut_off_download_keeps_what_is_there_and_says_so(tmp_path, codec, options):
    path = write_video(tmp_path / "clock", steady(20), codec, options=options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    frames, damage = sampled(path)
    assert 5 < len(frames) < 15
    assert "cut off" in damage


def test_a_playlist_named_like_a_video_opens_nothing_else(tmp_path):
    write_video(tmp_path / "other", steady(2))
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(SourceError):
        sampled(tmp_path / "list.mp4")


@given(
    groups=st.lists(st.integers(1, 40), min_size=1, max_size=8),
    fps=st.sampled_from([0.3, 1, 4]),
    exact=st.booleans(),
)
def test_exactly_what_the_wanted_frames_depend_on_is_decoded(groups, fps, exact):
    packets = []
    for group, length in enumerate(groups):
        # Decoding order with two B-frames: 0 3 1 2 6 4 5 ...
        order = sorted(range(length), key=lambda i: (math.ceil(i / 3), i % 3))
        first = len(packets)
        packets += [Packet((first + i) / 10, i == 0, group) for i in order]
    sampler = Sampler(fps, exact)
    decoded = list(packets_to_decode(packets, sampler))

    wanted = sorted(sampler.slot(packet.time) for packet in decoded if packet.wanted)
    assert wanted == sorted({sampler.slot(packet.time) for packet in packets})
    for group in range(len(groups)):
        in_group = [packet for packet in decoded if packet.payload == group]
        assert (
            in_group == [packet for packet in packets if packet.payload == group][: len(in_group)]
        )
        assert not in_group or in_group[-1].wanted


@pytest.mark.parametrize("sampling", ["cheapest", "exact"])
@pytest.mark.parametrize("total", [2, 5, 40])
def test_segments_add_up_to_the_whole(clip, sampling, total, monkeypatch):
    monkeypatch.setattr("lpc.sources.video.RUN_UP_SECONDS", 3)
    file, settings = Location.of(clip[0]), SamplingSettings(sampling=sampling, fps=2)
    frames = []
    for number in range(total):
        with open_video(file) as video:
            in_segment = list(sample_frames(file, video, settings, segment=Segment(number, total)))
        assert video.damage is None
        assert len(in_segment) <= 24 / total + 2 or not video.is_seekable
        frames += in_segment
    assert frames == sampled(clip[0], sampling=sampling, fps=2)[0]
