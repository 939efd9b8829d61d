from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from lpc.commentary.scenes import GAP_SECONDS, scene_moments
from lpc.commentary.timeline import Timeline
from lpc.records import Frame
from lpc.sources.images import to_jpeg

GREYS = [to_jpeg(Image.new("RGB", (64, 36), (level,) * 3)) for level in range(0, 256, 16)]


def times_of(greys, frames_at_once=512):
    frames = [Frame(float(time), GREYS[grey]) for time, grey in enumerate(greys)]
    timeline = Timeline(frames, duration=len(frames), frames_at_once=frames_at_once)
    return [moment.time for found in scene_moments(timeline) for moment in found.items]


def test_a_paused_game_is_written_about_once():
    assert times_of([3] * 30 + [9] * 30) == [0, 29]


def test_a_moving_picture_is_written_about_steadily():
    assert times_of([time % 16 for time in range(21)]) == [0, 5, 10, 15]


@settings(max_examples=30)
@given(st.lists(st.integers(0, 3), max_size=40), st.integers(1, 9))
def test_moments_are_spaced_and_the_same_however_frames_arrive(greys, frames_at_once):
    times = times_of(greys)
    assert times == times_of(greys, frames_at_once)
    assert all(later - earlier >= GAP_SECONDS for earlier, later in pairwise(times))
